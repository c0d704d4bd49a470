plain_sources += files('ladder.c', 'pace.c', 'payload.c', 'progress.c')
mpi_sources += files(
  'check.c',
  'lane.c',
  'layout.c',
  'method.c',
  'oneway.c',
  'pingpong.c',
  'sampling.c',
  'sweep.c',
  'windows.c',
)
