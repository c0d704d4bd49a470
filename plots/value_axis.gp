# Sets `axis` ("x" or "y") for values from `least` to `most`: logarithmic, or linear if `from_zero`.
# tick_name(x) spells a tick.

spare = from_zero ? 1.08 : (1.0 * most / least)**0.04 * 1.1
bottom = !from_zero ? least / spare : least < 0 ? least - 0.04 * most : 0
top = most * spare
eval sprintf("set %stics (); unset m%stics; unset logscale %s", axis, axis, axis)
add_tick = sprintf("set %stics add (tick_name(tick) tick)", axis)
cramped = as_text || axis eq "x"

if (from_zero || top / bottom < (cramped ? 6 : 10)) {
    # Round steps, since 1, 2, 5 would give too few.
    rough = (top - bottom) / (cramped ? 7.0 : 10.0)
    decade = 10.0**floor(log10(rough))
    step = decade * (rough / decade > 5 ? 10 : rough / decade > 2 ? 5 : 2)
    do for [k = ceil(bottom / step):floor(top / step)] {
        tick = k * step
        eval add_tick
    }
} else {
    digits = top / bottom < (cramped ? 300 : 1.5e5) ? "1 2 5" : "1"
    tick = 0
    do for [power = floor(log10(bottom)):floor(log10(top)) + 1] {
        do for [digit in digits] {
            # The axis goes on to the next tick, unless the peak can be read from the last one.
            unread = axis eq "y" && tick * 1.15 < most
            tick = digit * 10.0**power
            top = unread && tick * 1.02 > top ? tick * 1.02 : top
            # gnuplot 5.2 draws a tick even if it is outside the range.
            if (tick >= bottom && tick <= top) { eval add_tick }
        }
    }
}
eval sprintf("set %srange [bottom:top]", axis)
if (!from_zero) { eval "set logscale " . axis }
