plain_sources += files(
  'cabling.c',
  'hostlist.c',
  'ibnetdiscover.c',
  'neighbours.c',
  'routes.c',
  'slurm.c',
  'tiers.c',
  'topology.c',
)
