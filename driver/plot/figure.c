#include "plot/figure.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/units.h"

static int terminal_columns(void)
{
    struct winsize window;
    bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    return known ? MIN(MAX(window.ws_col, 60), 140) : 80;
}

void figure_begin(struct figure *figure, enum picture_format format, int panel_count,
                  const char *heading, const char *subheading)
{
    *figure = (struct figure){0};
    struct gnuplot *plot = &figure->plot;
    if (format == PICTURE_TEXT)
        gnuplot_begin(plot, format, terminal_columns(), 22);
    else
        gnuplot_begin(plot, format, MAX(960, 640 * panel_count), 540);
    gnuplot_text(plot, "heading", heading);
    gnuplot_text(plot, "subheading", subheading);
    static const char *const arrays[] = {"files",  "titles",     "tints",
                                         "dashes", "first_rows", "last_rows"};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        gnuplot_array(plot, arrays[i], FIGURE_LIMIT_CURVES);
}

static struct label element(const char *array, size_t index)
{
    struct label name;
    snprintf(name.text, sizeof name.text, "%s[%zu]", array, index + 1);
    return name;
}

FILE *figure_add_curve(struct figure *figure, const char *title, size_t look)
{
    struct gnuplot *plot = &figure->plot;
    size_t index = figure->curve_count++;
    size_t dash = look / FIGURE_TINTS;
    gnuplot_text(plot, element("titles", index).text, title);
    gnuplot_number(plot, element("tints", index).text, (double)(look % FIGURE_TINTS + 1));
    gnuplot_number(plot, element("dashes", index).text, (double)(dash + 1));
    gnuplot_number(plot, element("first_rows", index).text, 0);
    gnuplot_number(plot, element("last_rows", index).text, INT32_MAX - 1);
    return gnuplot_data(plot, element("files", index).text);
}

bool figure_save(struct figure *figure, const char *script, const char *path,
                 struct problem *problem)
{
    struct gnuplot *plot = &figure->plot;
    gnuplot_number(plot, "curves", (double)figure->curve_count);
    gnuplot_number(plot, "remark_count", (double)figure->remarks.count);
    gnuplot_array(plot, "remarks", figure->remarks.count);
    for (size_t i = 0; i < figure->remarks.count; i++)
        gnuplot_text(plot, element("remarks", i).text, figure->remarks.items[i]);
    names_free(&figure->remarks);

    struct picture picture;
    bool saved =
        gnuplot_draw(plot, script, &picture, problem) && picture_save(&picture, path, problem);
    free(picture.bytes);
    return saved;
}
