# Sets the terminal for `medium` (png, svg, pdf or text), picture_width and picture_height.
# The fonts' sizes differ so that the text comes out alike.

font_points = medium eq "png" ? 10 : medium eq "pdf" ? 14 : 13
font_of(scale) = sprintf("DejaVu Sans,%g", font_points * scale)
set encoding utf8
if (medium eq "png") {
    set terminal pngcairo size picture_width, picture_height font font_of(1) noenhanced
}
if (medium eq "svg") {
    set terminal svg size picture_width, picture_height dynamic font font_of(1) noenhanced \
        background "white"
}
if (medium eq "pdf") {
    set terminal pdfcairo size picture_width / 96.0, picture_height / 96.0 font font_of(1) \
        noenhanced
}
if (medium eq "text") {
    set terminal dumb nofeed size picture_width, picture_height noenhanced
}
