plain_sources += files(
  'cabling.c',
  'discount.c',
  'hostlist.c',
  'ibnetdiscover.c',
  'infer.c',
  'neighbours.c',
  'roster.c',
  'routes.c',
  'slurm.c',
  'tiers.c',
  'topology.c',
  'tree.c',
)
