plain_sources += files('follow_up.c', 'schedule.c')
mpi_sources += files('crew.c', 'journal.c', 'lead.c', 'prepare.c')
