# What every picture shares: colours, frame and grid, and how a size is spelt.
# The other scripts load it; it draws nothing.

if (!exists("medium")) { medium = GPVAL_TERM eq "dumb" ? "text" : GPVAL_TERM }
as_text = medium eq "text"
set termoption noenhanced

# Okabe and Ito's colours, which stay apart for colour-blind readers, without their pale yellow.
array colours[7] = [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000]
colour(n) = colours[(n - 1) % 7 + 1]

set border 3 linecolor rgb "#707070"
set tics nomirror out scale 0.6, 0.3 textcolor rgb "#303030"
set datafile separator comma
if (as_text) {
    set tics scale 0
} else {
    set grid xtics ytics linetype 1 linecolor rgb "#e4e4e4"
}

# 512, 4K, 4099, 1M: always exact.
is_multiple(bytes, unit) = bytes >= unit && floor(bytes / unit) * unit == bytes
size_name(bytes) = is_multiple(bytes, 2.0**30) ? sprintf("%.0fG", bytes / 2.0**30) \
    : is_multiple(bytes, 2.0**20) ? sprintf("%.0fM", bytes / 2.0**20) \
    : is_multiple(bytes, 2.0**10) ? sprintf("%.0fK", bytes / 2.0**10) : sprintf("%.0f", 1.0 * bytes)
