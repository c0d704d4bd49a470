plain_sources += files(
  'acceptance.c',
  'conclusion.c',
  'findings.c',
  'inherit.c',
  'sweep_limits.c',
  'verdict.c',
)
