# Lays out a picture of curves: heading, explanation, `panel_count` panels in `panel_columns`
# columns, key and remarks. axis_AGAINST.gp sets the horizontal axis, on which a row stands at
# position(0).
#
# Curve i is rows first_rows[i] to last_rows[i] of files[i]. It has titles[i], tints[i] and
# dashes[i], and the key has its own three such arrays. After this script, each panel starts with
# `eval begin_panel(n)`, and frame_end.gp ends the picture.
# `last_remark` is a line to follow remarks[1:remark_count], or "".

load folder . "terminal.gp"
load folder . "style.gp"

# What the sizes are those of.
unit_of(module) = module eq "batch" ? "record" : module eq "irregular" ? "item" : "message"
unit = module_count == 0 ? "message" : ""
do for [name in "message record item"] {
    if ((sum [k = 1:module_count] (unit_of(modules[k]) eq name)) > 0) {
        unit = unit eq "" ? name \
            : strstrt(unit, " or ") ? "message, record or item" : unit . " or " . name
    }
}

array point_counts[curves]
least_x = 2.0**62; most_x = 0; has_zero = 0
see_x(x) = (has_zero = has_zero || x == 0, least_x = x > 0 && x < least_x ? x : least_x, \
    most_x = x > most_x ? x : most_x, 0)
do for [i = 1:curves] {
    stats files[i] every ::first_rows[i]::last_rows[i] using (see_x(position(0))) nooutput
    point_counts[i] = STATS_records
}
panel_width = as_text ? 8 * picture_width : picture_width / panel_columns
set xtics ()
load folder . "axis_" . against . ".gp"
unset mxtics
unset key
remark_lines = remark_count + (last_remark ne "")
remark(i) = i > remark_count ? last_remark : remarks[i]

# How curve i looks.
tint(i) = colour(tints[i])
marker_stride(i) = point_counts[i] <= (curves > 7 ? 12 : 50) ? 1 : (point_counts[i] + 11) / 12
marker_size(i) = point_counts[i] <= 4 ? 1.1 : point_counts[i] / marker_stride(i) <= 25 ? 0.8 : 0.6
marker_scale = medium eq "png" ? 1 : medium eq "svg" ? 0.8 : 0.65
thickness = (curves > 7 ? 1.4 : 1.8) * (medium eq "pdf" ? 1.3 : 1)
band_opacity = curves > 8 ? 0.07 : curves > 4 ? 0.1 : 0.16
letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
letter(i) = curves == 1 ? "*" : letters[(i - 1) % 52 + 1:(i - 1) % 52 + 1]
fitted(text, length) = strlen(text) > length ? text[1:length - 3] . "..." : text

if (as_text) {
    set print "-"
    if (heading ne "") { print heading }
    if (subheading ne "") { print subheading }
    set lmargin 11
    set tmargin 2
    set xlabel x_caption
    begin_panel(n) = ""
} else {
    # All in pixels; the picture grows to hold the key and further rows of panels.
    line = 21.0; character = 7.6; edge = 24.0
    across = int((picture_width - 2 * edge) / character)
    longest = 0
    do for [k = 1:key_count] {
        longest = strlen(key_titles[k]) > longest ? strlen(key_titles[k]) : longest
    }
    column_width = (longest + 10 > across ? across : longest + 10) * character
    key_columns = int((picture_width - 2 * edge) / column_width)
    # The entries that explain dashes come first, and have rows of their own.
    dash_keys = int(sum [k = 1:key_count] (key_tints[k] == 0))
    dash_rows = (dash_keys + key_columns - 1) / key_columns
    tint_rows = (key_count - dash_keys + key_columns - 1) / key_columns
    key_column(k) = k <= dash_keys ? (k - 1) % key_columns : (k - dash_keys - 1) / tint_rows
    key_row(k) = k <= dash_keys ? (k - 1) / key_columns \
        : 1.3 * dash_rows + (k - dash_keys - 1) % tint_rows
    key_rows = 1.3 * dash_rows + tint_rows
    beside = 1.35 * strlen(heading) + strlen(explanation) < across
    head_lines = (subheading ne "") + !beside
    above = 70 + head_lines * line
    below = 76 + (key_rows + remark_lines) * line
    panel_rows = (panel_count + panel_columns - 1) / panel_columns
    panel_height = (panel_rows > 1 ? 300 : picture_height - 160) \
        * (curves > 20 ? 1.6 : curves > 7 ? 1.3 : 1)
    row_gap = 90
    picture_height = int(above + panel_rows * (panel_height + row_gap) - row_gap + below)
    load folder . "terminal.gp"
    if (exists("picture")) { set output picture }

    X(pixels) = 1.0 * pixels / picture_width
    Y(pixels) = 1.0 * pixels / picture_height
    set label fitted(heading, int(across / 1.35)) at screen X(edge), 1 - Y(24) font font_of(1.35)
    set label explanation at screen 1 - X(edge), 1 - Y(beside ? 24 : above - 43) right \
        textcolor rgb "#606060"
    set label fitted(subheading, across) at screen X(edge), 1 - Y(48) textcolor rgb "#606060"
    do for [k = 1:key_count] {
        x = edge + key_column(k) * column_width
        y = Y(below - 72 - key_row(k) * line)
        set arrow from screen X(x), y to screen X(x + 50), y nohead \
            linecolor rgb colour(key_tints[k]) linewidth thickness dashtype dash(key_dashes[k])
        set label "" at screen X(x + 25), y point linecolor rgb colour(key_tints[k]) \
            pointtype marker(key_tints[k], key_dashes[k]) pointsize 0.9 * marker_scale
        set label fitted(key_titles[k], across - 8) at screen X(x + 58), y
    }
    do for [i = 1:remark_lines] {
        set label fitted(remark(i), across) at screen X(edge), \
            Y(below - 72 - (key_rows + i - 1) * line) textcolor rgb "#b03a00"
    }
    set xlabel x_caption textcolor rgb "#303030" offset 0, medium eq "svg" ? 0.8 : 0.3
    if (medium eq "svg") { set xtics offset 0, 0.3 }
    set bars 0.6
    set multiplot
    overhang = against eq "date" ? 16 : 0
    panel_left(n) = (n - 1) % panel_columns * panel_width
    panel_top(n) = 1 - Y(above + (n - 1) / panel_columns * (panel_height + row_gap))
    begin_panel(n) = sprintf("set lmargin at screen %f; set rmargin at screen %f; " \
        . "set tmargin at screen %f; set bmargin at screen %f; %s", \
        X(panel_left(n) + 96), X(panel_left(n) + panel_width - edge - overhang), \
        panel_top(n), panel_top(n) - Y(panel_height), n > 1 ? "unset label; unset arrow" : "")
}
