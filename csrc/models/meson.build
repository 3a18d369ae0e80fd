headers += files(
  '../include/detcost/moments.h',
  '../include/detcost/fisher.h',
  '../include/detcost/fusion.h',
  '../include/detcost/logistic.h',
)
sources += files('fisher.c', 'linalg2.c', 'moments.c', 'passes.c', 'projection.c')
kernel_sources += files('kernels.c', 'fusion_kernels.c', 'logistic_kernel.c', 'moments_kernel.c')
