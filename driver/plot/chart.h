/* The steps of plot_results: from launches to lines, to panels, to a figure. */
#ifndef PIPESWEEP_CHART_H
#define PIPESWEEP_CHART_H

#include "plot/figure.h"
#include "plot/plot.h"

#define CHART_LIMIT_PANELS 12

/* One launch's point, and where it stands: at its size, its number of ranks or its date. */
struct mark {
    double position;
    const struct point *point;
};

/* A curve of one side, over all the launches that have it. */
struct line {
    struct curve name; /* the keys only; it owns the options */
    bool is_mean;      /* its rows have a mean over ranks, and no time of the slowest */
    bool imported;     /* so an empty key is unknown */
    size_t side;
    struct mark *marks; /* by position */
    size_t mark_count;
};

struct panel {
    enum measure measure;
    bool one_size;
    uint64_t bytes;
    bool without_means; /* of a time: the lines that have only a mean are in another panel */
};

struct chart {
    const struct plot_request *request;
    struct line lines[FIGURE_LIMIT_CURVES]; /* by side */
    size_t line_count;
    struct panel panels[CHART_LIMIT_PANELS];
    size_t panel_count;
    struct names remarks;
    bool has_ranges;    /* some band spans several launches */
    bool has_intervals; /* some band is one launch's own */
};

#define REMARK(chart, ...)                                                                         \
    (*APPEND((chart)->remarks.items, (chart)->remarks.count) = text_format(__VA_ARGS__))

/* A point's figure, or NAN if it has none that may be drawn. The time of a row that has only a mean
 * over ranks is that mean; such rows have lines of their own. */
double measure_of(const struct point *point, enum measure measure);
/* The same, or NAN if the panel is not for this point. */
double value_in(const struct panel *panel, const struct point *point);
bool line_shows(const struct line *line, struct panel panel);

/* Finds at least one line, or says why there is none. */
bool chart_find_lines(struct chart *chart, struct problem *problem);
void chart_drop_line(struct chart *chart, size_t index);

/* Also drops the lines that have none of the panels' sizes. */
bool chart_choose_panels(struct chart *chart, struct problem *problem);
/* The rows that plots/merged.gp reads. */
void chart_write_line(struct chart *chart, const struct line *line, FILE *stream);

/* Lines of different sides that show the same curve are of one kind. */
struct kinds {
    struct result names; /* by kind: shallow copies, so that curve_title sees them together */
    size_t of_line[FIGURE_LIMIT_CURVES];
};
/* The caller frees names.curves. */
void chart_find_kinds(const struct chart *chart, struct kinds *kinds);

/* The most launches that one of the side's lines merges at its first point. */
size_t chart_launches(const struct chart *chart, size_t side);
/* Adds each line to the figure, with its look and its place in the key. */
void chart_add_lines(struct chart *chart, struct figure *figure);

#endif
