# The time after over the time before, against size, from `pipesweep compare -o FILE.csv`.
#
#     gnuplot -c ratio.gp ratios.csv ratio.png         or .svg, .pdf, or nothing for the terminal

folder = ARG0[1:strlen(ARG0) - strlen("ratio.gp")]
panel_count = 1
if (!exists("curves")) {
    argument_count = ARGC
    array arguments[ARGC + 1]
    do for [i = 1:ARGC] { arguments[i] = ARGV[i] }
    load folder . "by_hand.gp"
}

# Makes gnuplot take the first row for the names of the columns.
set key autotitle columnheader
cell(name) = strcol(name) eq "" ? NaN : column(name)
position(row) = column("bytes")
middle(row) = cell("ratio")
low(row) = cell("ratio_low")
high(row) = cell("ratio_high")
marked(word) = strcol("change") eq word ? pinned(cell("ratio")) : NaN

# The axis shows the tolerance, and what two neighbouring sizes reach. A lone point may go ten times
# further; beyond that it would flatten the others.
load folder . "style.gp"
load folder . "beyond.gp"
least = most = 1.0
see(x) = x > 0 ? (least = x < least ? x : least, most = x > most ? x : most) : 0
see_pair(x, y) = x > 1 && y > 1 ? see(x < y ? x : y) : x < 1 && y < 1 ? see(x > y ? x : y) : 0
see_next(x) = x > 0 ? (see_pair(previous, x), previous = x) : 0
do for [i = 1:curves] {
    previous = 1.0
    stats files[i] every ::first_rows[i]::last_rows[i] using (limit = 1 + column("tolerance"), \
        see(limit**1.5), see(limit**-1.5), see_next(middle(0)), column("bytes")) nooutput
    if (STATS_records == 1) { seen = see(previous) }
}
lowest = least / 10; highest = most * 10
see_row(x) = is_beyond(x) ? see_beyond(x) : see(x)
do for [i = 1:curves] {
    stats files[i] every ::first_rows[i]::last_rows[i] \
        using (see_row(middle(0)), column("bytes")) nooutput
}
last_remark = beyond_remark("%.4gx")
from_zero = 0
axis = "y"
tick_name(x) = sprintf("%gx", x)

against = "size"
explanation = ""
load folder . "frame.gp"
# Ratios lie close together, so even a few bands hide them.
banded = curves <= 4
eval begin_panel(1)
load folder . "value_axis.gp"

if (as_text) {
    set title "Time after over time before (above 1 is slower)" offset 0, -0.5
    extra = ""
} else {
    set title sprintf("Time after over time before.  Grey: the %g%% tolerance.  " \
        . (banded ? "Shaded: the noise.  Ringed: beyond both" \
                  : "Ringed: beyond it and the noise"), 100 * (limit - 1)) offset 0, -0.5
    set object rectangle from graph 0, first 1 / limit to graph 1, first limit behind \
        fillcolor rgb "#f0f0f0" fillstyle solid noborder
    set arrow from graph 0, first 1 to graph 1, first 1 nohead back linecolor rgb "#707070"
    set label "slower" at graph 0.01, 0.97 textcolor rgb "#606060"
    set label "faster" at graph 0.01, 0.03 textcolor rgb "#606060"
    extra = ', for [word in "slower faster"] for [i = 1:curves] files[i] ' \
        . 'every ::first_rows[i]::last_rows[i] using (place(position(0))):(marked(word)) ' \
        . 'with points linecolor rgb tint(i) pointtype 6 pointsize 1.7 * marker_scale notitle'
}
load folder . "panel.gp"
load folder . "frame_end.gp"
