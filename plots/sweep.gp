# Latency and throughput against message size, from the result files of `pipesweep sweep`.
#
#     gnuplot -c sweep.gp mpi.csv                      on the terminal
#     gnuplot -c sweep.gp a.csv b.csv curves.png       or .svg, .pdf
#     gnuplot -e "panels = 'messages'; linear = 1" -c sweep.gp mpi.csv rate.png

folder = ARG0[1:strlen(ARG0) - strlen("sweep.gp")]
if (!exists("curves")) {
    argument_count = ARGC
    array arguments[ARGC + 1]
    do for [i = 1:ARGC] { arguments[i] = ARGV[i] }
    load folder . "by_hand.gp"
}
if (!exists("panels")) { panels = "latency throughput" }
if (!exists("linear")) { linear = 0 }

timed(x) = strcol("status") ne "verify" && strcol("status") ne "corrupt" && x > 0 ? x : NaN
cell(name) = strcol(name) eq "" ? NaN : timed(column(name))
set datafile separator comma

# The current row's values for the panel whose column is `name`. A rate's interval follows from the
# time's.
middle(row) = cell(name)
bound(own, other) = name eq "time_us" ? cell(own) : cell(name) * cell("time_us") / cell(other)
low(row) = bound("time_low_us", "time_high_us")
high(row) = bound("time_high_us", "time_low_us")

# The extremes of each panel, found before the axes become logarithmic. One wild interval must not
# flatten the curves, so a band counts up to a factor of two.
panel_count = words(panels)
column_of(panel) = panel eq "latency" ? "time_us" : panel eq "throughput" ? "mb_per_s" : "msg_per_s"
array leasts[panel_count]; array mosts[panel_count]
has_tail = 0; has_band = 0
# Messages that overlap follow each other sooner than any of them arrives: that is no latency.
is_latency = 1
see_pattern(row) = (is_latency = is_latency && strcol("pattern") ne "stream" \
                    && strcol("pattern") ne "bidir" && strcol("pattern") ne "group")
see(x) = x == x ? (leasts[n] = x < leasts[n] ? x : leasts[n], \
                   mosts[n] = x > mosts[n] ? x : mosts[n]) : 0
see_band(x, below, above) = below == below ? (has_band = 1, see(below < x / 2 ? x / 2 : below), \
                                              see(above > x * 2 ? x * 2 : above)) : 0
see_tail(x) = x == x && name eq "time_us" && medium ne "text" ? (has_tail = 1, see(x)) : 0
do for [n = 1:panel_count] {
    leasts[n] = 1e300; mosts[n] = 0
    name = column_of(word(panels, n))
    do for [i = 1:curves] {
        stats files[i] every ::first_rows[i]::last_rows[i] using (see(middle(0)), \
            see_band(middle(0), low(0), high(0)), see_tail(cell("p99_us")), \
            see_pattern(0), column("bytes")) nooutput
    }
}
explanation = has_band ? "medians and their 95% intervals" : ""
load folder . "frame.gp"

micro = as_text ? "u" : "µ"
scaled(x, unit, a, b, c, d) = x < 0.9999 * unit ? sprintf("%g %s", x / unit * 1e3, a) \
    : x < 999.9 * unit ? sprintf("%g %s", x / unit, b) \
    : x < 999.9e3 * unit ? sprintf("%g %s", x / unit / 1e3, c) : sprintf("%g %s", x / unit / 1e6, d)
tick_name(x) = x == 0 ? "0" \
    : name eq "time_us" ? scaled(x, 1.0, "ns", micro . "s", "ms", "s") \
    : name eq "mb_per_s" ? scaled(x, 1.0, "kB/s", "MB/s", "GB/s", "TB/s") \
    : scaled(x, 1e3, "/s", "k/s", "M/s", "G/s")

do for [n = 1:panel_count] {
    eval begin_panel(n)
    name = column_of(word(panels, n))
    is_time = name eq "time_us"
    caption = is_time ? (is_latency ? "Latency" : "Time") . " (lower is better)" \
        : (name eq "mb_per_s" ? "Throughput" : "Message rate") . " (higher is better)"
    extra = ""
    if (is_time && has_tail) {
        caption = caption . "; dotted: 99th percentile"
        extra = ', for [i = 1:curves] files[i] every ::first_rows[i]::last_rows[i] using ' \
            . '(place(column("bytes"))):(cell("p99_us")) with linespoints linecolor rgb tint(i) ' \
            . 'dashtype "." pointtype 1 pointsize 0.5 * marker_scale'
    }
    if (mosts[n] == 0) {
        caption = caption . ": no values"
        leasts[n] = mosts[n] = 1.0
        # gnuplot 5.4 crashes on a text plot without a point.
        if (as_text) { print "\n" . caption; continue }
    }
    set title caption offset 0, -0.5
    least = leasts[n]; most = mosts[n]; from_zero = linear && !is_time
    load folder . "value_axis.gp"
    load folder . "panel.gp"
}
load folder . "frame_end.gp"
