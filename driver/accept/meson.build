plain_sources += files('follow_up.c', 'schedule.c')
mpi_sources += files('crew.c', 'journal.c', 'lead.c', 'prepare.c')
install_data('../../scripts/accept.sbatch', install_dir: get_option('datadir') / 'pipesweep')
