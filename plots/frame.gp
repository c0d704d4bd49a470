# Lays out a picture of curves against size: heading, explanation, `panel_count` panels,
# legend and remarks.
#
# Curve i is rows first_rows[i] to last_rows[i] of files[i]. It has titles[i], tints[i] and
# dashes[i]. After this script, each panel starts with `eval begin_panel(n)`, and frame_end.gp
# ends the picture.

load folder . "terminal.gp"
load folder . "style.gp"

# Sizes. 0 B has no place on a log axis, so it stands one step left of the smallest other size.
array point_counts[curves]
least_bytes = 2.0**62; most_bytes = 0; has_zero = 0
see_size(bytes) = (has_zero = has_zero || bytes == 0, \
    least_bytes = bytes > 0 && bytes < least_bytes ? bytes : least_bytes, \
    most_bytes = bytes > most_bytes ? bytes : most_bytes, bytes)
do for [i = 1:curves] {
    stats files[i] every ::first_rows[i]::last_rows[i] using (see_size(column("bytes"))) nooutput
    point_counts[i] = STATS_records
}
if (most_bytes == 0) { least_bytes = 1 }
octaves = most_bytes > 0 ? log(1.0 * most_bytes / least_bytes) / log(2) : 0
panel_width = as_text ? 8 * picture_width : picture_width / panel_count
room = panel_width / 48.0
stride = octaves <= room ? 1 : octaves <= 2 * room ? 2 : 4
zero_at = least_bytes / 2.0**stride

left = has_zero ? zero_at : least_bytes
right = most_bytes > 0 ? most_bytes : zero_at
# At a single size the curves stand side by side, or they would hide each other.
shift = left == right ? 1.6 / (curves + 12) : 0
place(bytes) = (bytes > 0 ? bytes : zero_at) * 2.0**(shift * (i - (curves + 1) / 2.0))
spare = left == right ? 2 : (1.0 * right / left)**0.02
set logscale x 2
set xrange [left / spare:right * spare]

set xtics ()
if (has_zero) { set xtics add ("0" zero_at) }
if (octaves >= 2) {
    do for [power = 0:50:stride] {
        tick = 2.0**power
        if (tick >= least_bytes / spare && tick <= right * spare) {
            set xtics add (size_name(tick) tick)
        }
    }
} else {
    if (most_bytes > 0) {
        set xtics add (size_name(least_bytes) least_bytes, size_name(most_bytes) most_bytes)
    }
}
unset mxtics
unset key

# How curve i looks.
array markers[6] = [7, 5, 9, 13, 11, 15]
array dash_types[4] = [1, 2, 4, 3]
tint(i) = colour(tints[i])
dash(i) = dash_types[(dashes[i] - 1) % 4 + 1]
marker(i) = markers[(i - 1) % 6 + 1]
marker_size(i) = point_counts[i] <= 4 ? 1.1 : point_counts[i] <= 40 ? 0.65 : 0.3
marker_scale = medium eq "png" ? 1 : medium eq "svg" ? 0.8 : 0.65
thickness = (curves > 7 ? 1.3 : 1.8) * (medium eq "pdf" ? 1.3 : 1)
band_opacity = curves > 7 ? 0.08 : 0.16
letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
letter(i) = curves == 1 ? "*" : letters[(i - 1) % 52 + 1:(i - 1) % 52 + 1]
fitted(text, length) = strlen(text) > length ? text[1:length - 3] . "..." : text

if (as_text) {
    set print "-"
    if (heading ne "") { print heading }
    if (subheading ne "") { print subheading }
    set lmargin 11
    set tmargin 2
    set xlabel "message size (bytes)"
    begin_panel(n) = ""
} else {
    # All in pixels; the picture grows to hold the legend.
    line = 21.0; character = 7.6; edge = 24.0
    across = int((picture_width - 2 * edge) / character)
    longest = 0
    do for [i = 1:curves] { longest = strlen(titles[i]) > longest ? strlen(titles[i]) : longest }
    column_width = (longest + 10 > across ? across : longest + 10) * character
    legend_columns = int((picture_width - 2 * edge) / column_width)
    legend_rows = (curves + legend_columns - 1) / legend_columns
    above = 44 + (heading ne "" ? 26 : 0) + (subheading ne "" ? line : 0)
    below = 76 + (legend_rows + remark_count) * line
    picture_height = picture_height + int(below) - 70
    load folder . "terminal.gp"
    if (exists("picture")) { set output picture }

    X(pixels) = 1.0 * pixels / picture_width
    Y(pixels) = 1.0 * pixels / picture_height
    set label fitted(heading, int(across / 1.35)) at screen X(edge), 1 - Y(24) font font_of(1.35)
    if (1.35 * strlen(heading) + strlen(explanation) < across) {
        set label explanation at screen 1 - X(edge), 1 - Y(24) right textcolor rgb "#606060"
    }
    set label fitted(subheading, across) at screen X(edge), 1 - Y(above - 43) \
        textcolor rgb "#606060"
    do for [i = 1:curves] {
        x = edge + (i - 1) / legend_rows * column_width
        y = Y(below - 72 - (i - 1) % legend_rows * line)
        set arrow from screen X(x), y to screen X(x + 40), y nohead linecolor rgb tint(i) \
            linewidth thickness dashtype dash(i)
        set label "" at screen X(x + 20), y point linecolor rgb tint(i) pointtype marker(i) \
            pointsize 0.8 * marker_scale
        set label fitted(titles[i], across - 7) at screen X(x + 48), y
    }
    do for [i = 1:remark_count] {
        set label fitted(remarks[i], across) at screen X(edge), \
            Y(below - 72 - (legend_rows + i - 1) * line) textcolor rgb "#b03a00"
    }
    set xlabel "message size (bytes)" textcolor rgb "#303030" offset 0, medium eq "svg" ? 0.8 : 0.3
    if (medium eq "svg") { set xtics offset 0, 0.3 }
    set tmargin at screen 1 - Y(above)
    set bmargin at screen Y(below)
    set bars 0.6
    set multiplot
    begin_panel(n) = sprintf("set lmargin at screen %f; set rmargin at screen %f; %s", \
        X((n - 1) * panel_width + 96), X(n * panel_width - edge), \
        n > 1 ? "unset label; unset arrow" : "")
}
