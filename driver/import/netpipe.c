/* NetPIPE's np.out, in the forms of versions 3.7 and 5, and what 3.7 prints while it runs. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "import/scan.h"
#include "import/tools.h"

/* 3.7 counts a megabit as 2^20 bits. */
#define MEBIBIT_IN_MB (BINARY_MB / 8)

static const struct form {
    const char *source;
    int column_count;
    int rate_column, time_column;
    double to_mb_per_s, to_us;
    double most_pairs;
} file_forms[] = {
    {"NetPIPE 3.7", 3, 1, 2, MEBIBIT_IN_MB, 1e6, 1},
    {"NetPIPE 5", 5, 1, 4, 125, 1, 1e6},
};

/* "8 bytes 100 times --> 98.46 Mbps in 0.62 usec" */
static const struct form log_form = {"NetPIPE 3.7", 10, 5, 8, MEBIBIT_IN_MB, 1, 1};

/* What the log says of the options, before its rows. */
static const struct {
    const char *words;
    enum curve_key key;
    const char *value;
} announcements[] = {
    {"both directions", KEY_PATTERN, "bidir"},
    {"one direction only", KEY_PATTERN, "stream"},
    {"without cache effects", KEY_BUFFERS, "cold"},
};

static bool begin(struct scan *scan, enum tool tool, const struct form *form,
                  struct problem *problem)
{
    if (!block_begin(scan, tool, form->source, problem))
        return false;
    struct block *block = &scan->block;
    block->column_count = form->column_count;
    block->columns[ROLE_RATE] = form->rate_column;
    block->columns[ROLE_TIME] = form->time_column;
    block->to_mb_per_s = form->to_mb_per_s;
    block->to_us = form->to_us;
    block_set(block, KEY_RANKS, "2");
    block->least_pairs = 1;
    block->most_pairs = form->most_pairs;
    notes_set(&scan->result->notes, NOTE_SOURCE, "%s", form->source);
    return true;
}

/* Without -I a ping-pong bounces one buffer, and a stream has no reply to bounce. */
static void set_pattern(struct block *block, const char *pattern)
{
    block_set(block, KEY_PATTERN, pattern);
    if (!*block->keys[KEY_BUFFERS].text)
        block_set(block, KEY_BUFFERS,
                  strcmp(pattern, "pingpong") == 0 ? "bounce"
                  : strcmp(pattern, "stream") == 0 ? "reuse"
                                                   : "");
}

static bool take_log_row(struct scan *scan, const struct words *words, struct problem *problem)
{
    struct block *block = &scan->block;
    bool again = block->tool == TOOL_NETPIPE_LOG && block->row_count > 0 &&
                 strtoull(words->items[0], NULL, 10) <= block->rows[0].bytes;
    if (block->tool != TOOL_NETPIPE_LOG || again) {
        if (!begin(scan, TOOL_NETPIPE_LOG, &log_form, problem))
            return false;
        const char *pattern = scan->netpipe_keys[KEY_PATTERN].text;
        block->columns[ROLE_REPEATS] = 2;
        block->keys[KEY_BUFFERS] = scan->netpipe_keys[KEY_BUFFERS];
        set_pattern(block, *pattern ? pattern : "pingpong");
        memset(scan->netpipe_keys, 0, sizeof scan->netpipe_keys);
    }
    /* Without the word "bytes" it is a row like any other. */
    struct words row = *words;
    row.items[1] = "0.0";
    return block_take_row(scan, &row, problem);
}

/* The rate is that of all pairs, so each row narrows down their number. False if none is left. */
static bool narrow_pairs(struct printed time, struct printed rate, double bytes, double *least,
                         double *most)
{
    struct moved moved = bytes_moved(time, rate);
    if (bytes == 0)
        return moved.least <= 0;
    *least = fmax(*least, ceil(moved.least / bytes));
    *most = fmin(*most, floor(moved.most / bytes));
    return *least <= *most;
}

/* A bare table has no heading, so it is known by its rate being its size over its time. A multiple
 * of that is too easily chance, unless the row also has version 5's decimals. */
static bool fits(const struct form *form, const struct words *words)
{
    const char *rate_text = words->items[form->rate_column];
    const char *time_text = words->items[form->time_column];
    struct printed rate;
    struct printed time;
    double least = 1;
    double most = decimals_of(rate_text) == 3 && decimals_of(time_text) == 2 ? form->most_pairs : 1;
    return strchr(time_text, '.') && printed_of(rate_text, form->to_mb_per_s, &rate) &&
           printed_of(time_text, form->to_us, &time) &&
           narrow_pairs(time, rate, strtod(words->items[0], NULL), &least, &most);
}

/* -2 doubles the sizes, so 1, 2, 3 show as 2, 4, 6, and the 3 bytes around a rung as 6. */
static bool has_doubled_ladder(const struct block *block)
{
    bool found = false;
    for (size_t i = 0; i < block->row_count; i++) {
        const struct block_row *row = &block->rows[i];
        if (row->bytes % 2)
            return false;
        uint64_t step = row->bytes == 6 ? 2 : 6;
        found |=
            i >= 2 && row->bytes == row[-1].bytes + step && row->bytes == row[-2].bytes + 2 * step;
    }
    return found;
}

static bool settle_file(struct scan *scan, struct problem *problem)
{
    struct block *block = &scan->block;
    struct label *ranks = &block->keys[KEY_RANKS];
    snprintf(ranks->text, sizeof ranks->text, "%.0f", 2 * block->least_pairs);
    if (block->least_pairs > 1 && block->least_pairs < block->most_pairs)
        *ranks = (struct label){""};
    const char *pattern = scan->keys[KEY_PATTERN];
    if (!pattern) {
        pattern = has_doubled_ladder(block) ? "bidir" : "pingpong";
        notes_set(&scan->result->notes, "assumed", "the pattern %s", pattern);
        scan_remark(scan,
                    "NetPIPE's file does not say how it ran; taken as %s (`pipesweep import` "
                    "has --pattern, --buffers and --module)",
                    strcmp(pattern, "bidir") == 0 ? "bidir, since its sizes are doubled as by -2"
                                                  : "pingpong");
    }
    set_pattern(block, pattern);
    for (size_t i = 0; i < block->row_count && strcmp(pattern, "bidir") == 0; i++) {
        if (block->rows[i].bytes % 2)
            return REFUSE(problem, "%s: NetPIPE's -2 doubles every size, but this file has %s",
                          scan->lines->name, format_bytes(block->rows[i].bytes).text);
        block->rows[i].bytes /= 2;
        block->size_counts = 2;
    }
    return true;
}

static bool find_file(struct scan *scan, const struct words *words, struct problem *problem)
{
    const struct block *block = &scan->block;
    if (block->unusable || !looks_like_row(words))
        return true;
    bool again = block->tool == TOOL_NETPIPE_FILE && block->row_count > 0 &&
                 strtoull(words->items[0], NULL, 10) == block->rows[0].bytes;
    if (block_row_width(block) == words->count && !again)
        return true;
    for (const struct form *form = file_forms; form < file_forms + COUNT_OF(file_forms); form++) {
        if (words->count != form->column_count)
            continue;
        if (!fits(form, words)) {
            scan->stray_line = scan->lines->number;
        } else if (scan->stray_line && scan->stray_line + 1 == scan->lines->number) {
            problem_at_line(problem, scan->lines->name, scan->stray_line,
                            "the rate and the time are not those of a row of %s", form->source);
            return false;
        } else {
            bool begun = begin(scan, TOOL_NETPIPE_FILE, form, problem);
            scan->block.settle = settle_file;
            return begun;
        }
    }
    return true;
}

static bool take_file_row(struct scan *scan, const struct words *words, struct problem *problem)
{
    struct block *block = &scan->block;
    size_t rows = block->row_count;
    if (!block_take_row(scan, words, problem))
        return false;
    const struct block_row *row = block->row_count > rows ? &block->rows[rows] : NULL;
    return !row ||
           narrow_pairs(row->readings[ROLE_TIME], row->readings[ROLE_RATE], (double)row->bytes,
                        &block->least_pairs, &block->most_pairs) ||
           LINES_REFUSE(scan->lines, problem, "the rate is not the size over the time, as in %s",
                        block->title);
}

bool netpipe_line(struct scan *scan, const char *text, const struct words *words,
                  struct problem *problem)
{
    if (words->count >= 5 && strcmp(words->items[1], "bytes") == 0 &&
        strcmp(words->items[4], "-->") == 0 && is_whole_number(words->items[0]) &&
        !strstr(text, "Integrity"))
        return take_log_row(scan, words, problem);
    for (size_t i = 0; i < COUNT_OF(announcements); i++)
        if (strstr(text, announcements[i].words))
            snprintf(scan->netpipe_keys[announcements[i].key].text, sizeof(struct label), "%s",
                     announcements[i].value);
    if (!find_file(scan, words, problem))
        return false;
    return scan->block.tool != TOOL_NETPIPE_FILE || take_file_row(scan, words, problem);
}
