mpi_sources += files('call.c')
