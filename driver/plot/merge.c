/* A line's figures in each panel, over the launches that it has at each position. */
#include <math.h>
#include <stdlib.h>

#include "plot/chart.h"
#include "results/statistics.h"

static bool is_rate(enum measure measure)
{
    return measure == MEASURE_THROUGHPUT || measure == MEASURE_MESSAGES || measure == MEASURE_BUS;
}

/* A rate's interval follows from the time's. The mean over ranks and the overlap have none. */
static struct estimate own_interval(const struct point *point, enum measure measure)
{
    const double *values = point->values;
    double value = measure_of(point, measure);
    if (measure == MEASURE_TIME)
        return (struct estimate){value, values[VALUE_TIME_LOW_US], values[VALUE_TIME_HIGH_US]};
    if (!is_rate(measure))
        return (struct estimate){value, NAN, NAN};
    double work = value * values[VALUE_TIME_US];
    return (struct estimate){value, work / values[VALUE_TIME_HIGH_US],
                             work / values[VALUE_TIME_LOW_US]};
}

/* The marks at one position, and room for a value of each. */
struct stack {
    const struct mark *marks;
    size_t count;
    double *values;
};

/* The median and the range of the launches; of a single one, its own interval. */
static struct estimate merge(struct chart *chart, struct stack stack, const struct panel *panel)
{
    const struct point *last = NULL;
    size_t count = 0;
    for (size_t i = 0; i < stack.count; i++) {
        stack.values[count] = value_in(panel, stack.marks[i].point);
        if (!isnan(stack.values[count])) {
            last = stack.marks[i].point;
            count++;
        }
    }
    if (!last)
        return (struct estimate){NAN, NAN, NAN};
    if (count == 1) {
        struct estimate own = own_interval(last, panel->measure);
        chart->has_intervals |= isfinite(own.low);
        return own;
    }
    chart->has_ranges = true;
    double median = median_of(stack.values, count);
    /* Halfway between two times is the harmonic mean of their rates. */
    if (is_rate(panel->measure))
        median = 2 / (1 / stack.values[(count - 1) / 2] + 1 / stack.values[count / 2]);
    return (struct estimate){median, stack.values[0], stack.values[count - 1]};
}

static double merge_tails(struct stack stack, const struct panel *panel)
{
    size_t count = 0;
    for (size_t i = 0; i < stack.count && panel->measure == MEASURE_TIME; i++) {
        const struct point *point = stack.marks[i].point;
        if (!isnan(value_in(panel, point)) && point->values[VALUE_P99_US] > 0)
            stack.values[count++] = point->values[VALUE_P99_US];
    }
    return median_of(stack.values, count);
}

static void write_cell(FILE *stream, double value)
{
    fprintf(stream, isfinite(value) ? ",%.6g" : ",NaN", value);
}

void chart_write_line(struct chart *chart, const struct line *line, FILE *stream)
{
    const struct mark *end = line->marks + line->mark_count;
    struct stack stack = {line->marks, 0, allocate(line->mark_count, sizeof(double))};
    for (; stack.marks < end; stack.marks += stack.count) {
        double position = stack.marks->position;
        for (stack.count = 1; stack.marks + stack.count < end; stack.count++)
            if (stack.marks[stack.count].position != position)
                break;
        if (chart->request->against == AGAINST_TIME)
            position = merge(chart, stack, &(struct panel){MEASURE_TIME}).median;
        fprintf(stream, isnan(position) ? "NaN" : "%.15g", position);
        for (size_t i = 0; i < chart->panel_count; i++) {
            struct estimate value = merge(chart, stack, &chart->panels[i]);
            write_cell(stream, value.median);
            write_cell(stream, value.low);
            write_cell(stream, value.high);
            write_cell(stream, merge_tails(stack, &chart->panels[i]));
        }
        fputc('\n', stream);
    }
    free(stack.values);
}
