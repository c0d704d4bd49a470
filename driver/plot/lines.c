/* Which points make up which line. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/units.h"
#include "plot/chart.h"
#include "results/curve_names.h"
#include "results/result_table.h"

/* One result of a side. */
struct launch {
    size_t side;
    const struct result *result;
    const char *name;
    double date;
};

static bool is_mean(const struct point *point)
{
    return isnan(point->values[VALUE_TIME_US]);
}

double measure_of(const struct point *point, enum measure measure)
{
    static const enum point_value columns[MEASURE_COUNT] = {
        VALUE_TIME_US,      VALUE_MB_PER_S,     VALUE_MSG_PER_S,
        VALUE_TIME_MEAN_US, VALUE_BUS_MB_PER_S, VALUE_OVERLAP_PERCENT,
    };
    const double *values = point->values;
    double time_us = values[isnan(values[VALUE_TIME_US]) ? VALUE_TIME_MEAN_US : VALUE_TIME_US];
    if (!(time_us > 0) || point->status == POINT_VERIFY || point->status == POINT_CORRUPT)
        return NAN;
    double value = measure == MEASURE_TIME ? time_us : values[columns[measure]];
    return value > 0 || measure == MEASURE_OVERLAP ? value : NAN;
}

double value_in(const struct panel *panel, const struct point *point)
{
    bool elsewhere = (panel->one_size && point->bytes != panel->bytes) ||
                     (panel->without_means && is_mean(point));
    return elsewhere ? NAN : measure_of(point, panel->measure);
}

static bool is_drawn(const struct point *point)
{
    return !isnan(measure_of(point, MEASURE_TIME));
}

/* In seconds since 1970, or NAN. The last form is IMB's, which names no time zone. */
static double parse_date(const char *text)
{
    static const char *const forms[] = {"%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d", "%a %b %d %H:%M:%S %Y"};
    for (size_t i = 0; text && i < COUNT_OF(forms); i++) {
        struct tm date = {0};
        const char *end = strptime(text, forms[i], &date);
        if (end && !*end && timegm(&date) > 0)
            return (double)timegm(&date);
    }
    return NAN;
}

/* 0 if unknown. */
static uint64_t ranks_of(const struct curve *curve)
{
    uint64_t ranks;
    return parse_count(curve->keys[KEY_RANKS], &ranks, &(struct problem){0}) ? ranks : 0;
}

static struct curve without_ranks(const struct curve *curve)
{
    struct curve name = *curve;
    name.keys[KEY_RANKS] = "";
    return name;
}

static bool has_other_ranks(const struct result *result, const struct curve *curve)
{
    struct curve name = without_ranks(curve);
    for (size_t i = 0; i < result->curve_count; i++) {
        struct curve other = without_ranks(&result->curves[i]);
        if (curve_order(&other, &name) == 0 && curve_order(&result->curves[i], curve) != 0)
            return true;
    }
    return false;
}

bool plot_side_spans(const struct plot_side *side, enum plot_axis against)
{
    if (against != AGAINST_RANKS)
        return against != AGAINST_DATE || side->count > 1;
    for (size_t launch = 0; launch < side->count; launch++)
        for (size_t i = 0; i < side->results[0].curve_count; i++)
            if (has_other_ranks(&side->results[launch], &side->results[0].curves[i]))
                return true;
    return false;
}

const char *plot_shared_note(const struct plot_side *sides, size_t side_count, const char *key)
{
    const char *value = notes_get(&sides[0].results[0].notes, key);
    for (const struct plot_side *side = sides; side < sides + side_count; side++) {
        for (size_t i = 0; i < side->count && value; i++) {
            const char *other = notes_get(&side->results[i].notes, key);
            value = other && strcmp(other, value) == 0 ? value : NULL;
        }
    }
    return value;
}

/* A log's repeats are launches of one curve, unless --only picks among them. */
static struct curve name_of(const struct plot_request *request, const struct curve *curve)
{
    struct curve name = request->against == AGAINST_RANKS ? without_ranks(curve) : *curve;
    const char *options = curve->keys[KEY_OPTIONS];
    size_t length = options_length_without_run(options);
    for (size_t i = 0; i < request->only->count; i++)
        length = strstr(request->only->items[i], OPTION_RUN) ? strlen(options) : length;
    name.keys[KEY_OPTIONS] = text_format("%.*s", (int)length, options);
    return name;
}

/* Adds it if it is new; NULL past the limit. */
static struct line *line_of(struct chart *chart, size_t side, const struct curve *curve, bool mean)
{
    struct line wanted = {name_of(chart->request, curve), mean, .side = side};
    struct line *line = chart->lines;
    struct line *end = line + chart->line_count;
    while (line < end &&
           (line->side != side || line->is_mean != mean || curve_order(&line->name, &wanted.name)))
        line++;
    if (line == end && chart->line_count < FIGURE_LIMIT_CURVES) {
        chart->lines[chart->line_count++] = wanted;
        return line;
    }
    free(wanted.name.keys[KEY_OPTIONS]);
    return line < end ? line : NULL;
}

void chart_drop_line(struct chart *chart, size_t index)
{
    struct line *line = &chart->lines[index];
    free(line->name.keys[KEY_OPTIONS]);
    free(line->marks);
    memmove(line, line + 1, (--chart->line_count - index) * sizeof *line);
}

bool line_shows(const struct line *line, struct panel panel)
{
    for (size_t i = 0; i < line->mark_count; i++)
        if (!isnan(value_in(&panel, line->marks[i].point)))
            return true;
    return false;
}

static bool draws(const struct curve *curve, bool means)
{
    for (size_t i = 0; i < curve->point_count; i++)
        if (is_drawn(&curve->points[i]) && is_mean(&curve->points[i]) == means)
            return true;
    return false;
}

/* Takes a curve's means, or its other times. What is not drawn comes along, to leave a gap. */
static bool add_points(struct chart *chart, const struct launch *launch, const struct curve *curve,
                       bool means)
{
    const struct point *end = curve->points + curve->point_count;
    struct line *line = line_of(chart, launch->side, curve, means);
    if (!line)
        return false;
    line->imported |= notes_get(&launch->result->notes, NOTE_SOURCE) != NULL;
    enum plot_axis against = chart->request->against;
    double shared = against == AGAINST_RANKS ? (double)ranks_of(curve) : launch->date;
    for (const struct point *point = curve->points; point < end; point++)
        if (!is_drawn(point) || is_mean(point) == means)
            *APPEND(line->marks, line->mark_count) =
                (struct mark){plot_has_size_panels(against) ? shared : (double)point->bytes, point};
    return true;
}

enum omission {
    NO_TIME,
    CORRUPT,
    VERIFY,
    NO_RANKS,
    OMISSIONS
};

static void remark_on(struct chart *chart, const struct launch *launch,
                      const size_t left_out[OMISSIONS])
{
    static const char *const causes[OMISSIONS] = {
        [NO_TIME] = "no time was measured",
        [CORRUPT] = "corrupt data arrived",
        [VERIFY] = "times under --verify are not timings",
        [NO_RANKS] = "the number of ranks is unknown; `pipesweep import --ranks` sets it",
    };
    char *shortfall = result_shortfall(launch->result);
    if (shortfall)
        REMARK(chart, "%s %s", launch->name, shortfall);
    free(shortfall);
    for (int cause = 0; cause < OMISSIONS; cause++)
        if (left_out[cause] > 0)
            REMARK(chart, "%s: %zu point%s not drawn: %s", launch->name, left_out[cause],
                   left_out[cause] > 1 ? "s" : "", causes[cause]);
}

static bool add_launch(struct chart *chart, const struct launch *launch)
{
    size_t left_out[OMISSIONS] = {0};
    for (size_t i = 0; i < launch->result->curve_count; i++) {
        const struct curve *curve = &launch->result->curves[i];
        if (!curve_is_chosen(curve, chart->request->only))
            continue;
        if (chart->request->against == AGAINST_RANKS && ranks_of(curve) == 0) {
            left_out[NO_RANKS] += curve->point_count;
            continue;
        }
        for (size_t j = 0; j < curve->point_count; j++) {
            enum point_status status = curve->points[j].status;
            enum omission cause = status == POINT_VERIFY ? VERIFY : NO_TIME;
            left_out[status == POINT_CORRUPT ? CORRUPT : cause] += !is_drawn(&curve->points[j]);
        }
        bool means = draws(curve, true);
        if ((!means || draws(curve, false)) && !add_points(chart, launch, curve, false))
            return false;
        if (means && !add_points(chart, launch, curve, true))
            return false;
    }
    remark_on(chart, launch, left_out);
    return true;
}

/* Launches of unlike set-ups make a line that describes neither, or that steps where they meet. */
static void remark_on_set_up(struct chart *chart, const struct plot_side *side)
{
    static const char *const keys[] = {"simulated", NOTE_SOURCE, "mpi"};
    for (size_t key = 0; key < COUNT_OF(keys); key++) {
        bool noted = false;
        for (size_t i = 0; i < side->count; i++)
            noted |= notes_get(&side->results[i].notes, keys[key]) != NULL;
        if (noted && !plot_shared_note(side, 1, keys[key]))
            REMARK(chart, "%s: the launches differ in their `%s` note", side->name, keys[key]);
    }
}

static bool add_side(struct chart *chart, size_t index)
{
    const struct plot_side *side = &chart->request->sides[index];
    for (size_t i = 0; i < side->count; i++) {
        const char *date = notes_get(&side->results[i].notes, "date");
        struct launch launch = {index, &side->results[i],
                                side->count > 1 ? side->paths[i] : side->name, parse_date(date)};
        if (chart->request->against == AGAINST_DATE && isnan(launch.date))
            REMARK(chart, "%s is not drawn: %s; give it a note such as \"# date: 2027-01-31\"",
                   launch.name, date ? "its date cannot be read" : "it has no date");
        else if (!add_launch(chart, &launch))
            return false;
    }
    remark_on_set_up(chart, side);
    return true;
}

static int compare_positions(const void *first, const void *second)
{
    double a = ((const struct mark *)first)->position;
    double b = ((const struct mark *)second)->position;
    return (a > b) - (a < b);
}

static bool refuse_nothing(const struct chart *chart, struct problem *problem)
{
    struct names first = {chart->remarks.items,
                          chart->remarks.count > 3 ? 3 : chart->remarks.count};
    char *why = names_join(&first, "; ");
    problem_set(problem, STATUS_USAGE, "nothing to draw: %s%s",
                *why ? why : "no curve has all the words of --only",
                first.count < chart->remarks.count ? "; and more" : "");
    free(why);
    return false;
}

bool chart_find_lines(struct chart *chart, struct problem *problem)
{
    for (size_t side = 0; side < chart->request->side_count; side++)
        if (!add_side(chart, side))
            return REFUSE(problem, FIGURE_TOO_MANY, FIGURE_LIMIT_CURVES);
    for (size_t i = chart->line_count; i-- > 0;)
        if (!line_shows(&chart->lines[i], (struct panel){MEASURE_TIME}))
            chart_drop_line(chart, i);
    if (chart->line_count == 0)
        return refuse_nothing(chart, problem);
    bool spans = false;
    for (struct line *line = chart->lines; line < chart->lines + chart->line_count; line++) {
        qsort(line->marks, line->mark_count, sizeof *line->marks, compare_positions);
        spans |= line->marks[line->mark_count - 1].position > line->marks[0].position;
    }
    return spans || chart->request->against != AGAINST_RANKS ||
           REFUSE(problem, "--against ranks: no curve was measured on two numbers of ranks; sweep "
                           "with --ranks 2,4,8, or name a launch for each number");
}
