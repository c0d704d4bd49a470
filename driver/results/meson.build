plain_sources += files(
  'cells.c',
  'result.c',
  'result_write.c',
  'statistics.c',
  'summary.c',
  'terminal.c',
)
