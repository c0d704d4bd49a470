plain_sources += files(
  'curve_names.c',
  'result.c',
  'result_table.c',
  'result_write.c',
  'statistics.c',
  'summary.c',
  'terminal.c',
)
