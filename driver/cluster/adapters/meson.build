plain_sources += files(
  'hold.c',
  'interfaces.c',
  'local_rank.c',
  'rdma.c',
  'scan.c',
  'sysfs.c',
  'variables.c',
  'wanted.c',
)
mpi_sources += files('adapters.c', 'carriers.c')
