plain_sources += files(
  'figure.c',
  'gnuplot.c',
  'plot.c',
)
