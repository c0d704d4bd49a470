plain_sources += files(
  'compare.c',
  'compare_export.c',
  'compare_pairs.c',
  'compare_write.c',
)
