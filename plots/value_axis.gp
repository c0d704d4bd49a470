# Sets the y axis for values from `least` to `most`: logarithmic, or linear if `from_zero`.
# tick_name(x) spells a tick.

set ytics ()
unset mytics
spare = (1.0 * most / least)**0.04 * 1.1
bottom = from_zero ? 0 : least / spare
top = from_zero ? most * 1.08 : most * spare
unset logscale y
set yrange [bottom:top]
if (!from_zero) { set logscale y }

if (from_zero || top / bottom < 6) {
    # Round steps, since 1, 2, 5 would give too few.
    rough = (top - bottom) / (as_text ? 7.0 : 10.0)
    decade = 10.0**floor(log10(rough))
    step = decade * (rough / decade > 5 ? 10 : rough / decade > 2 ? 5 : 2)
    do for [k = ceil(bottom / step):floor(top / step)] {
        set ytics add (tick_name(k * step) k * step)
    }
} else {
    digits = top / bottom < (as_text ? 300 : 1.5e5) ? "1 2 5" : "1"
    do for [power = floor(log10(bottom)):floor(log10(top))] {
        do for [digit in digits] {
            tick = digit * 10.0**power
            # gnuplot 5.2 draws a tick even if it is outside the range.
            if (tick >= bottom && tick <= top) { set ytics add (tick_name(tick) tick) }
        }
    }
}
