# Keeps wild points from flattening a panel. A value below `lowest` or above `highest` is drawn as a
# triangle on the panel's edge. Pass every value to see_beyond, and `beyond_remark` tells of them.

lowest = -1e300; highest = 1e300
beyond_count = 0; beyond_least = 1e300; beyond_most = -1e300
is_beyond(x) = x == x && (x < lowest || x > highest)
see_beyond(x) = is_beyond(x) ? (beyond_count = beyond_count + 1, \
    beyond_least = x < beyond_least ? x : beyond_least, \
    beyond_most = x > beyond_most ? x : beyond_most) : 0
# Just inside the axis that value_axis.gp has set; in text, a row further, or the frame hides it.
inset = as_text ? 0.06 : 1e-6
along(share) = from_zero ? bottom + share * (top - bottom) : bottom * (top / bottom)**share
pinned(x) = !is_beyond(x) ? x : along(x < lowest ? inset : 1 - inset)
beyond_remark(form) = beyond_count == 0 ? "" \
    : (beyond_count == 1 ? "1 point lies beyond the axis, at " \
       : sprintf("%d points lie beyond the axis, from " . form . " to ", beyond_count, \
                 beyond_least)) \
    . sprintf(form, beyond_most) . (as_text ? ": see v or ^" : ": see the large triangles")
