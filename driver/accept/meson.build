plain_sources += files('follow_up.c', 'schedule.c')
mpi_sources += files('crew.c', 'crew_load.c', 'crew_pairs.c', 'journal.c', 'lead.c', 'prepare.c')
install_data('../../scripts/accept.sbatch', install_dir: get_option('datadir') / 'pipesweep')
