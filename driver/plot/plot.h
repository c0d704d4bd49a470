/* The picture of one or several sweeps. */
#ifndef PIPESWEEP_PLOT_H
#define PIPESWEEP_PLOT_H

#include "base/names.h"
#include "results/result.h"

/* What runs along the horizontal axis. */
#define PLOT_AXES "size|ranks|date|time"
enum plot_axis {
    AGAINST_SIZE,
    AGAINST_RANKS,
    AGAINST_DATE,
    AGAINST_TIME,
};

/* What a panel shows. */
#define PLOT_MEASURES "latency|throughput|messages|mean|bus|overlap"
enum measure {
    MEASURE_TIME,
    MEASURE_THROUGHPUT,
    MEASURE_MESSAGES,
    MEASURE_MEAN,
    MEASURE_BUS,
    MEASURE_OVERLAP,
    MEASURE_COUNT,
};

/* Launches whose equal curves are merged. */
struct plot_side {
    const char *name;
    bool labelled; /* the user chose the name, so it is shown even if there is no other side */
    const struct result *results;
    char *const *paths;
    size_t count;
};

struct plot_request {
    const struct plot_side *sides;
    size_t side_count;
    enum plot_axis against;
    enum measure measures[MEASURE_COUNT]; /* none: those that suit the curves */
    size_t measure_count;
    const uint64_t *sizes; /* for plot_has_size_panels; none: a small and a large one */
    size_t size_count;
    const struct names *only; /* if not empty, the curves that curve_is_named by one of these */
    const char *heading;      /* NULL for one made from what the curves share */
    bool linear;              /* rates on a linear axis */
    const char *path;         /* NULL for text on standard output */
};

/* Whether each panel shows one size. */
static inline bool plot_has_size_panels(enum plot_axis against)
{
    return against == AGAINST_RANKS || against == AGAINST_DATE;
}

/* Whether the side by itself has several dates or rank counts to draw a line through. */
bool plot_side_spans(const struct plot_side *side, enum plot_axis against);

/* The note's value if every launch has the same one, else NULL. */
const char *plot_shared_note(const struct plot_side *sides, size_t side_count, const char *key);

/* Draws timings only. What is left out, and runs that are not whole, are remarked on in the picture
 * and on standard error. */
bool plot_results(const struct plot_request *request, struct problem *problem);

#endif
