plain_sources += files(
  'cells.c',
  'lines.c',
  'numbers.c',
  'numerals.c',
  'row.c',
  'table.c',
)
