# The acceptance report's distribution of the pairs.
#
#   counts                      a file of value,pairs
#   quantity, low, high, width  the axis, and the width of a bar
folder = ARG0[1:strstrt(ARG0, "histogram.gp") - 1]
load folder . "style.gp"

unset key
set xlabel quantity
set ylabel "directed pairs"
set xrange [low:high]
set logscale y
set yrange [0.5:10 < *]
set format y "%.0f"
set boxwidth 0.9 * width absolute

plot counts using 1:2 with boxes fillcolor rgb colour(1) fillstyle solid noborder
