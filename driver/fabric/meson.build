plain_sources += files(
  'hostlist.c',
  'topology.c',
)
