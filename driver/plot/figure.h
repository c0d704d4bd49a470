/* What a picture of curves has around its panels; plots/frame.gp lays it out. */
#ifndef PIPESWEEP_FIGURE_H
#define PIPESWEEP_FIGURE_H

#include "base/names.h"
#include "plot/gnuplot.h"

#define FIGURE_LIMIT_CURVES 256
#define FIGURE_TOO_MANY "a picture takes up to %d curves; choose some with --only"
/* As many as plots/style.gp has. */
#define FIGURE_TINTS 14
#define FIGURE_DASHES 5
/* Grey, for an entry of the key that explains a dash. */
#define FIGURE_NO_TINT (-1)

/* Both count from 0. The tint also chooses the marker's shape, and the dash whether it is filled.
 */
struct look {
    int tint;
    size_t dash;
};

struct figure {
    struct gnuplot plot; /* for the script's own variables */
    size_t curve_count;
    size_t key_count;
    struct names modules;
    struct names remarks; /* a line each below the key, for what the reader must not miss */
};

/* Always follow with figure_save. The figure must not move until then. */
void figure_begin(struct figure *figure, enum picture_format format, int panel_columns,
                  const char *heading, const char *subheading);
/* Gives the stream for the curve's rows, and enters it in the key. `look` counts from 0 through the
 * tints, and through them again with each kind of dash. */
FILE *figure_add_curve(struct figure *figure, const char *title, size_t look);
/* The same in two steps, for a key that names looks. Text has no looks, and lists the titles. */
FILE *figure_add_unkeyed_curve(struct figure *figure, const char *title, struct look look);
void figure_add_key(struct figure *figure, const char *text, struct look look);
/* A curve's module, so that the axis can say what its sizes are those of. */
void figure_note_module(struct figure *figure, const char *module);
/* Draws with plots/SCRIPT, writes the picture to `path` (NULL: standard output), and frees. */
bool figure_save(struct figure *figure, const char *script, const char *path,
                 struct problem *problem);

#endif
