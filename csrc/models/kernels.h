/* The vectorised passes behind the Fisher discriminant and logistic calibration. */
#ifndef DETCOST_MODELS_KERNELS_H
#define DETCOST_MODELS_KERNELS_H

struct model_kernels {
    int reserved;
};

#endif
