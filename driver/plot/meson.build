plain_sources += files(
  'figure.c',
  'gnuplot.c',
  'key.c',
  'kinds.c',
  'lines.c',
  'merge.c',
  'panels.c',
  'plot.c',
)
