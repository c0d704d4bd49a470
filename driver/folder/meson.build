plain_sources += files(
  'baseline.c',
  'limits.c',
  'readings.c',
  'run.c',
)
