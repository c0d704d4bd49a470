# Draws one panel of a frame: for every curve the line middle(0), and if `banded` a band from low(0)
# to high(0). These are functions of the current row, which give NaN for a point that is not to be
# drawn. beyond.gp says which values stand on the edge.
# `extra` is a further part of the plot command, or "".

rows = 'for [i = 1:curves] files[i] every ::first_rows[i]::last_rows[i] '
at_x = 'using (place(position(0)))'
# gnuplot 5.4 can crash on a curve of letters that has no valid point; one off the panel is valid.
absent = as_text ? 2 * top : NaN
or_absent(x) = x == x ? x : absent
on_edge(test, triangle, sign) = ', ' . rows . at_x \
    . ':(middle(0) ' . test . ' ? pinned(middle(0)) : absent) with points notitle pointtype ' \
    . (as_text ? sign : triangle . ' pointsize 2.4 * marker_scale linecolor rgb tint(i)')
edges = beyond_count == 0 ? '' : on_edge('< lowest', '11', '"v"') . on_edge('> highest', '9', '"^"')
if (as_text) {
    eval 'plot ' . rows . at_x . ':(or_absent(pinned(middle(0)))) ' \
        . 'with points pointtype letter(i)' . edges . extra
} else {
    band = rows . at_x . ':(low(0)):(high(0)) with filledcurves fillcolor rgb tint(i) ' \
        . 'fillstyle transparent solid band_opacity noborder notitle, '
    # Every point has a dot, which shows between two gaps. On a dense curve only some have a marker.
    lines = rows . at_x . ':(pinned(middle(0))) with linespoints linecolor rgb tint(i) ' \
        . 'linewidth thickness dashtype dash(dashes[i]) ' \
        . 'pointtype 7 pointsize (curves > 7 ? 0.02 : 0.15) notitle, '
    marked = ' with points linecolor rgb tint(i) pointtype marker(tints[i], dashes[i]) ' \
        . 'pointsize marker_size(i) * marker_scale notitle'
    marks = 'for [i = 1:curves] files[i] every marker_stride(i)' \
        . '::first_rows[i] + (3 * tints[i] + dashes[i]) % marker_stride(i)::last_rows[i] ' \
        . at_x . ':(pinned(middle(0)))' . marked . ', '
    # A curve of a single point lies on top, on a white disc, and has a bar in place of a band.
    lone = 'for [i = 1:curves] files[i] every ::first_rows[i]::first_rows[i] ' . at_x \
        . ':(point_counts[i] == 1 ? pinned(middle(0)) : NaN)'
    disc = lone . ' with points linecolor rgb "white" pointtype 7 ' \
        . 'pointsize 1.9 * marker_scale notitle, '
    bar = lone . ':(low(0)):(high(0)) with yerrorbars linecolor rgb tint(i) pointtype 0 notitle, '
    eval 'plot ' . (banded ? band : '') . lines . marks . disc . (banded ? bar : '') . lone \
        . marked . edges . extra
}
