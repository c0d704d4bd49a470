# Turns `gnuplot -c SCRIPT FILE... [PICTURE]` into the variables that pipesweep would have set.
# The files must be as pipesweep wrote them, with each curve's rows together.
# `load` hides the command line, so the script has copied it to `arguments` and `argument_count`.

extension(path) = strlen(path) > 4 ? path[strlen(path) - 3:] : ""
medium = "text"
file_count = argument_count
if (argument_count > 0) {
    if (extension(arguments[argument_count]) eq ".png" \
        || extension(arguments[argument_count]) eq ".svg" \
        || extension(arguments[argument_count]) eq ".pdf") {
        picture = arguments[argument_count]
        medium = extension(picture)[2:]
        file_count = argument_count - 1
    }
}
if (file_count == 0) {
    print "usage: gnuplot -c SCRIPT FILE.csv... [PICTURE.png|.svg|.pdf]"
    exit status 2
}
panel_columns = panel_count
picture_width = medium eq "text" ? 80 : panel_count > 1 ? 640 * panel_count : 960
picture_height = medium eq "text" ? 22 : 540

most = 256
array files[most]; array titles[most]; array first_rows[most]; array last_rows[most]
array tints[most]; array dashes[most]; array key_titles[most]; array key_tints[most]
array key_dashes[most]; array headers[most]; array modules[most]; array patterns[most]
array are_means[most]
# A file has the last few columns only if some row needs them.
has_cell(header, name) = strstrt(header, name) > 0 && strcol(name) ne ""
is_mean(row) = has_cell(header, "time_mean_us") && strcol("time_us") eq ""
part(prefix, name) = strcol(name) eq "" ? "" : prefix . strcol(name)
row_title(file) = (file_count > 1 ? file . ": " : "") . strcol("module") . part(":", "variant") \
    . part(" ", "options") . part(" ", "pattern") . part(" ", "buffers") \
    . part(" window=", "window") . part(" ranks=", "ranks") \
    . (is_mean(0) ? " (mean over ranks)" : "")
start_curve(file, title) = (curves = curves + 1, files[curves] = file, titles[curves] = title, \
    first_rows[curves] = int(column(0)), headers[curves] = header, are_means[curves] = is_mean(0), \
    modules[curves] = strcol("module"), patterns[curves] = strcol("pattern"), previous = title, 0)
note_row(file, title) = (title ne previous ? start_curve(file, title) : 0, \
    last_rows[curves] = int(column(0)))

curves = 0
do for [f = 1:file_count] {
    previous = "none yet"
    # gnuplot takes a leading < for a command to run.
    file = (arguments[f][1:1] eq "<" ? "./" : "") . arguments[f]
    set datafile separator tab
    stats file every ::0::0 using (header = strcol(1), 0) nooutput
    set datafile separator comma
    stats file using (note_row(file, row_title(file)), column("bytes")) nooutput
}
do for [i = 1:curves] {
    key_titles[i] = titles[i]
    tints[i] = i; key_tints[i] = i
    dashes[i] = (i - 1) / 14 + 1; key_dashes[i] = dashes[i]
}
key_count = module_count = curves
heading = file_count == 1 ? arguments[1] : ""
subheading = ""
remark_count = 0
