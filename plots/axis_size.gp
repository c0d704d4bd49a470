# The horizontal axis for sizes from least_x to most_x.
# 0 B has no place on a log axis, so it stands one step left of the smallest other size.

if (most_x == 0) { least_x = 1 }
octaves = most_x > 0 ? log(1.0 * most_x / least_x) / log(2) : 0
# Only at every octave do labels as long as 128M and 256M stand side by side.
stride = octaves <= (panel_width - 120) / 46.0 ? 1 : octaves <= panel_width / 24.0 ? 2 : 4
zero_at = least_x / 2.0**stride

left = has_zero ? zero_at : least_x
right = most_x > 0 ? most_x : zero_at
# At a single size the curves stand side by side, or they would hide each other.
shift = left == right ? 1.6 / (curves + 12) : 0
place(x) = (x > 0 ? x : zero_at) * 2.0**(shift * (i - (curves + 1) / 2.0))
spare = left == right ? 2 : (1.0 * right / left)**0.02
set logscale x 2
set xrange [left / spare:right * spare]

if (has_zero) { set xtics add ("0" zero_at) }
if (octaves >= 2) {
    do for [power = 0:50:stride] {
        tick = 2.0**power
        if (tick >= least_x / spare && tick <= right * spare) {
            set xtics add (size_name(tick) tick)
        }
    }
} else {
    if (most_x > 0) { set xtics add (size_name(least_x) least_x, size_name(most_x) most_x) }
}
x_caption = unit . " size (bytes)"
