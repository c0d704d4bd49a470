#include "import/curve.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "results/curve_names.h"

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

/* How many curves so far have these keys. If there are any, `tool` is theirs. */
static size_t count_runs(const struct scan *scan, const char *const keys[KEY_COUNT],
                         enum tool *tool)
{
    size_t runs = 0;
    for (size_t i = 0; i < scan->result->curve_count; i++) {
        char *const *other = scan->result->curves[i].keys;
        size_t length = options_length_without_run(other[KEY_OPTIONS]);
        bool same = strlen(keys[KEY_OPTIONS]) == length &&
                    strncmp(other[KEY_OPTIONS], keys[KEY_OPTIONS], length) == 0;
        for (int key = 0; key < KEY_COUNT && same; key++)
            same = key == KEY_OPTIONS || strcmp(other[key], keys[key]) == 0;
        runs += same;
        *tool = same ? scan->curve_tools[i] : *tool;
    }
    return runs;
}

static char *with_option(char *options, const char *name, const char *value)
{
    char *longer = text_format("%s%s%s%s", options, *options ? " " : "", name, value);
    free(options);
    return longer;
}

/* A table that comes again is another launch, unless it is another tool's. */
static struct curve *add_curve(struct scan *scan, const char *keys[KEY_COUNT])
{
    static const char *const tool_names[] = {[TOOL_NETPIPE_FILE] = "netpipe",
                                             [TOOL_NETPIPE_LOG] = "netpipe-log",
                                             [TOOL_OSU] = "osu",
                                             [TOOL_IMB] = "imb",
                                             [TOOL_PERFTEST] = "perftest"};
    struct block *block = &scan->block;
    if (*keys[KEY_OPTIONS])
        names_add(&block->options, keys[KEY_OPTIONS]);
    char *options = names_join(&block->options, " ");
    keys[KEY_OPTIONS] = options;
    enum tool tool = block->tool;
    size_t runs = count_runs(scan, keys, &tool);
    if (tool != block->tool) {
        keys[KEY_OPTIONS] = options = with_option(options, "tool=", tool_names[block->tool]);
        runs = count_runs(scan, keys, &tool);
    }
    if (runs > 0) {
        struct label number;
        snprintf(number.text, sizeof number.text, "%zu", runs + 1);
        keys[KEY_OPTIONS] = options = with_option(options, OPTION_RUN, number.text);
    }
    size_t count = scan->result->curve_count;
    *APPEND(scan->curve_tools, count) = block->tool;
    struct curve *curve = result_add_curve(scan->result, keys);
    free(options);
    return curve;
}

/* How many messages move in time_us, as a sweep counts them; NAN if the ranks are unknown. */
static double messages_of(const struct curve *curve)
{
    if (strcmp(curve->keys[KEY_PATTERN], "group") == 0)
        return 1;
    double pairs = floor(strtod(curve->keys[KEY_RANKS], NULL) / 2);
    if (pairs < 1)
        pairs = NAN;
    return pairs * (strcmp(curve->keys[KEY_PATTERN], "bidir") == 0 ? 2 : 1);
}

/* The time in which `amount` passes at this rate. */
static struct printed time_at(struct printed rate, double amount)
{
    double time = rate.value > 0 && amount > 0 ? amount / rate.value : NAN;
    return (struct printed){time, time * rate.error / rate.value};
}

static struct printed plain_time(const struct block_row *row, double messages)
{
    return isfinite(row->readings[ROLE_TIME].value)
               ? row->readings[ROLE_TIME]
               : time_at(row->readings[ROLE_MESSAGES], messages * 1e6);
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

static void add_points(struct curve *curve, const struct block *block)
{
    double messages = messages_of(curve);
    double in_group = messages / block->groups;
    double counted = block->rate_of_one ? 1 : in_group;
    bool use_rates = rates_agree(block, in_group, counted);
    for (size_t i = 0; i < block->row_count; i++) {
        const struct block_row *row = &block->rows[i];
        /* Both are rounded, and at small sizes the rate can be the more exact. */
        struct printed time = plain_time(row, in_group);
        struct printed other = time_at(row->readings[ROLE_RATE], counted * (double)row->bytes);
        if (use_rates && isfinite(other.value) && !(time.error <= other.error))
            time = other;
        double time_us = time.value > 0 ? time.value : NAN;
        struct point *point = curve_add_point(curve, row->bytes);
        point->values[VALUE_TIME_US] = time_us;
        point->values[VALUE_P99_US] = row->readings[ROLE_TAIL].value;
        point->values[VALUE_MB_PER_S] = messages * (double)row->bytes / time_us;
        point->values[VALUE_MSG_PER_S] = messages * 1e6 / time_us;
        point->values[VALUE_REPEATS] = floor(row->readings[ROLE_REPEATS].value);
        point->status = row->status;
        point->rounding = time.value > 0 ? time.error / time.value : 0;
    }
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
    add_points(add_curve(scan, keys), block);
    return true;
}
