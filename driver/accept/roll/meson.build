plain_sources += files('box.c', 'tally.c')
mpi_sources += files('call.c', 'record.c')
