# Ends the picture that frame.gp began.

if (as_text) {
    print ""
    do for [i = 1:curves] { print "  " . letter(i) . "  " . titles[i] }
    do for [i = 1:remark_lines] { print remark(i) }
} else {
    unset multiplot
}
