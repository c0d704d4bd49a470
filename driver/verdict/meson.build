plain_sources += files(
  'acceptance.c',
  'conclusion.c',
  'findings.c',
  'sweep_limits.c',
  'verdict.c',
)
