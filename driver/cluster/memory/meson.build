plain_sources += files('nearest.c')
mpi_sources += files('cuda.c', 'devices.c', 'host.c', 'kinds.c')
