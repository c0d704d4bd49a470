plain_sources += files(
  'adapter.c',
  'baseline.c',
  'criteria.c',
  'differences.c',
  'inventory.c',
  'limits.c',
  'paths.c',
  'readings.c',
  'run.c',
  'write.c',
)
