headers += files('../include/detcost/evaluate.h', '../include/detcost/engine.h')
sources += files(
  'cells.c',
  'eer_rules.c',
  'engine.c',
  'evaluate.c',
  'fit.c',
  'goals.c',
  'grid.c',
  'landmarks.c',
  'plan.c',
  'plan_bytes.c',
  'prune.c',
  'refine.c',
  'result.c',
  'sample.c',
  'scan.c',
  'schedule.c',
  'slopes.c',
  'sort.c',
  'tally.c',
  'tally_bytes.c',
)
kernel_sources += files('kernels.c')
