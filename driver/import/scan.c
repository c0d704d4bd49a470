#include "import/scan.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "import/curve.h"

bool block_begin(struct scan *scan, enum tool tool, const char *title, struct problem *problem)
{
    struct block *block = &scan->block;
    if (block->unusable || (block->tool != TOOL_NONE && block->row_count == 0))
        scan_remark(scan, "passed over \"%s\" at line %zu: %s", block->title, block->line,
                    block->unusable ? block->unusable : "it has no table of sizes");
    else if (block->tool != TOOL_NONE && !block_to_curve(scan, problem))
        return false;
    block_free(block);
    *block =
        (struct block){.tool = tool, .line = scan->lines->number, .to_us = 1, .to_mb_per_s = 1};
    snprintf(block->title, sizeof block->title, "%s", title);
    scan->recognized |= tool != TOOL_NONE;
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
        double factor = role == ROLE_TIME   ? block->to_us
                        : role == ROLE_RATE ? block->to_mb_per_s
                                            : 1;
        if (role == ROLE_VALIDATION)
            row->status = strcasecmp(word, "Pass") == 0 ? POINT_OK : POINT_CORRUPT;
        else if (!printed_of(word, factor, &row->readings[role]))
            return LINES_REFUSE(lines, problem, "\"%.60s\" is %s", word,
                                *word == '-' ? "negative" : "not a number");
    }
    return true;
}

bool block_take_row(struct scan *scan, const struct words *words, struct problem *problem)
{
    struct block *block = &scan->block;
    const struct lines *lines = scan->lines;
    if (!block->column_count || block->unusable || !words->count ||
        !is_whole_number(words->items[0]))
        return true;
    bool failed = words->count > 1 && is_failure(words->items[1]);
    bool stump = words->count == 1 && !lines->terminated && block->last_line + 1 == lines->number;
    if (!failed && !stump && !looks_like_row(words))
        return true;

    struct block_row row = {strtoull(words->items[0], NULL, 10),
                            failed ? POINT_INCOMPLETE : POINT_OK};
    for (int role = 0; role < ROLE_COUNT; role++)
        row.readings[role] = (struct printed){NAN, NAN};
    if (failed)
        notes_set(&scan->result->notes, NOTE_SHORTFALL, "is incomplete: %s gave up at %s (%.*s)",
                  block->title, format_bytes(row.bytes).text, (int)strcspn(words->items[1], ".;"),
                  words->items[1]);
    else if (!read_cells(scan, words, &row, problem))
        return false;
    *APPEND(block->rows, block->row_count) = row;
    block->last_line = lines->number;
    return true;
}
