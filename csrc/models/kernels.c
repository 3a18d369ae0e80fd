#include "models/kernels.h"
#include "kernels/simd.h"

const struct model_kernels ISA_NAME(detcost_model_kernels) = {0};
