# The horizontal axis for dates from least_x to most_x, in seconds since 1970.

day = 86400.0
place(x) = x
spare = most_x > least_x ? 0.02 * (most_x - least_x) : day
left = least_x - spare; right = most_x + spare
set xrange [left:right]

# The shortest round step that leaves room for the labels: in seconds, or else in months.
rough = (right - left) * 100.0 / (panel_width - 120)
step = 0
do for [seconds in "1209600 604800 172800 86400 43200 21600 10800 3600 1800 600 300 60 10 1"] {
    step = seconds >= rough ? 1.0 * seconds : step
}
step = most_x > least_x ? step : day
if (step > 0) {
    form = step >= day ? "%Y-%m-%d" : step >= 60 ? "%m-%d %H:%M" : "%H:%M:%S"
    do for [k = 0:floor(right / step - ceil(left / step))] {
        tick = (ceil(left / step) + k) * step
        set xtics add (strftime(form, tick) tick)
    }
} else {
    months = rough / (30.4 * day)
    months = months > 7 ? 12 * ceil(months / 12) : months > 3 ? 6 : ceil(months)
    do for [month = 12 * int(tm_year(left)):12 * int(tm_year(right)) + 11:months] {
        tick = strptime("%Y-%m-%d", sprintf("%d-%d-1", month / 12, month % 12 + 1))
        if (tick >= left && tick <= right) { set xtics add (strftime("%Y-%m-%d", tick) tick) }
    }
}
x_caption = "date (UTC)" . (step > 0 && step < day ? strftime(", from %Y-%m-%d", least_x) : "")
