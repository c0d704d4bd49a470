plain_sources += files('ladder.c', 'load_plan.c', 'pace.c', 'payload.c', 'progress.c',
  'steps/bisect.c')
mpi_sources += files(
  'check.c',
  'course.c',
  'fitting.c',
  'lane.c',
  'layout.c',
  'load.c',
  'method.c',
  'oneway.c',
  'pair.c',
  'pingpong.c',
  'sampler.c',
  'steps/bisect.c',
  'steps/search.c',
  'sweep.c',
  'windows.c',
)
