plain_sources += files('cores.c', 'environment.c', 'launcher.c', 'pairs.c', 'room.c')
mpi_sources += files('contention.c', 'control.c', 'describe.c', 'job.c', 'placement.c',
  'watchdog.c')
subdir('adapters')
subdir('memory')
