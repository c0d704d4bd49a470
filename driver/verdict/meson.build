plain_sources += files(
  'acceptance.c',
  'conclusion.c',
  'findings.c',
  'inherit.c',
  'ports.c',
  'rails.c',
  'sweep_limits.c',
  'together.c',
  'together_rounds.c',
  'traffic.c',
  'usual.c',
  'verdict.c',
)
