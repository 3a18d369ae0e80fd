kernel_sources += files('kernels.c')
