#include "kernels/kernels.h"
#include "kernels/simd.h"

#define QUOTE(text) #text
#define QUOTE_VALUE(macro) QUOTE(macro)

extern const struct scan_kernels ISA_NAME(detcost_scan_kernels);
extern const struct model_kernels ISA_NAME(detcost_model_kernels);

const struct kernels ISA_NAME(detcost_kernels) = {
    .name = QUOTE_VALUE(DETCOST_ISA),
    .scan = &ISA_NAME(detcost_scan_kernels),
    .models = &ISA_NAME(detcost_model_kernels),
};
