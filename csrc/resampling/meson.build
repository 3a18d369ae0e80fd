headers += files('../include/detcost/resampling.h')
sources += files('figures.c', 'prepare.c', 'run.c')
kernel_sources += files('kernels.c')
