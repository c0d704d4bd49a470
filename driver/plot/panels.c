/* Which panels a picture has. */
#include <math.h>
#include <stdlib.h>

#include "base/units.h"
#include "plot/chart.h"
#include "results/curve_names.h"

#define SMALL_BYTES 8
#define LARGE_BYTES MIB
/* From here on a rate says more than a time. */
#define RATE_BYTES (4 * KIB)

static bool chart_shows(const struct chart *chart, struct panel panel)
{
    for (size_t i = 0; i < chart->line_count; i++)
        if (line_shows(&chart->lines[i], panel))
            return true;
    return false;
}

static struct panel time_at(uint64_t bytes)
{
    return (struct panel){MEASURE_TIME, true, bytes};
}

/* Of the sizes that these lines have a time for, the one with the nearest order of magnitude. */
static uint64_t nearest_size(const struct line *lines, size_t count, uint64_t wanted)
{
    uint64_t nearest = 0;
    double least = INFINITY;
    for (const struct line *line = lines; line < lines + count; line++) {
        for (size_t i = 0; i < line->mark_count; i++) {
            const struct point *point = line->marks[i].point;
            double ratio = ((double)point->bytes + 0.5) / ((double)wanted + 0.5);
            if (fmax(ratio, 1 / ratio) < least && !isnan(measure_of(point, MEASURE_TIME))) {
                least = fmax(ratio, 1 / ratio);
                nearest = point->bytes;
            }
        }
    }
    return nearest;
}

static bool has_a_size(const struct line *line, const uint64_t *sizes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (line_shows(line, time_at(sizes[i])))
            return true;
    return false;
}

/* A small and a large size, and one for each line that has neither, such as a barrier's. */
static size_t usual_sizes(const struct chart *chart, uint64_t *sizes, size_t limit)
{
    sizes[0] = nearest_size(chart->lines, chart->line_count, SMALL_BYTES);
    sizes[1] = nearest_size(chart->lines, chart->line_count, LARGE_BYTES);
    size_t count = sizes[0] == sizes[1] ? 1 : 2;
    for (size_t i = 0; i < chart->line_count && count < limit; i++) {
        if (has_a_size(&chart->lines[i], sizes, count))
            continue;
        uint64_t bytes = nearest_size(&chart->lines[i], 1, SMALL_BYTES);
        size_t place = count++;
        for (; place > 0 && sizes[place - 1] > bytes; place--)
            sizes[place] = sizes[place - 1];
        sizes[place] = bytes;
    }
    return count;
}

static void keep_lines_with(struct chart *chart, const uint64_t *sizes, size_t count)
{
    for (size_t i = 0; i < chart->line_count;) {
        const struct line *line = &chart->lines[i];
        if (has_a_size(line, sizes, count)) {
            i++;
            continue;
        }
        char *name = curves_describe(&line->name, 1);
        REMARK(chart, "%s: [%s] is not drawn: it has none of these sizes",
               chart->request->sides[line->side].name, name);
        free(name);
        chart_drop_line(chart, i);
    }
}

/* Whether the panel lacks a line that a panel of the time would have. */
static bool loses_a_line(const struct chart *chart, struct panel panel)
{
    struct panel time = {MEASURE_TIME, panel.one_size, panel.bytes};
    for (const struct line *line = chart->lines; line < chart->lines + chart->line_count; line++)
        if (line_shows(line, time) && !line_shows(line, panel))
            return true;
    return false;
}

/* A line that has only a mean over ranks would look fast beside the slowest rank's time, so it is
 * held against the others' means if they have any. */
static bool goes_by_means(const struct chart *chart, struct panel mean)
{
    bool only_mean = false;
    bool both = false;
    for (const struct line *line = chart->lines; line < chart->lines + chart->line_count; line++) {
        only_mean |= line->is_mean && line_shows(line, mean);
        both |= !line->is_mean && line_shows(line, mean);
    }
    return only_mean && both;
}

/* A trend shows a large size as a rate. No choice loses a line. */
static enum measure usual_measure(const struct chart *chart, uint64_t bytes)
{
    struct panel mean = {MEASURE_MEAN, true, bytes};
    if (chart->request->against == AGAINST_DATE && bytes >= RATE_BYTES &&
        !loses_a_line(chart, (struct panel){MEASURE_THROUGHPUT, true, bytes}))
        return MEASURE_THROUGHPUT;
    return goes_by_means(chart, mean) && !loses_a_line(chart, mean) ? MEASURE_MEAN : MEASURE_TIME;
}

static bool choose_size_panels(struct chart *chart, struct problem *problem)
{
    const struct plot_request *request = chart->request;
    size_t measure_count = request->measure_count ? request->measure_count : 1;
    size_t limit = CHART_LIMIT_PANELS / measure_count;
    uint64_t usual[CHART_LIMIT_PANELS];
    const uint64_t *sizes = request->size_count ? request->sizes : usual;
    size_t count = request->size_count ? request->size_count : usual_sizes(chart, usual, limit);
    if (count > limit)
        return REFUSE(problem, "--sizes and --show make %zu panels, and a picture takes up to %d",
                      count * measure_count, CHART_LIMIT_PANELS);
    for (size_t i = 0; i < count; i++)
        if (!chart_shows(chart, time_at(sizes[i])))
            return REFUSE(
                problem, "--sizes: no curve has a time at %s; the nearest size is %s",
                format_size(sizes[i]).text,
                format_size(nearest_size(chart->lines, chart->line_count, sizes[i])).text);
    keep_lines_with(chart, sizes, count);
    for (size_t row = 0; row < measure_count; row++)
        for (size_t i = 0; i < count; i++)
            chart->panels[chart->panel_count++] = (struct panel){
                request->measure_count ? request->measures[row] : usual_measure(chart, sizes[i]),
                true, sizes[i]};
    return true;
}

static void add_if_shown(struct chart *chart, struct panel panel)
{
    if (chart_shows(chart, panel))
        chart->panels[chart->panel_count++] = panel;
}

static void add_usual_panels(struct chart *chart)
{
    bool signature = chart->request->against == AGAINST_TIME;
    struct panel mean = {MEASURE_MEAN};
    bool by_means = goes_by_means(chart, mean);
    if (!signature && (!by_means || loses_a_line(chart, mean)))
        add_if_shown(chart, (struct panel){MEASURE_TIME, .without_means = by_means});
    if (!signature && by_means)
        add_if_shown(chart, mean);
    /* nccl-tests' logs have only the bus bandwidth. */
    struct panel rate = {MEASURE_THROUGHPUT};
    add_if_shown(chart, chart_shows(chart, rate) ? rate : (struct panel){MEASURE_BUS});
    if (!signature)
        add_if_shown(chart, (struct panel){MEASURE_OVERLAP});
}

bool chart_choose_panels(struct chart *chart, struct problem *problem)
{
    const struct plot_request *request = chart->request;
    if (plot_has_size_panels(request->against))
        return choose_size_panels(chart, problem);
    for (size_t i = 0; i < request->measure_count; i++)
        chart->panels[chart->panel_count++].measure = request->measures[i];
    if (request->measure_count == 0)
        add_usual_panels(chart);
    return chart->panel_count > 0 || REFUSE(problem, "nothing to draw: no curve has a throughput");
}
