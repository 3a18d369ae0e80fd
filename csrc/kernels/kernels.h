/* The table of kernels. Each is written once and compiled for every instruction set. */
#ifndef DETCOST_KERNELS_H
#define DETCOST_KERNELS_H

#include "kernels/scan.h"
#include "models/kernels.h"

struct kernels {
    const char *name;
    const struct scan_kernels *scan;
    const struct model_kernels *models;
};

const struct kernels *detcost_kernels(void);

#endif
