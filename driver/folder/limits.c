#include "folder/limits.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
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

bool limit_is_time(const struct limit *limit)
{
    return limit->value == VALUE_TIME_US || limit->value == VALUE_P99_US;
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
        bool time = limit_is_time(limit);
        *least_us = fmax(*least_us, time ? limit->minimum : amount / limit->maximum);
        *most_us = fmin(*most_us, time ? limit->maximum : amount / limit->minimum);
    }
}
