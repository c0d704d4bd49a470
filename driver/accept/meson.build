plain_sources += files('lead.c', 'loads.c', 'retests.c', 'schedule.c')
mpi_sources += files('crew.c', 'crew_load.c', 'crew_pairs.c', 'journal.c', 'prepare.c')
subdir('roll')
install_data('../../scripts/accept.sbatch', install_dir: get_option('datadir') / 'pipesweep')
