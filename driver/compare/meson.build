plain_sources += files(
  'change.c',
  'compare.c',
  'export.c',
  'overlap.c',
  'pairs.c',
  'steps.c',
  'write.c',
)
