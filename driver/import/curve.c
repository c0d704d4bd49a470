#include "import/curve.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "import/collectives.h"
#include "import/printed.h"
#include "results/curve_names.h"
#include "results/patterns.h"

/* The user's word replaces what is assumed of a tool, but not what shapes its numbers. */
static bool choose_keys(struct scan *scan, const char *keys[KEY_COUNT], struct problem *problem)
{
    const struct block *block = &scan->block;
    for (int key = 0; key < KEY_COUNT; key++) {
        const char *own = block->keys[key].text;
        const char *given = scan->keys[key];
        bool stated = *own && (key == KEY_PATTERN || key == KEY_WINDOW || key == KEY_RANKS);
        if (given && stated && strcmp(own, given) != 0) {
            problem_at_line(problem, scan->lines->name, block->line,
                            "--%s %s does not fit \"%s\", which has %s", curve_key_names[key],
                            given, block->title, own);
            return false;
        }
        keys[key] = given ? given : own;
    }
    /* A variant belongs to its module. */
    if (!scan->keys[KEY_VARIANT] && strcmp(keys[KEY_MODULE], block->keys[KEY_MODULE].text) != 0)
        keys[KEY_VARIANT] = "";
    return true;
}

static bool is_run_of(const struct curve *curve, const char *const keys[KEY_COUNT])
{
    size_t length = options_length_without_run(curve->keys[KEY_OPTIONS]);
    bool same = strlen(keys[KEY_OPTIONS]) == length &&
                strncmp(curve->keys[KEY_OPTIONS], keys[KEY_OPTIONS], length) == 0;
    for (int key = 0; key < KEY_COUNT && same; key++)
        same = key == KEY_OPTIONS || strcmp(curve->keys[key], keys[key]) == 0;
    return same;
}

/* How many curves so far have these keys. If there are any, `last` is the index of the last. */
static size_t count_runs(const struct scan *scan, const char *const keys[KEY_COUNT], size_t *last)
{
    size_t runs = 0;
    for (size_t i = 0; i < scan->result->curve_count; i++) {
        if (is_run_of(&scan->result->curves[i], keys)) {
            runs++;
            *last = i;
        }
    }
    return runs;
}

/* Whether the block has the figures that this curve lacks, of the same launch. */
static bool completes(const struct scan *scan, size_t index)
{
    const struct block *block = &scan->block;
    const struct curve *curve = &scan->result->curves[index];
    enum half half = scan->origins[index].half;
    bool fits = half && block->half && half != block->half && index >= block->first_curve &&
                curve->point_count == block->row_count;
    for (size_t i = 0; i < block->row_count && fits; i++)
        fits = curve->points[i].bytes == block->rows[i].bytes;
    return fits;
}

static char *with_option(char *options, const char *name, const char *value)
{
    char *longer = text_format("%s%s%s%s", options, *options ? " " : "", name, value);
    free(options);
    return longer;
}

/* The caller frees them. */
static char *join_options(const struct block *block, const char *given)
{
    struct block all = {0};
    for (size_t i = 0; i < block->options.count; i++)
        names_add(&all.options, block->options.items[i]);
    if (*block->datatype.text)
        block_add_option(&all, "datatype", block->datatype.text);
    if (*block->root.text)
        block_add_option(&all, "root", block->root.text);
    if (*given)
        names_add(&all.options, given);
    char *options = names_join(&all.options, " ");
    block_free(&all);
    return options;
}

/* A table that comes again is another launch, unless it is another tool's or the other half. */
static struct curve *curve_for(struct scan *scan, const char *keys[KEY_COUNT])
{
    static const char *const tool_names[] = {[TOOL_NETPIPE_FILE] = "netpipe",
                                             [TOOL_NETPIPE_LOG] = "netpipe-log",
                                             [TOOL_OSU] = "osu",
                                             [TOOL_IMB] = "imb",
                                             [TOOL_PERFTEST] = "perftest",
                                             [TOOL_NCCL] = "nccl-tests"};
    const struct block *block = &scan->block;
    char *options = join_options(block, keys[KEY_OPTIONS]);
    keys[KEY_OPTIONS] = options;
    size_t last = 0;
    size_t runs = count_runs(scan, keys, &last);
    if (runs > 0 && scan->origins[last].tool != block->tool) {
        keys[KEY_OPTIONS] = options = with_option(options, "tool=", tool_names[block->tool]);
        runs = count_runs(scan, keys, &last);
    }
    if (runs > 0 && completes(scan, last)) {
        scan->origins[last].half = HALF_NONE;
        free(options);
        return &scan->result->curves[last];
    }
    if (runs > 0) {
        struct label number;
        snprintf(number.text, sizeof number.text, "%zu", runs + 1);
        keys[KEY_OPTIONS] = options = with_option(options, OPTION_RUN, number.text);
    }
    size_t count = scan->result->curve_count;
    *APPEND(scan->origins, count) = (struct origin){block->tool, block->half};
    struct curve *curve = result_add_curve(scan->result, keys);
    free(options);
    return curve;
}

/* What moves in time_us, as a sweep counts it. What depends on unknown ranks is NAN. */
struct worth {
    double messages;
    double payload; /* in multiples of the size */
    double bus_factor;
};

static struct worth worth_of(const struct curve *curve, const struct block *block)
{
    const struct pattern_rules *pattern = pattern_named(curve->keys[KEY_PATTERN]);
    double ranks = strtod(curve->keys[KEY_RANKS], NULL);
    ranks = ranks >= 1 ? ranks : NAN;
    if (block->collective) {
        struct traffic traffic = traffic_of(block->collective->traffic, ranks / block->groups);
        return (struct worth){1, traffic.blocks, traffic.bus_factor};
    }
    double pairs = ranks >= 2 ? floor(ranks / 2) : NAN;
    double messages = pattern->separated   ? 1
                      : pattern->all_ranks ? ranks * block->sends
                                           : pairs * (pattern->duplex ? 2 : 1);
    return (struct worth){messages, messages, NAN};
}

/* The time in which `amount` passes at this rate. */
static struct printed time_at(struct printed rate, double amount)
{
    double time = rate.value > 0 && amount > 0 ? amount / rate.value : NAN;
    return (struct printed){time, time * rate.error / rate.value};
}

/* The slowest rank's time, or the mean where the table has no other. */
static struct printed plain_time(const struct block_row *row, double messages)
{
    const struct printed *readings = row->readings;
    return isfinite(readings[ROLE_TIME].value)   ? readings[ROLE_TIME]
           : isfinite(readings[ROLE_MEAN].value) ? readings[ROLE_MEAN]
                                                 : time_at(readings[ROLE_MESSAGES], messages * 1e6);
}

/* Old versions of IMB count a megabyte as 2^20 bytes; then the time alone is used. */
static bool rates_agree(const struct block *block, double messages, double counted)
{
    for (size_t i = 0; i < block->row_count; i++) {
        const struct block_row *row = &block->rows[i];
        struct printed time = plain_time(row, messages);
        struct moved moved = bytes_moved(time, row->readings[ROLE_RATE]);
        double bytes = counted * (double)row->bytes;
        if (isfinite(time.value) && !(moved.least <= bytes && bytes <= moved.most))
            return false;
    }
    return true;
}

/* The tool's own figure, with more digits where the time and the ranks bear it out. */
static double bus_rate(struct printed printed, double derived, double rounding)
{
    double error = derived * rounding;
    if (isnan(printed.value) ||
        (error < printed.error && fabs(derived - printed.value) <= printed.error + error))
        return derived;
    return printed.value > 0 ? printed.value : NAN;
}

static void fill_point(struct point *point, const struct block_row *row, struct worth worth,
                       struct printed time)
{
    const struct printed *readings = row->readings;
    struct printed mean = readings[ROLE_MEAN];
    bool mean_only = isfinite(mean.value) && isnan(readings[ROLE_TIME].value);
    double either_us = time.value > 0 ? time.value : NAN;
    double time_us = mean_only ? NAN : either_us;
    double payload_bytes = worth.payload * (double)row->bytes;
    double *values = point->values;
    point->status = row->status;
    point->rounding = time.value > 0 ? fmin(time.error / time.value, 0.5) : 0;
    values[VALUE_TIME_US] = time_us;
    values[VALUE_TIME_MEAN_US] = mean_only ? either_us : mean.value > 0 ? mean.value : NAN;
    values[VALUE_MB_PER_S] = payload_bytes / time_us;
    values[VALUE_MSG_PER_S] = worth.messages * 1e6 / time_us;
    /* Only nccl-tests' own figure may rest on a mean. */
    values[VALUE_BUS_MB_PER_S] =
        bus_rate(readings[ROLE_BUS],
                 worth.bus_factor * payload_bytes /
                     (isfinite(readings[ROLE_BUS].value) ? either_us : time_us),
                 point->rounding);
    values[VALUE_OVERLAP_PERCENT] = readings[ROLE_OVERLAP].value;
    /* Where OSU gives a mean over ranks, its percentiles are means too. */
    values[VALUE_P99_US] = isfinite(mean.value) ? NAN : readings[ROLE_TAIL].value;
    values[VALUE_REPEATS] = floor(readings[ROLE_REPEATS].value);
}

/* The pure table has the true maximum over ranks, and the other one the overlap. */
static struct point join_halves(struct point pure, struct point other)
{
    pure.values[VALUE_OVERLAP_PERCENT] = other.values[VALUE_OVERLAP_PERCENT];
    pure.status = other.status == POINT_OK ? pure.status : other.status;
    return pure;
}

/* 1 for a figure that the table or the curve lacks. */
static double scale_of(const struct block *block, enum role role, double printed, double ours)
{
    return block->columns[role] && printed / ours > 0 ? printed / ours : 1;
}

static void add_points(struct result *result, struct curve *curve, const struct block *block)
{
    bool joins = curve->point_count > 0;
    struct worth worth = worth_of(curve, block);
    double in_group = worth.messages / block->groups;
    double counted = block->rate_counts > 0 ? block->rate_counts : in_group;
    bool use_rates = rates_agree(block, in_group, counted);
    for (size_t i = 0; i < block->row_count; i++) {
        const struct block_row *row = &block->rows[i];
        /* Both are rounded, and at small sizes the rate can be the more exact. */
        struct printed time = plain_time(row, in_group);
        struct printed other = time_at(row->readings[ROLE_RATE], counted * (double)row->bytes);
        if (use_rates && isfinite(other.value) && !(time.error <= other.error))
            time = other;
        struct point *point = joins ? &curve->points[i] : curve_add_point(curve, row->bytes);
        struct point earlier = *point;
        fill_point(point, row, worth, time);
        if (joins)
            *point = block->half == HALF_PURE ? join_halves(*point, earlier)
                                              : join_halves(earlier, *point);
    }
    /* NetPIPE 3.7 and perftest call 2^20 a million. */
    double mega =
        block->to_mb_per_s == BINARY_MB || block->to_mb_per_s == BINARY_MB / 8 ? BINARY_MB : 1;
    printed_scale_note(
        result, curve,
        (struct printed_scale){block->size_counts,
                               scale_of(block, ROLE_RATE, counted, worth.payload) / mega,
                               scale_of(block, ROLE_MESSAGES, in_group, worth.messages)});
}

static int compare_rows(const void *first, const void *second)
{
    uint64_t a = ((const struct block_row *)first)->bytes;
    uint64_t b = ((const struct block_row *)second)->bytes;
    return (a > b) - (a < b);
}

static bool sort_rows(struct scan *scan, struct problem *problem)
{
    struct block *block = &scan->block;
    qsort(block->rows, block->row_count, sizeof *block->rows, compare_rows);
    for (size_t i = 1; i < block->row_count; i++) {
        if (block->rows[i].bytes == block->rows[i - 1].bytes) {
            problem_at_line(problem, scan->lines->name, block->line,
                            "the table that starts here has %s twice; keep each launch in its own "
                            "file",
                            format_bytes(block->rows[i].bytes).text);
            return false;
        }
    }
    return true;
}

bool block_to_curve(struct scan *scan, struct problem *problem)
{
    const struct block *block = &scan->block;
    const char *keys[KEY_COUNT];
    if (scan->result->curve_count == RESULT_LIMIT_CURVES)
        return LINES_REFUSE(scan->lines, problem, "more curves than the limit of %d",
                            RESULT_LIMIT_CURVES);
    if (!sort_rows(scan, problem) || (block->settle && !block->settle(scan, problem)) ||
        !choose_keys(scan, keys, problem))
        return false;
    add_points(scan->result, curve_for(scan, keys), block);
    return true;
}
