# The acceptance report's heat map of every pair of hosts.
#
#   squares       a file of receiver,sender,value, with both counted from 0
#   bins          the squares along each side
#   names, step   a name for every step-th row and column
#   quantity, low, high, high_is_slow   the colour scale
folder = ARG0[1:strstrt(ARG0, "matrix.gp") - 1]
load folder . "style.gp"

unset grid
unset key
unset xtics
unset ytics
set border 15
longest = 0
do for [i = 1:|names|] { longest = strlen(names[i]) > longest ? strlen(names[i]) : longest }
room = 0.05 + 0.0085 * longest
set lmargin at screen room
set rmargin at screen 0.86
set bmargin at screen 0.02
set tmargin at screen 1 - 1.1 * room
set xrange [-0.5:bins - 0.5]
set yrange [bins - 0.5:-0.5]
set object rectangle from graph 0, 0 to graph 1, 1 behind fillcolor rgb "#d8d8d8" fillstyle solid noborder

do for [i = 1:|names|] {
    set label names[i] at graph -0.01, first (i - 1) * step right font ",9"
    set label names[i] at first (i - 1) * step, graph 1.01 left rotate by 90 font ",9"
}
set label "sender" at screen 0.015, graph 0.5 center rotate by 90
set label "receiver" at graph 0.5, screen 0.985 center

# From light to dark as pairs get slower, which also reads in grey and for colour-blind readers.
set palette defined (0 "#4a0010", 1 "#c8321e", 2 "#f7a545", 3 "#fff6d5")
if (high_is_slow) { set palette negative }
set cbrange [low:high]
set cblabel quantity offset 1.5, 0
set colorbox user origin screen 0.875, 0.02 size screen 0.02, 0.98 - 1.1 * room

plot squares using 1:2:(0.5):(0.5):3 with boxxyerror fillcolor palette fillstyle solid border
