#include "folder/limits.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "import/result_read.h"
#include "table/table.h"

/* The first three have two spellings each. A curve's keys follow. */
enum column {
    METRIC,
    SIZE,
    BYTES,
    MINIMUM,
    MIN,
    MAXIMUM,
    MAX,
    FIRST_KEY,
};

static const char *const columns[] = {"metric",  "size",    "bytes",  "minimum", "min",
                                      "maximum", "max",     "module", "variant", "options",
                                      "pattern", "buffers", "window", "ranks"};
_Static_assert(COUNT_OF(columns) == FIRST_KEY + KEY_COUNT, "a column for each key of a curve");

static const struct {
    const char *name;
    enum point_value value;
} metrics[] = {
    {"time_us", VALUE_TIME_US},   {"latency", VALUE_TIME_US},    {"latency_us", VALUE_TIME_US},
    {"mb_per_s", VALUE_MB_PER_S}, {"bandwidth", VALUE_MB_PER_S}, {"msg_per_s", VALUE_MSG_PER_S},
    {"p99_us", VALUE_P99_US},
};

static bool is_time(enum point_value value)
{
    return value == VALUE_TIME_US || value == VALUE_P99_US;
}

static int either(const struct table *table, enum column column)
{
    return table_has(table, column) ? (int)column : (int)column + 1;
}

static bool check_header(const struct table *table, struct problem *problem)
{
    for (int column = SIZE; column < FIRST_KEY; column += 2)
        if (table_has(table, column) && table_has(table, column + 1))
            return TABLE_REFUSE(table, problem, "the columns %s and %s say the same; keep one",
                                columns[column], columns[column + 1]);
    if (!table_has(table, either(table, SIZE)))
        return TABLE_REFUSE(table, problem, "no column \"size\" (size,metric,minimum,maximum)");

    /* A misspelt bound would let everything pass. */
    const struct names *others = table_other_columns(table);
    for (int bound = MINIMUM; bound < FIRST_KEY; bound += 2)
        if (!table_has(table, either(table, bound)) && others->count > 0)
            return TABLE_REFUSE(table, problem,
                                "there is a column \"%s\" but none named %s; rename it, or add an "
                                "empty one",
                                others->items[0], columns[bound]);
    return true;
}

static bool read_metric(struct table *table, enum point_value *value, struct problem *problem)
{
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        if (strcasecmp(table_text(table, METRIC), metrics[i].name) == 0) {
            *value = metrics[i].value;
            return true;
        }
    return TABLE_REFUSE(table, problem,
                        "unknown metric \"%s\" (one of: time_us or latency, mb_per_s or bandwidth, "
                        "msg_per_s, p99_us)",
                        table_text(table, METRIC));
}

/* A rate can carry its unit, as in 90Gb/s. */
static bool read_bound(struct table *table, int column, enum point_value value, double *bound,
                       struct problem *problem)
{
    const char *text = table_text(table, column);
    if (value != VALUE_MB_PER_S || !*text || tolower((unsigned char)text[strlen(text) - 1]) != 's')
        return table_optional_number(table, column, bound, problem);
    if (parse_rate(text, bound, problem))
        return true;
    problem_prefix(problem, "%s:%zu", table_name(table), table_line(table));
    return false;
}

static bool read_limit(struct table *table, struct limits *limits, struct problem *problem)
{
    struct limit limit = {0};
    if (limits->count == LIMITS_MAX)
        return TABLE_REFUSE(table, problem, "more than %d limits", LIMITS_MAX);
    if (!table_size(table, either(table, SIZE), &limit.bytes, problem) ||
        !read_metric(table, &limit.value, problem) ||
        !read_bound(table, either(table, MINIMUM), limit.value, &limit.minimum, problem) ||
        !read_bound(table, either(table, MAXIMUM), limit.value, &limit.maximum, problem))
        return false;
    if (isnan(limit.minimum) && isnan(limit.maximum))
        return TABLE_REFUSE(table, problem, "the row has neither a minimum nor a maximum");
    if (limit.minimum > limit.maximum || limit.maximum == 0)
        return TABLE_REFUSE(table, problem, "no value can lie between this minimum and maximum");
    if (limit.bytes == 0 && limit.value == VALUE_MB_PER_S)
        return TABLE_REFUSE(table, problem, "empty messages have no bandwidth");
    for (int key = 0; key < KEY_COUNT; key++)
        limit.keys[key] = text_copy(table_text(table, FIRST_KEY + key));
    *APPEND(limits->items, limits->count) = limit;
    return true;
}

bool limits_read(const char *path, struct limits *limits, struct problem *problem)
{
    static const struct table_spec spec = {columns, COUNT_OF(columns), 1, .short_rows = true};
    struct table *table = table_open(path, &spec, problem);
    if (!table)
        return false;
    if (check_header(table, problem))
        while (table_next(table, problem) && read_limit(table, limits, problem))
            continue;
    table_close(table);
    return problem->status == STATUS_DONE &&
           (limits->count > 0 || REFUSE(problem, "%s: there are no limits in it", path));
}

void limits_free(struct limits *limits)
{
    for (size_t i = 0; i < limits->count; i++)
        for (int key = 0; key < KEY_COUNT; key++)
            free(limits->items[i].keys[key]);
    free(limits->items);
    *limits = (struct limits){0};
}

bool limit_suits_links(const struct limit *limit)
{
    for (int key = 0; key < KEY_COUNT; key++)
        if (*limit->keys[key])
            return false;
    return limit->value != VALUE_P99_US;
}

void limits_on_time(const struct limits *limits, uint64_t bytes, double *least_us, double *most_us)
{
    *least_us = 0;
    *most_us = INFINITY;
    for (size_t i = 0; i < limits->count; i++) {
        const struct limit *limit = &limits->items[i];
        if (limit->bytes != bytes || !limit_suits_links(limit))
            continue;
        double amount = limit->value == VALUE_MB_PER_S ? (double)bytes : 1e6;
        bool time = is_time(limit->value);
        *least_us = fmax(*least_us, time ? limit->minimum : amount / limit->maximum);
        *most_us = fmin(*most_us, time ? limit->maximum : amount / limit->minimum);
    }
}

static bool is_for(const struct limit *limit, const struct curve *curve)
{
    for (int key = 0; key < KEY_COUNT; key++)
        if (*limit->keys[key] && strcasecmp(limit->keys[key], curve->keys[key]) != 0)
            return false;
    return true;
}

/* False if the curve has no such figure. */
static bool check_curve(const struct limit *limit, const struct result *result,
                        const struct curve *curve, struct findings *findings)
{
    const struct point *point = curve_find_point(curve, limit->bytes);
    if (!point || !point_is_timing(point) || isnan(point->values[limit->value]))
        return false;
    double value = point->values[limit->value];
    if (!(value < limit->minimum || value > limit->maximum))
        return true;
    char *title = curve_title(result, curve);
    findings_add(findings,
                 (struct finding){
                     .metric = is_time(limit->value)            ? METRIC_TIME
                               : limit->value == VALUE_MB_PER_S ? METRIC_BANDWIDTH
                                                                : METRIC_MESSAGE_RATE,
                     .bytes = limit->bytes,
                     .measured = value,
                     .expected = value < limit->minimum ? limit->minimum : limit->maximum,
                     .yardstick = YARDSTICK_LIMITS,
                     .detail = text_format("%s of %s at %s", point_value_names[limit->value], title,
                                           format_size(limit->bytes).text),
                 });
    free(title);
    return true;
}

static void find_corruption(const struct result *result, struct findings *findings)
{
    for (const struct curve *curve = result->curves; curve < result->curves + result->curve_count;
         curve++)
        for (size_t i = 0; i < curve->point_count; i++)
            if (curve->points[i].status == POINT_CORRUPT)
                findings_add(findings, (struct finding){.metric = METRIC_DELIVERY,
                                                        .bytes = curve->points[i].bytes,
                                                        .detail = curve_title(result, curve)});
}

size_t limits_judge_sweep(const struct limits *limits, const struct result *result,
                          struct findings *findings, struct names *gaps)
{
    find_corruption(result, findings);
    char *shortfall = result_shortfall(result);
    if (shortfall)
        *APPEND(gaps->items, gaps->count) = text_format("the result %s", shortfall);
    free(shortfall);

    size_t checks = 0;
    for (const struct limit *limit = limits->items; limit < limits->items + limits->count;
         limit++) {
        size_t curves = 0;
        size_t checked = 0;
        for (size_t i = 0; i < result->curve_count; i++)
            if (is_for(limit, &result->curves[i])) {
                curves++;
                checked += check_curve(limit, result, &result->curves[i], findings);
            }
        if (checked == 0 || checked < curves)
            *APPEND(gaps->items, gaps->count) =
                text_format("%s at %s has a limit, but %s", point_value_names[limit->value],
                            format_bytes(limit->bytes).text,
                            checked ? "not every curve has it" : "was not measured");
        checks += checked;
    }
    return checks;
}
