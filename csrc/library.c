#include "detcost/library.h"
#include "kernels/table.h"

const char *detcost_version(void) {
    return DETCOST_VERSION_STRING;
}

const char *detcost_kernel_name(void) {
    return detcost_kernels()->name;
}
