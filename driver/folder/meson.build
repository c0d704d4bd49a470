plain_sources += files(
  'baseline.c',
  'criteria.c',
  'differences.c',
  'limits.c',
  'paths.c',
  'readings.c',
  'run.c',
  'write.c',
)
