plain_sources += files(
  'block.c',
  'curve.c',
  'foreign.c',
  'imb.c',
  'netpipe.c',
  'osu.c',
  'perftest.c',
  'prefix.c',
  'result_read.c',
  'scan.c',
)
