plain_sources += files(
  'cells.c',
  'lines.c',
  'numerals.c',
  'row.c',
  'table.c',
)
