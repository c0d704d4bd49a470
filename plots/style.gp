# What every picture shares: colours, frame and grid, and how sizes and times are spelt.
# The other scripts load it; it draws nothing.

if (!exists("medium")) { medium = GPVAL_TERM eq "dumb" ? "text" : GPVAL_TERM }
as_text = medium eq "text"
set termoption noenhanced

# First Okabe and Ito's colours, which stay apart for colour-blind readers, without their pale
# yellow.
# 14 colours and 5 markers repeat together only after 70 curves. Tint 0 is that of a key to the
# dashes.
array colours[14] = [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000, \
                     0x7b3fbf, 0x8c510a, 0xe0115f, 0x8fb000, 0x8a8a8a, 0x1a237e, 0x00c2b8]
array markers[5] = [7, 5, 9, 13, 11]
array dash_types[5] = [1, 2, 4, 3, 5]
colour(n) = n == 0 ? 0x505050 : colours[(n - 1) % 14 + 1]
dash(n) = dash_types[(n - 1) % 5 + 1]
# Every other dash has hollow markers.
marker(tint, dash) = markers[tint == 0 ? 1 : (tint - 1) % 5 + 1] - (dash % 2 == 0)
# More bands than these would hide the lines.
most_bands = 16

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

scaled(x, one, a, b, c, d) = x < 0.9999 * one ? sprintf("%g %s", x / one * 1e3, a) \
    : x < 999.9 * one ? sprintf("%g %s", x / one, b) \
    : x < 999.9e3 * one ? sprintf("%g %s", x / one / 1e3, c) : sprintf("%g %s", x / one / 1e6, d)
time_name(us) = scaled(us, 1.0, "ns", as_text ? "us" : "µs", "ms", "s")
