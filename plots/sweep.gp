# Latency and throughput against message size, from the result files of `pipesweep sweep`.
#
#     gnuplot -c sweep.gp mpi.csv                      on the terminal
#     gnuplot -c sweep.gp a.csv b.csv curves.png       or .svg, .pdf
#     gnuplot -e "panels = 'messages'; linear = 1" -c sweep.gp mpi.csv rate.png
#     gnuplot -e "against = 'time'" -c sweep.gp mpi.csv signature.png

folder = ARG0[1:strlen(ARG0) - strlen("sweep.gp")]
argument_count = ARGC
array arguments[ARGC + 1]
do for [i = 1:ARGC] { arguments[i] = ARGV[i] }
if (!exists("against")) { against = "size" }
if (!exists("panels")) { panels = against eq "time" ? "throughput" : "latency throughput" }
if (!exists("linear")) { linear = 0 }
if (against ne "size" && against ne "time") {
    print "by hand, against is 'size' or 'time'; for the others, use pipesweep plot --against"
    exit status 2
}
panel_count = words(panels)
load folder . "by_hand.gp"

array measures[panel_count]; array panel_sizes[panel_count]; array names[panel_count]
do for [n = 1:panel_count] {
    measures[n] = m = word(panels, n)
    panel_sizes[n] = ""
    names[n] = m eq "latency" ? "time_us" : m eq "throughput" ? "mb_per_s" \
        : m eq "mean" ? "time_mean_us" : m eq "bus" ? "bus_mb_per_s" \
        : m eq "overlap" ? "overlap_percent" : "msg_per_s"
}

# Makes gnuplot take the first row for the names of the columns.
set key autotitle columnheader

# The current row's values, for curve i and panel n. A rate's interval follows from the time's.
timed(x, name) = strcol("status") ne "verify" && strcol("status") ne "corrupt" \
    && (x > 0 || name eq "overlap_percent") ? x : NaN
cell(name) = has_cell(headers[i], name) ? timed(column(name), name) : NaN
time_us(row) = cell(are_means[i] ? "time_mean_us" : "time_us")
position(row) = against eq "time" ? time_us(0) : column("bytes")
middle(row) = names[n] eq "time_us" ? time_us(0) : cell(names[n])
bound(own, other) = names[n] eq "time_us" ? cell(own) \
    : strstrt(names[n], "_per_s") ? middle(0) * cell("time_us") / cell(other) : NaN
low(row) = bound("time_low_us", "time_high_us")
high(row) = bound("time_high_us", "time_low_us")
tail(row) = names[n] eq "time_us" ? cell("p99_us") : NaN

mean_curves = sum [i = 1:curves] are_means[i]
is_latency = (sum [i = 1:curves] (strstrt("||pingpong|oneway|", "|" . patterns[i] . "|") > 0)) \
    == curves
has_ranges = 0
has_intervals = 1
load folder . "measures.gp"
