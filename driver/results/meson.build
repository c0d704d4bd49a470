plain_sources += files(
  'curve_names.c',
  'patterns.c',
  'result.c',
  'result_table.c',
  'result_write.c',
  'statistics.c',
  'steps.c',
  'summary.c',
  'terminal.c',
)
