#include "import/scan.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "import/curve.h"

#define LIMIT_NOTE_BYTES 400
/* Not the line itself, which can hold anything. */
#define UNKNOWN_TITLE "a table"

void block_pass_over(struct scan *scan, const char *why)
{
    const struct block *block = &scan->block;
    struct notes *notes = &scan->result->notes;
    scan_remark(scan, "passed over \"%s\" at line %zu: %s", block->title, block->line, why);
    const char *others = notes_get(notes, NOTE_PASSED_OVER);
    if (!others || strlen(others) < LIMIT_NOTE_BYTES)
        notes_set(notes, NOTE_PASSED_OVER, "%s%s%s (line %zu)", others ? others : "",
                  others ? ", " : "", block->title, block->line);
}

static bool block_end(struct scan *scan, struct problem *problem)
{
    const struct block *block = &scan->block;
    if (block->tool == TOOL_NONE || (block->tool == TOOL_UNKNOWN && block->row_count == 0))
        return true;
    bool empty = block->row_count == 0 && block->column_count > 0 && !block->unusable;
    if (empty ||
        (block->row_per_group && block->group_rows != block->groups * (double)block->row_count))
        notes_set(&scan->result->notes, NOTE_SHORTFALL,
                  "is incomplete: \"%s\" at line %zu lacks rows", block->title, block->line);
    if (block->tool == TOOL_UNKNOWN)
        block_pass_over(scan, "it is a table of an unknown tool");
    else if (block->unusable || block->row_count == 0)
        block_pass_over(scan, block->unusable ? block->unusable : "it has no table of sizes");
    else
        return (block->to_curves ? block->to_curves : block_to_curve)(scan, problem);
    return true;
}

bool block_begin(struct scan *scan, enum tool tool, const char *title, struct problem *problem)
{
    struct block *block = &scan->block;
    if (!block_end(scan, problem))
        return false;
    block_free(block);
    *block = (struct block){.tool = tool,
                            .line = scan->lines->number,
                            .to_us = 1,
                            .to_mb_per_s = 1,
                            .to_msg_per_s = 1,
                            .size_counts = 1,
                            .groups = 1};
    snprintf(block->title, sizeof block->title, "%s", title);
    scan->recognized |= tool != TOOL_NONE && tool != TOOL_UNKNOWN;
    return true;
}

bool block_again(struct scan *scan, struct problem *problem)
{
    struct block *block = &scan->block;
    if (!block_end(scan, problem))
        return false;
    free(block->rows);
    block->rows = NULL;
    block->row_count = 0;
    block->group_rows = 0;
    block->line = scan->lines->number;
    block->headed_again = false;
    return true;
}

static bool is_numeric(const char *word)
{
    word += *word == '-';
    return isdigit((unsigned char)*word) || strcasecmp(word, "nan") == 0 ||
           strcasecmp(word, "inf") == 0;
}

/* IMB prints one of these in place of a row's numbers. */
static bool is_failure(const char *word)
{
    return strstr(word, "time-out") || strstr(word, "out-of-mem") || strstr(word, "int-overflow");
}

bool looks_like_row(const struct words *words)
{
    if (words->count < 2 || !is_whole_number(words->items[0]) || !is_numeric(words->items[1]))
        return false;
    return words->count == 2 || strchr(words->items[1], '.') || is_numeric(words->items[2]);
}

static bool is_sizeless_row(const struct block *block, const struct words *cells)
{
    bool decimals = false;
    for (int i = 0; i < cells->count && i < BLOCK_LIMIT_COLUMNS; i++)
        decimals |= is_numeric(cells->items[i]) && strchr(cells->items[i], '.');
    return block->sizeless && block->group_rows < (block->row_per_group ? block->groups : 1) &&
           cells->count == block->column_count - 1 && is_numeric(cells->items[0]) && decimals;
}

/* The line without the number of its group, and with a size. */
static struct words cells_of(const struct block *block, const struct words *words)
{
    struct words cells = *words;
    if (block->row_per_group && cells.count > 1 && is_whole_number(cells.items[0])) {
        memmove(cells.items, cells.items + 1, sizeof cells.items - sizeof *cells.items);
        cells.count--;
    }
    if (is_sizeless_row(block, &cells)) {
        memmove(cells.items + 1, cells.items, sizeof cells.items - sizeof *cells.items);
        cells.items[0] = "0";
        cells.count++;
    }
    return cells;
}

static bool heads_sizes(const char *text, const struct words *words)
{
    return words->count > 1 && !strpbrk(text, ":=") &&
           (strcasecmp(words->items[0], "size") == 0 || strcasecmp(words->items[0], "bytes") == 0);
}

bool block_yield(struct scan *scan, const char *text, const struct words *words,
                 struct problem *problem)
{
    struct block *block = &scan->block;
    if (block->tool != TOOL_NONE && block->row_count == 0)
        return true;
    if (heads_sizes(text, words))
        return block_begin(scan, TOOL_UNKNOWN, UNKNOWN_TITLE, problem);
    struct words cells = cells_of(block, words);
    if (!looks_like_row(&cells)) {
        block->interrupted = true;
        return true;
    }
    if (block->tool == TOOL_NONE && strchr(cells.items[1], '.')) {
        bool follows = block->last_line > 0 && block->last_line + 1 == scan->lines->number;
        block->last_line = scan->lines->number;
        return !follows || block_begin(scan, TOOL_UNKNOWN, UNKNOWN_TITLE, problem);
    }
    if (!block->column_count || !block->interrupted || !scan->lines->terminated)
        return true;
    /* A warning can interrupt a table, which then goes on in its shape and order. */
    uint64_t least = block->rows[block->row_count - 1].bytes + !block->row_per_group;
    return (!block->headed_again && cells.count == block->column_count &&
            decimals_of(cells.items[cells.count - 1]) == block->last_decimals &&
            strtoull(cells.items[0], NULL, 10) >= least) ||
           block_begin(scan, TOOL_UNKNOWN, UNKNOWN_TITLE, problem);
}

/* OSU's one-sided tests have words of their own, and skip the check of some datatypes. */
static bool is_valid(const char *word)
{
    return strcasecmp(word, "Pass") == 0 || strcmp(word, "passed") == 0 ||
           strcmp(word, "skipped") == 0;
}

static bool read_cells(struct scan *scan, const struct words *words, struct block_row *row,
                       struct problem *problem)
{
    struct block *block = &scan->block;
    const struct lines *lines = scan->lines;
    if (words->count != block->column_count)
        return LINES_REFUSE(lines, problem, "the row has %d columns, but its table has %d%s",
                            words->count, block->column_count,
                            lines->terminated ? "" : ": the file is cut short");
    size_t decimals = decimals_of(words->items[words->count - 1]);
    if (!lines->terminated && decimals < block->last_decimals)
        return LINES_REFUSE(lines, problem, "the last number lacks digits: the file is cut short");
    block->last_decimals = decimals;
    for (int role = ROLE_TIME; role < ROLE_COUNT; role++) {
        if (!block->columns[role])
            continue;
        const char *word = words->items[block->columns[role]];
        double factor = role == ROLE_TIME       ? block->to_us
                        : role == ROLE_RATE     ? block->to_mb_per_s
                        : role == ROLE_MESSAGES ? block->to_msg_per_s
                                                : 1;
        if (role == ROLE_VALIDATION)
            row->status = is_valid(word) ? POINT_OK : POINT_CORRUPT;
        else if (role == ROLE_OVERLAP && strstr(word, "nan"))
            continue; /* a share of no time at all */
        else if (!printed_of(word, factor, &row->readings[role]))
            return LINES_REFUSE(lines, problem, "\"%.60s\" is %s", word,
                                *word == '-' ? "negative" : "not a number");
    }
    return true;
}

/* A sweep's time is the slowest pair's, so of the groups' rows the slowest is kept. */
static void add_row(struct block *block, const struct block_row *row)
{
    struct block_row *last = block->row_count ? &block->rows[block->row_count - 1] : NULL;
    block->group_rows++;
    if (!block->row_per_group || !last || last->bytes != row->bytes)
        *APPEND(block->rows, block->row_count) = *row;
    else if (row->status != POINT_OK ||
             row->readings[ROLE_TIME].value > last->readings[ROLE_TIME].value ||
             row->readings[ROLE_RATE].value < last->readings[ROLE_RATE].value ||
             row->readings[ROLE_MESSAGES].value < last->readings[ROLE_MESSAGES].value)
        *last = *row;
}

bool block_take_row(struct scan *scan, const struct words *line, struct problem *problem)
{
    struct block *block = &scan->block;
    const struct lines *lines = scan->lines;
    const struct words cells = cells_of(block, line);
    const struct words *words = &cells;
    if (block->tool == TOOL_UNKNOWN)
        block->row_count +=
            words->count > 1 && is_whole_number(words->items[0]) && is_numeric(words->items[1]);
    if (!block->column_count || block->unusable || !words->count ||
        !is_whole_number(words->items[0]))
        return true;
    bool failed = words->count > 1 && is_failure(words->items[1]);
    bool stump = words->count == 1 && !lines->terminated && block->last_line + 1 == lines->number;
    bool is_row = block->sizeless ? cells.count > line->count - block->row_per_group
                                  : stump || looks_like_row(words);
    if (!failed && !is_row)
        return true;

    struct block_row row = block_row_at(strtoull(words->items[0], NULL, 10));
    row.status = failed ? POINT_INCOMPLETE : POINT_OK;
    if (failed)
        notes_set(&scan->result->notes, NOTE_SHORTFALL, "is incomplete: %s gave up at %s (%.*s)",
                  block->title, format_bytes(row.bytes).text, (int)strcspn(words->items[1], ".;"),
                  words->items[1]);
    else if (!read_cells(scan, words, &row, problem))
        return false;
    /* With --run_infinitely, perftest measures one size again and again. */
    if (block->tool == TOOL_PERFTEST && block->row_count == 1 && block->rows->bytes == row.bytes &&
        !block_again(scan, problem))
        return false;
    add_row(block, &row);
    block->interrupted = false;
    block->last_line = lines->number;
    return true;
}
