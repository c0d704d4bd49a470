plain_sources += files(
  'memory.c',
  'names.c',
  'notes.c',
  'output.c',
  'problem.c',
  'units.c',
)
