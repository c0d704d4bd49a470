plain_sources += files(
  'facts.c',
  'files.c',
  'findings.c',
  'page.c',
  'pictures.c',
  'text.c',
)
