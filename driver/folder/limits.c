#include "folder/limits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "table/table.h"

/* After the first, four have two spellings each. A curve's keys follow. */
enum column {
    METRIC,
    SIZE,
    BYTES,
    MINIMUM,
    MIN,
    MAXIMUM,
    MAX,
    UNIT,
    UNITS,
    TERMS,
    FIRST_KEY,
};

static const char *const columns[] = {
    "metric", "size",   "bytes",   "minimum", "min",     "maximum", "max",    "unit", "units",
    "terms",  "module", "variant", "options", "pattern", "buffers", "window", "ranks"};
_Static_assert(COUNT_OF(columns) == FIRST_KEY + KEY_COUNT, "a column for each key of a curve");

const char *const limit_terms_names[] = {"", "sweep", "log"};

static const struct {
    const char *name;
    enum point_value value;
} metrics[] = {
    {"time_us", VALUE_TIME_US},
    {"latency", VALUE_TIME_US},
    {"latency_us", VALUE_TIME_US},
    {"mb_per_s", VALUE_MB_PER_S},
    {"bandwidth", VALUE_MB_PER_S},
    {"msg_per_s", VALUE_MSG_PER_S},
    {"p99_us", VALUE_P99_US},
    {"time_mean_us", VALUE_TIME_MEAN_US},
    {"bus_mb_per_s", VALUE_BUS_MB_PER_S},
    {"busbw", VALUE_BUS_MB_PER_S},
    {"overlap_percent", VALUE_OVERLAP_PERCENT},
};

/* Other than those of bandwidth, which parse_rate knows. */
static const struct {
    const char *name;
    bool of_time;
    double factor;
} units[] = {
    {"ns", true, 1e-3},     {"nsec", true, 1e-3},   {"us", true, 1},     {"usec", true, 1},
    {"\xC2\xB5s", true, 1}, {"\xCE\xBCs", true, 1}, {"ms", true, 1e3},   {"msec", true, 1e3},
    {"s", true, 1e6},       {"/s", false, 1},       {"1/s", false, 1},   {"msg/s", false, 1},
    {"k/s", false, 1e3},    {"M/s", false, 1e6},    {"G/s", false, 1e9},
};

void limits_set_memory(struct limits *limits, const char *memory)
{
    char *setting = text_format(OPTION_MEMORY "%s", memory);
    for (size_t i = 0; i < limits->count; i++)
        limits->items[i].for_this_memory =
            strcasecmp(limits->items[i].keys[KEY_OPTIONS], setting) == 0;
    free(setting);
}

bool limit_is_time(const struct limit *limit)
{
    return limit->value == VALUE_TIME_US || limit->value == VALUE_P99_US ||
           limit->value == VALUE_TIME_MEAN_US;
}

bool limit_is_bandwidth(const struct limit *limit)
{
    return limit->value == VALUE_MB_PER_S || limit->value == VALUE_BUS_MB_PER_S;
}

static int either(const struct table *table, enum column column)
{
    return table_has(table, column) ? (int)column : (int)column + 1;
}

static bool check_header(const struct table *table, bool format_1, struct limits *limits,
                         struct problem *problem)
{
    for (int column = SIZE; column < TERMS; column += 2)
        if (table_has(table, column) && table_has(table, column + 1))
            return TABLE_REFUSE(table, problem, "the columns %s and %s say the same; keep one",
                                columns[column], columns[column + 1]);
    if (!table_has(table, either(table, SIZE)))
        return TABLE_REFUSE(table, problem, "no column \"size\" (size,metric,minimum,maximum)");

    const struct names *others = table_other_columns(table);
    for (size_t i = 0; format_1 && i < others->count; i++)
        names_add(&limits->unread_columns, others->items[i]);
    return format_1 || others->count == 0 ||
           TABLE_REFUSE(
               table, problem,
               "unknown column \"%s\" (known are size, metric, minimum, maximum, unit, terms and "
               "a curve's keys; put remarks on lines that start with #)",
               others->items[0]);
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
                        "msg_per_s, p99_us, time_mean_us, bus_mb_per_s or busbw, overlap_percent)",
                        table_text(table, METRIC));
}

static bool read_terms(struct table *table, enum limit_terms *terms, struct problem *problem)
{
    for (*terms = TERMS_OPEN; *terms <= TERMS_LOG; ++*terms)
        if (strcasecmp(table_text(table, TERMS), limit_terms_names[*terms]) == 0)
            return true;
    return TABLE_REFUSE(table, problem, "terms: \"%.60s\" is neither sweep nor log",
                        table_text(table, TERMS));
}

/* What one of the unit is in the metric's own; 0 if it is no unit of that metric. */
static double unit_factor(const struct limit *limit, const char *unit)
{
    double factor = 0;
    if (limit->value == VALUE_OVERLAP_PERCENT)
        return strcmp(unit, "%") == 0;
    if (!limit_is_bandwidth(limit)) {
        for (size_t i = 0; i < COUNT_OF(units); i++)
            if (units[i].of_time == limit_is_time(limit) && strcmp(unit, units[i].name) == 0)
                factor = units[i].factor;
        return factor;
    }
    /* Whoever writes all in lower case may mean bytes. */
    if (strchr("mgt", *unit) && !strpbrk(unit, "iB"))
        return 0;
    char *one = text_format("1 %s", unit);
    bool known = parse_rate(one, &factor, &(struct problem){0});
    free(one);
    return known ? factor : 0;
}

/* The unit may follow the number, as in 90Gb/s, or stand in a column. */
static bool read_bound(struct table *table, int column, const struct limit *limit, double *bound,
                       struct problem *problem)
{
    struct label own;
    if (!table_quantity(table, column, bound, &own, problem))
        return false;
    const char *given[] = {own.text, table_text(table, either(table, UNIT))};
    bool percent = limit->value == VALUE_OVERLAP_PERCENT;
    double factor = 0;
    for (size_t i = 0; i < COUNT_OF(given); i++) {
        if (!*given[i])
            continue;
        double before = factor;
        factor = unit_factor(limit, given[i]);
        if (factor == 0)
            return TABLE_REFUSE(table, problem, "\"%.60s\" is no unit of %s (try %s)", given[i],
                                table_text(table, METRIC),
                                limit_is_time(limit)        ? "ns, us or ms"
                                : limit_is_bandwidth(limit) ? "Gb/s for bits or GB/s for bytes"
                                : percent                   ? "%"
                                                            : "/s, k/s or M/s");
        if (before > 0 && before != factor)
            return TABLE_REFUSE(table, problem, "%s is in %s, but the row's unit is %s",
                                columns[column], given[0], given[1]);
    }
    if (percent && factor == 0 && *bound > 0 && *bound <= 1)
        return TABLE_REFUSE(table, problem, "%s: %g could be a fraction; write %g%% or %g%%",
                            columns[column], *bound, 100 * *bound, *bound);
    /* 700 ns must be the 0.7 us that a result holds, to the last bit. */
    if (factor > 0)
        *bound = factor < 1 ? *bound / (1 / factor) : *bound * factor;
    return !isinf(*bound) || TABLE_REFUSE(table, problem, "%s is too large", columns[column]);
}

static bool read_limit(struct table *table, struct limits *limits, struct problem *problem)
{
    struct limit limit = {0};
    if (limits->count == LIMITS_MAX)
        return TABLE_REFUSE(table, problem, "more than %d limits", LIMITS_MAX);
    if (!table_size(table, either(table, SIZE), &limit.bytes, problem) ||
        !read_metric(table, &limit.value, problem) || !read_terms(table, &limit.terms, problem) ||
        !read_bound(table, either(table, MINIMUM), &limit, &limit.minimum, problem) ||
        !read_bound(table, either(table, MAXIMUM), &limit, &limit.maximum, problem))
        return false;
    if (isnan(limit.minimum) && isnan(limit.maximum))
        return TABLE_REFUSE(table, problem, "the row has neither a minimum nor a maximum");
    if (limit.minimum > limit.maximum || limit.maximum == 0)
        return TABLE_REFUSE(table, problem, "no value can lie between this minimum and maximum");
    if (limit.bytes == 0 && limit_is_bandwidth(&limit))
        return TABLE_REFUSE(table, problem, "empty messages have no bandwidth");
    for (int key = 0; key < KEY_COUNT; key++)
        limit.keys[key] = text_copy(table_text(table, FIRST_KEY + key));
    *APPEND(limits->items, limits->count) = limit;
    return true;
}

static bool read_limits(const char *path, bool format_1, struct limits *limits,
                        struct problem *problem)
{
    static const struct table_spec spec = {columns, COUNT_OF(columns), 1, .short_rows = true,
                                           .strict = true};
    struct table *table = table_open(path, &spec, problem);
    if (!table)
        return false;
    struct problem doubt = {0};
    struct problem *of_rows = format_1 ? &doubt : problem;
    if (check_header(table, format_1, limits, of_rows))
        while (table_next(table, of_rows) && read_limit(table, limits, of_rows))
            continue;
    table_close(table);
    limits->doubt = doubt.status ? text_copy(doubt.text) : NULL;
    return problem->status == STATUS_DONE &&
           (limits->count > 0 || limits->doubt ||
            REFUSE(problem, "%s: there are no limits in it", path));
}

bool limits_read(const char *path, struct limits *limits, struct problem *problem)
{
    return read_limits(path, false, limits, problem);
}

bool limits_read_format_1(const char *path, struct limits *limits, struct problem *problem)
{
    return read_limits(path, true, limits, problem);
}

void limits_free(struct limits *limits)
{
    for (size_t i = 0; i < limits->count; i++)
        for (int key = 0; key < KEY_COUNT; key++)
            free(limits->items[i].keys[key]);
    free(limits->items);
    names_free(&limits->unread_columns);
    free(limits->doubt);
    *limits = (struct limits){0};
}

const char *limit_unit(const struct limit *limit)
{
    if (limit->value == VALUE_OVERLAP_PERCENT)
        return "%";
    return limit_is_time(limit) ? "us" : limit_is_bandwidth(limit) ? "MB/s" : "messages/s";
}

bool limit_suits_links(const struct limit *limit)
{
    for (int key = 0; key < KEY_COUNT; key++)
        if (*limit->keys[key] && !(key == KEY_OPTIONS && limit->for_this_memory))
            return false;
    return limit->value != VALUE_P99_US && limit->value < VALUE_FIRST_EXTRA &&
           limit->terms != TERMS_LOG;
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
