plain_sources += files(
  'curve.c',
  'foreign.c',
  'imb.c',
  'netpipe.c',
  'osu.c',
  'result_read.c',
)
