plain_sources += files(
  'compare.c',
  'export.c',
  'pairs.c',
  'write.c',
)
