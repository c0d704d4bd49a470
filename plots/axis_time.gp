# The horizontal axis for times from least_x to most_x, in microseconds.

place(x) = x
axis = "x"; least = least_x; most = most_x; from_zero = 0
tick_name(x) = time_name(x)
load folder . "value_axis.gp"
x_caption = mean_curves == curves ? "mean time over ranks" : "time"
