plain_sources += files(
  'facts.c',
  'files.c',
  'findings.c',
  'own.c',
  'page.c',
  'pictures.c',
  'states.c',
  'text.c',
)
