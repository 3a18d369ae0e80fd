/* What build this is, and which kernels it runs. */
#ifndef DETCOST_LIBRARY_H
#define DETCOST_LIBRARY_H

#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

DETCOST_API const char *detcost_version(void);

/* "avx512", "avx2" or "baseline": the widest kernels that the CPU runs, chosen on first use.
 * The environment variable DETCOST_KERNEL, set to one of those names, caps the choice. */
DETCOST_API const char *detcost_kernel_name(void);

#ifdef __cplusplus
}
#endif
#endif
