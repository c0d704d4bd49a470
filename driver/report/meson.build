plain_sources += files(
  'page.c',
  'pictures.c',
  'text.c',
)
