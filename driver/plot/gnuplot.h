/* Drawing with gnuplot and the scripts in plots/, which the build puts into the program.
 *
 *     struct gnuplot plot;
 *     gnuplot_begin(&plot, PICTURE_SVG, 900, 600);
 *     gnuplot_text(&plot, "heading", label);
 *     fprintf(gnuplot_data(&plot, "curves"), "bytes,time_us\n...");
 *     struct picture picture;
 *     if (gnuplot_draw(&plot, "sweep.gp", &picture, problem)) ...
 *
 * The terminal is set before the script runs, with `noenhanced`, and the variable `medium` holds
 * "png", "svg", "pdf" or "text". Users' text reaches gnuplot only as a string variable or as data,
 * and users' paths never do. No shell is involved. Beware that `set xtics (text 1)` takes the text
 * for a format, so put names there with `set label`.
 *
 * gnuplot runs in a private folder that holds every script and the data. A script finds another
 * with `load folder . "style.gp"`, after `folder = ARG0[1:strstrt(ARG0, "NAME.gp") - 1]`, which
 * also works by hand.
 */
#ifndef PIPESWEEP_GNUPLOT_H
#define PIPESWEEP_GNUPLOT_H

#include "base/memory.h"
#include "base/problem.h"
#include "base/units.h"

enum picture_format {
    PICTURE_PNG,
    PICTURE_SVG,
    PICTURE_PDF,
    PICTURE_TEXT
};

/* The caller frees the bytes, after which there is a NUL. */
struct picture {
    char *bytes;
    size_t length;
};

/* Must not move between begin and draw. */
struct gnuplot {
    struct text_builder commands; /* run before the script; never print users' text here */
    struct text_builder **data;
    size_t data_count;
};

/* By the path's extension: .png, .svg, .pdf or .txt. NULL and "-" mean text. */
bool picture_format_of(const char *path, enum picture_format *format, struct problem *problem);

/* The size is in pixels, or in characters for text. Always follow with gnuplot_draw. */
void gnuplot_begin(struct gnuplot *plot, enum picture_format format, int width, int height);

/* Set a variable, or an element such as "titles[2]" of an array. Any text is safe. */
void gnuplot_text(struct gnuplot *plot, const char *variable, const char *text);
void gnuplot_number(struct gnuplot *plot, const char *variable, double value);
/* Declares an array, whose elements count from 1. */
void gnuplot_array(struct gnuplot *plot, const char *variable, size_t count);
/* The name of the element at `index`, which counts from 0. */
struct label gnuplot_element(const char *array, size_t index);
/* A stream for a data file, whose name the variable will hold. Do not close it. */
FILE *gnuplot_data(struct gnuplot *plot, const char *variable) __attribute__((returns_nonnull));

/* Runs plots/SCRIPT and frees `plot`. Without gnuplot, the problem says what to install. */
bool gnuplot_draw(struct gnuplot *plot, const char *script, struct picture *picture,
                  struct problem *problem);

/* Replaces the file whole or not at all; NULL and "-" are standard output. */
bool picture_save(const struct picture *picture, const char *path, struct problem *problem);

/* Made by the build from plots/; ends with a NULL name. */
extern const struct plot_script {
    const char *name;
    const unsigned char *bytes;
    size_t length;
} plot_scripts[];

#endif
