#include "import/curve.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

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

/* A log may hold a benchmark several times. */
static size_t count_runs(const struct result *result, const char *const keys[KEY_COUNT])
{
    size_t runs = 1;
    size_t length = strlen(keys[KEY_OPTIONS]);
    for (size_t i = 0; i < result->curve_count; i++) {
        char *const *other = result->curves[i].keys;
        bool same = strncmp(other[KEY_OPTIONS], keys[KEY_OPTIONS], length) == 0;
        const char *rest = same ? other[KEY_OPTIONS] + length : "";
        same = same && (!*rest || strncmp(rest + (*rest == ' '), "run=", 4) == 0);
        for (int key = 0; key < KEY_COUNT && same; key++)
            same = key == KEY_OPTIONS || strcmp(other[key], keys[key]) == 0;
        runs += same;
    }
    return runs;
}

static struct curve *add_curve(struct scan *scan, const char *keys[KEY_COUNT])
{
    struct block *block = &scan->block;
    if (*keys[KEY_OPTIONS])
        names_add(&block->options, keys[KEY_OPTIONS]);
    char *options = names_join(&block->options, " ");
    keys[KEY_OPTIONS] = options;
    size_t run = count_runs(scan->result, keys);
    char *numbered = text_format("%s%srun=%zu", options, *options ? " " : "", run);
    if (run > 1) {
        keys[KEY_OPTIONS] = numbered;
        scan_remark(scan,
                    "\"%s\" at line %zu repeats an earlier table, so it has the option run=%zu",
                    block->title, block->line, run);
    }
    struct curve *curve = result_add_curve(scan->result, keys);
    free(numbered);
    free(options);
    return curve;
}

/* How many messages move in time_us, as a sweep counts them; NAN if the ranks are unknown. */
static double messages_of(const struct curve *curve, const struct block *block)
{
    if (strcmp(curve->keys[KEY_PATTERN], "group") == 0)
        return 1;
    double pairs = floor(strtod(curve->keys[KEY_RANKS], NULL) / 2);
    if (pairs < 1)
        pairs = block->tool == TOOL_NETPIPE_FILE ? 1 : NAN;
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
        if (isfinite(time.value) &&
            !roundings_agree(time, row->readings[ROLE_RATE], counted * (double)row->bytes))
            return false;
    }
    return true;
}

static void add_points(struct curve *curve, const struct block *block)
{
    double messages = messages_of(curve, block);
    double counted = block->rate_of_one ? 1 : messages;
    bool use_rates = rates_agree(block, messages, counted);
    for (size_t i = 0; i < block->row_count; i++) {
        const struct block_row *row = &block->rows[i];
        /* Both are rounded, and at small sizes the rate can be the more exact. */
        struct printed time = plain_time(row, messages);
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
