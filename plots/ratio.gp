# The time after over the time before, against size, from `pipesweep compare -o FILE.csv`.
#
#     gnuplot -c ratio.gp ratios.csv ratio.png         or .svg, .pdf, or nothing for the terminal

folder = ARG0[1:strlen(ARG0) - strlen("ratio.gp")]
if (!exists("curves")) {
    argument_count = ARGC
    array arguments[ARGC + 1]
    do for [i = 1:ARGC] { arguments[i] = ARGV[i] }
    load folder . "by_hand.gp"
}

cell(name) = strcol(name) eq "" ? NaN : column(name)
middle(row) = cell("ratio")
low(row) = cell("ratio_low")
high(row) = cell("ratio_high")
marked(word) = strcol("change") eq word ? cell("ratio") : NaN

# The axis is symmetric about 1, and always shows the tolerance.
most = 1.0
see(x) = x > 0 ? (most = x > most ? x : 1.0 / x > most ? 1.0 / x : most) : 0
set datafile separator comma
do for [i = 1:curves] {
    stats files[i] every ::first_rows[i]::last_rows[i] using (limit = 1 + column("tolerance"), \
        see(limit**1.5), see(middle(0)), column("bytes")) nooutput
}
least = 1 / most
from_zero = 0
tick_name(x) = sprintf("%gx", x)

panel_count = 1
explanation = ""
load folder . "frame.gp"
eval begin_panel(1)
load folder . "value_axis.gp"

if (as_text) {
    set title "Time after over time before (above 1 is slower)" offset 0, -0.5
    extra = ""
} else {
    set title sprintf("Time after over time before.  Grey: the %g%% tolerance.  " \
        . "Shaded: the noise.  Ringed: beyond both", 100 * (limit - 1)) offset 0, -0.5
    set object rectangle from graph 0, first 1 / limit to graph 1, first limit behind \
        fillcolor rgb "#f0f0f0" fillstyle solid noborder
    set arrow from graph 0, first 1 to graph 1, first 1 nohead back linecolor rgb "#707070"
    set label "slower" at graph 0.01, 0.97 textcolor rgb "#606060"
    set label "faster" at graph 0.01, 0.03 textcolor rgb "#606060"
    extra = ', for [word in "slower faster"] for [i = 1:curves] files[i] ' \
        . 'every ::first_rows[i]::last_rows[i] using (place(column("bytes"))):(marked(word)) ' \
        . 'with points linecolor rgb tint(i) pointtype 6 pointsize 1.7 * marker_scale'
}
load folder . "panel.gp"
load folder . "frame_end.gp"
