/* What a picture of curves against size has around its panels; plots/frame.gp lays it out. */
#ifndef PIPESWEEP_FIGURE_H
#define PIPESWEEP_FIGURE_H

#include "base/names.h"
#include "plot/gnuplot.h"

#define FIGURE_LIMIT_CURVES 256
#define FIGURE_TOO_MANY "a picture takes up to %d curves; choose some with --only"
#define FIGURE_TINTS 7

struct figure {
    struct gnuplot plot; /* for the script's own variables */
    size_t curve_count;
    struct names remarks; /* a line each below the legend, for what the reader must not miss */
};

/* Always follow with figure_save. The figure must not move until then. */
void figure_begin(struct figure *figure, enum picture_format format, int panel_count,
                  const char *heading, const char *subheading);
/* Gives the stream for the curve's CSV, header row first. `look` counts from 0 through the tints,
 * and through them again with each kind of dash. */
FILE *figure_add_curve(struct figure *figure, const char *title, size_t look);
/* Draws with plots/SCRIPT, writes the picture to `path` (NULL: standard output), and frees. */
bool figure_save(struct figure *figure, const char *script, const char *path,
                 struct problem *problem);

#endif
