#include "plot/figure.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#define REMARKS_SHOWN 6

static int terminal_columns(void)
{
    struct winsize window;
    bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    return known ? MIN(MAX(window.ws_col, 60), 140) : 80;
}

void figure_begin(struct figure *figure, enum picture_format format, int panel_columns,
                  const char *heading, const char *subheading)
{
    *figure = (struct figure){0};
    struct gnuplot *plot = &figure->plot;
    if (format == PICTURE_TEXT)
        gnuplot_begin(plot, format, terminal_columns(), 22);
    else
        gnuplot_begin(plot, format, MAX(960, 640 * panel_columns), 540);
    gnuplot_number(plot, "panel_columns", panel_columns);
    gnuplot_text(plot, "heading", heading);
    gnuplot_text(plot, "subheading", subheading);
    static const char *const arrays[] = {"files",      "titles",     "tints",
                                         "dashes",     "first_rows", "last_rows",
                                         "key_titles", "key_tints",  "key_dashes"};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        gnuplot_array(plot, arrays[i], FIGURE_LIMIT_CURVES + FIGURE_DASHES);
}

FILE *figure_add_unkeyed_curve(struct figure *figure, const char *title, struct look look)
{
    struct gnuplot *plot = &figure->plot;
    size_t index = figure->curve_count++;
    gnuplot_text(plot, gnuplot_element("titles", index).text, title);
    gnuplot_number(plot, gnuplot_element("tints", index).text, look.tint + 1);
    gnuplot_number(plot, gnuplot_element("dashes", index).text, (double)look.dash + 1);
    gnuplot_number(plot, gnuplot_element("first_rows", index).text, 0);
    gnuplot_number(plot, gnuplot_element("last_rows", index).text, INT32_MAX - 1);
    return gnuplot_data(plot, gnuplot_element("files", index).text);
}

void figure_add_key(struct figure *figure, const char *text, struct look look)
{
    struct gnuplot *plot = &figure->plot;
    size_t index = figure->key_count++;
    gnuplot_text(plot, gnuplot_element("key_titles", index).text, text);
    gnuplot_number(plot, gnuplot_element("key_tints", index).text, look.tint + 1);
    gnuplot_number(plot, gnuplot_element("key_dashes", index).text, (double)look.dash + 1);
}

FILE *figure_add_curve(struct figure *figure, const char *title, size_t look)
{
    struct look own = {(int)look, look / FIGURE_TINTS};
    figure_add_key(figure, title, own);
    return figure_add_unkeyed_curve(figure, title, own);
}

void figure_note_module(struct figure *figure, const char *module)
{
    sentence_add(&figure->modules, "%s", module);
}

/* Frees the list. */
static void set_list(struct gnuplot *plot, const char *array, const char *count, struct names *list)
{
    gnuplot_number(plot, count, (double)list->count);
    gnuplot_array(plot, array, list->count);
    for (size_t i = 0; i < list->count; i++)
        gnuplot_text(plot, gnuplot_element(array, i).text, list->items[i]);
    names_free(list);
}

static void shorten(struct names *remarks)
{
    size_t count = remarks->count;
    if (count <= REMARKS_SHOWN)
        return;
    while (remarks->count >= REMARKS_SHOWN)
        free(remarks->items[--remarks->count]);
    remarks->items[REMARKS_SHOWN - 1] =
        text_format("and %zu more remarks, which the command printed", count - remarks->count);
    remarks->count++;
}

bool figure_save(struct figure *figure, const char *script, const char *path,
                 struct problem *problem)
{
    struct gnuplot *plot = &figure->plot;
    gnuplot_number(plot, "curves", (double)figure->curve_count);
    gnuplot_number(plot, "key_count", (double)figure->key_count);
    shorten(&figure->remarks);
    set_list(plot, "remarks", "remark_count", &figure->remarks);
    set_list(plot, "modules", "module_count", &figure->modules);

    struct picture picture;
    bool saved =
        gnuplot_draw(plot, script, &picture, problem) && picture_save(&picture, path, problem);
    free(picture.bytes);
    return saved;
}
