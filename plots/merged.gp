# Draws what `pipesweep plot` has merged from its inputs. To draw result files by hand, use
# sweep.gp.
#
# A row is a position, and then four cells for each panel: middle, low, high and 99th percentile.

folder = ARG0[1:strlen(ARG0) - strlen("merged.gp")]
cell(k) = valid(k) ? column(k) : NaN
position(row) = cell(1)
middle(row) = cell(4 * n - 2)
low(row) = cell(4 * n - 1)
high(row) = cell(4 * n)
tail(row) = cell(4 * n + 1)
load folder . "measures.gp"
