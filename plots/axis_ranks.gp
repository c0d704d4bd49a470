# The horizontal axis for numbers of ranks from least_x to most_x. Those that were measured are
# named, as far as there is room.

place(x) = x
span = most_x > least_x ? 1.0 * most_x / least_x : 2.0
gap = span**((14.0 + 8 * strlen(sprintf("%.0f", most_x))) / (panel_width - 120))
tick = least_x
while (tick <= most_x) {
    set xtics add (sprintf("%.0f", tick) tick)
    next = 2 * most_x
    see_next(x) = (next = x >= tick * gap && x < next ? x : next, 0)
    do for [i = 1:curves] { stats files[i] using (see_next(position(0))) nooutput }
    tick = next
}
set logscale x 2
set xrange [least_x / span**0.03:most_x * span**0.03]
x_caption = "ranks"
