# Draws one panel of a frame: for every curve the line middle(0), and a band from low(0) to high(0).
# These are functions of the current row, which give NaN for a point that is not to be drawn.
# `extra` is a further part of the plot command, or "".

rows = 'for [i = 1:curves] files[i] every ::first_rows[i]::last_rows[i]'
at_size = 'using (place(column("bytes")))'
if (as_text) {
    eval 'plot ' . rows . ' ' . at_size . ':(middle(0)) with points pointtype letter(i)' . extra
} else {
    # A single point has no band, so it gets a bar.
    eval 'plot ' . rows . ' ' . at_size . ':(low(0)):(high(0)) with filledcurves ' \
        . 'fillcolor rgb tint(i) fillstyle transparent solid band_opacity noborder, ' \
        . 'for [i = 1:curves] files[i] every ::first_rows[i]::first_rows[i] ' . at_size \
        . ':(point_counts[i] == 1 ? middle(0) : NaN):(low(0)):(high(0)) with yerrorbars ' \
        . 'linecolor rgb tint(i) pointtype 0, ' \
        . rows . ' ' . at_size . ':(middle(0)) with linespoints linecolor rgb tint(i) ' \
        . 'linewidth thickness dashtype dash(i) pointtype marker(i) ' \
        . 'pointsize marker_size(i) * marker_scale' . extra
}
