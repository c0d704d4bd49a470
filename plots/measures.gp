# Draws a panel for each of measures[1:panel_count], which are the words of `pipesweep plot --show`.
#
# position(0), middle(0), low(0), high(0) and tail(0) give the current row's values for curve i and
# panel n, or NaN. panel_sizes[n] names the size, if a panel shows only one.

set datafile separator comma

# The extremes of each panel, found before the axes become logarithmic. One wild interval must not
# flatten the curves, so a band counts up to a factor of two.
array leasts[panel_count]; array mosts[panel_count]; array tails[panel_count]
load folder . "style.gp"
load folder . "beyond.gp"
# An overlap is a quotient of differences, which noise can throw far out.
limit_panel = 'is_overlap = measures[n] eq "overlap"; ' \
    . 'lowest = is_overlap ? -50 : -1e300; highest = is_overlap ? 150 : 1e300'
banded = curves <= most_bands && against ne "time"
has_band = 0
see(x) = (least = x < least ? x : least, most = x > most ? x : most)
see_band(x, below, above) = below == below ? (has_band = 1, \
    see(below < x / 2 && !is_overlap ? x / 2 : below), \
    see(above > x * 2 && !is_overlap ? x * 2 : above)) : 0
see_tail(x) = x == x && !as_text ? (tails[n] = 1, see(x)) : 0
see_row(x) = x == x \
    ? (see(x), see_beyond(x), banded ? see_band(x, low(0), high(0)) : 0, see_tail(tail(0))) : 0
do for [n = 1:panel_count] {
    eval limit_panel
    least = 1e300; most = -1e300; tails[n] = 0
    do for [i = 1:curves] {
        stats files[i] every ::first_rows[i]::last_rows[i] using (see_row(middle(0)), 0) nooutput
    }
    leasts[n] = least; mosts[n] = most
}
explanation = curves > most_bands \
    ? sprintf("medians; bands are drawn for up to %d curves", most_bands) \
    : !has_band ? "" : !has_ranges ? "medians and their 95% intervals" \
    : "medians and ranges of the launches" \
    . (has_intervals ? "; 95% intervals of a single one" : "")
last_remark = beyond_remark("%.0f%%")
load folder . "frame.gp"

# gnuplot takes the name of a tick for a format.
value_name(x) = x == 0 ? "0" : is_time ? time_name(x) \
    : measure eq "overlap" ? sprintf("%g%%%%", x) \
    : measure eq "messages" ? scaled(x, 1e3, "/s", "k/s", "M/s", "G/s") \
    : scaled(x, 1.0, "kB/s", "MB/s", "GB/s", "TB/s")
counted = unit eq "record" ? "Record" : unit eq "item" ? "Item" : "Message"
caption_of(measure, size) = measure eq "throughput" ? "Throughput" \
    : measure eq "bus" ? "Bus bandwidth" : measure eq "messages" ? counted . " rate" \
    : measure eq "overlap" ? "Overlap with computation" \
    : measure eq "mean" || mean_curves == curves ? "Mean time over ranks" \
    : is_latency && size eq "" && mean_curves == 0 ? "Latency" : "Time"

do for [n = 1:panel_count] {
    eval begin_panel(n)
    eval limit_panel
    measure = measures[n]
    is_time = measure eq "latency" || measure eq "mean"
    caption = caption_of(measure, panel_sizes[n]) \
        . (panel_sizes[n] eq "" ? "" : " at " . panel_sizes[n]) \
        . (is_time ? " (lower is better)" : " (higher is better)")
    extra = ""
    if (tails[n]) {
        caption = caption . "; dotted: 99th percentile"
        extra = ', for [i = 1:curves] files[i] every ::first_rows[i]::last_rows[i] using ' \
            . '(place(position(0))):(tail(0)) with linespoints linecolor rgb tint(i) ' \
            . 'dashtype "." pointtype 1 pointsize 0.5 * marker_scale notitle'
    }
    least = leasts[n]; most = mosts[n]
    if (most < least) {
        caption = caption . ": no values"
        least = most = 1.0
        if (as_text) { print "\n" . caption; continue }
    }
    set title caption offset 0, -0.5
    from_zero = is_overlap || (!is_time && (linear || against eq "time"))
    if (is_overlap) {
        least = least < lowest ? lowest : least
        most = most < 100 ? 100.0 : most > highest ? highest : most
    }
    axis = "y"
    tick_name(x) = value_name(x)
    load folder . "value_axis.gp"
    load folder . "panel.gp"
}
load folder . "frame_end.gp"
