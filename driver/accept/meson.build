plain_sources += files('schedule.c')
mpi_sources += files('crew.c', 'journal.c', 'lead.c', 'prepare.c')
