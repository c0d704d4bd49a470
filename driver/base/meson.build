plain_sources += files(
  'json.c',
  'memory.c',
  'names.c',
  'notes.c',
  'output.c',
  'problem.c',
  'units.c',
)
