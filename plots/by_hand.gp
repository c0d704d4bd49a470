# Turns `gnuplot -c SCRIPT FILE... [PICTURE]` into the variables that pipesweep would have set.
# The files must be as pipesweep wrote them, with each curve's rows together.
# `load` hides the command line, so the script has copied it to `arguments` and `argument_count`.

extension(path) = strlen(path) > 4 ? path[strlen(path) - 3:] : ""
medium = "text"
file_count = argument_count
if (argument_count > 0) {
    if (extension(arguments[argument_count]) eq ".png" || extension(arguments[argument_count]) eq ".svg" \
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
picture_width = medium eq "text" ? 80 : 1280
picture_height = medium eq "text" ? 22 : 520

most = 256
array files[most]; array titles[most]; array first_rows[most]; array last_rows[most]
array tints[most]; array dashes[most]
part(prefix, name) = strcol(name) eq "" ? "" : prefix . strcol(name)
row_title(file) = (file_count > 1 ? file . ": " : "") . strcol("module") . part(":", "variant") \
    . part(" ", "options") . part(" ", "pattern") . part(" ", "buffers") \
    . part(" window=", "window") . part(" ranks=", "ranks")
start_curve(file, title) = (curves = curves + 1, files[curves] = file, titles[curves] = title, \
    first_rows[curves] = int(column(0)), tints[curves] = curves, \
    dashes[curves] = (curves - 1) / 7 + 1, previous = title, 0)
note_row(file, title) = (title ne previous ? start_curve(file, title) : 0, \
    last_rows[curves] = int(column(0)))

set datafile separator comma
curves = 0
do for [f = 1:file_count] {
    previous = "none yet"
    # gnuplot takes a leading < for a command to run.
    file = (arguments[f][1:1] eq "<" ? "./" : "") . arguments[f]
    stats file using (note_row(file, row_title(file)), column("bytes")) nooutput
}
heading = file_count == 1 ? arguments[1] : ""
subheading = ""
remark_count = 0
