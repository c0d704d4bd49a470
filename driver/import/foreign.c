/* Going through a log line by line, and collecting the rows of its tables. */
#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "import/block.h"
#include "import/result_read.h"

#define DIGITS "0123456789"
#define SPACES " \t"
#define LIMIT_REMARKS 64

void scan_remark(struct scan *scan, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct names *remarks = &scan->options->remarks;
    if (remarks->count <= LIMIT_REMARKS)
        names_add(remarks, remarks->count < LIMIT_REMARKS ? text : "and more of the like");
}

void block_set(struct block *block, enum curve_key key, const char *text)
{
    snprintf(block->keys[key].text, sizeof block->keys[key].text, "%s", text);
}

void block_describe(struct block *block, const char *module, const char *variant,
                    const char *pattern, const char *buffers)
{
    block_set(block, KEY_MODULE, module);
    block_set(block, KEY_VARIANT, variant);
    block_set(block, KEY_PATTERN, pattern);
    block_set(block, KEY_BUFFERS, buffers);
}

static void block_free(struct block *block)
{
    free(block->rows);
    names_free(&block->options);
    *block = (struct block){0};
}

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

bool is_whole_number(const char *word)
{
    return *word && !word[strspn(word, DIGITS)] && strlen(word) <= 15;
}

static size_t decimals_of(const char *word)
{
    const char *point = strchr(word, '.');
    return point ? strlen(point + 1) : 0;
}

bool printed_of(const char *word, double factor, struct printed *reading)
{
    char *end;
    reading->value = strtod(word, &end) * factor;
    reading->error = 0.5 * pow(10, -(double)decimals_of(word)) * factor;
    return isdigit((unsigned char)*word) && !*end && !word[strspn(word, DIGITS ".")] &&
           strlen(word) < 40;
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

/* Launchers can put the rank before each line: "0: ", "[0] " or "[1,0]<stdout>:". */
static char *after_rank_tags(char *text)
{
    for (;;) {
        text += strspn(text, SPACES);
        char *end = text + (*text == '[');
        size_t digits = strspn(end, *text == '[' ? DIGITS "," : DIGITS);
        end += digits;
        if (digits > 0 && *text == '[' && *end == ']')
            text = end + (strncmp(end, "]<stdout>:", 10) == 0 ? 10 : 1);
        else if (digits > 0 && *end == ':' && (end[1] == ' ' || !end[1]))
            text = end + 1;
        else
            return text;
    }
}

/* Logs bring a terminal's colour codes, and text pasted from the web brings no-break spaces. */
static char *plain_text(char *text)
{
    char *end = text;
    for (const char *at = text; *at; at++) {
        size_t code = at[0] == '\033' && at[1] == '[' ? 2 + strspn(at + 2, DIGITS ";") : 0;
        bool no_break = at[0] == '\xC2' && at[1] == '\xA0';
        if (code && at[code])
            at += code;
        else
            *end++ = no_break ? ' ' : *at;
        at += no_break;
    }
    *end = '\0';
    return text;
}

static struct words cut_words(char *text)
{
    struct words words = {0};
    char *rest;
    for (char *word = strtok_r(text, SPACES, &rest); word; word = strtok_r(NULL, SPACES, &rest))
        if (words.count++ < BLOCK_LIMIT_COLUMNS)
            words.items[words.count - 1] = word;
    return words;
}

static bool scan_line(struct scan *scan, struct problem *problem)
{
    char *text = after_rank_tags(plain_text(scan->lines->text));
    for (char *end = text + strlen(text); end > text && strchr(SPACES, end[-1]);)
        *--end = '\0';
    bool heading = *text == '#';
    text += heading ? 1 + strspn(text + 1, SPACES) : 0;
    char *copy = text_copy(text);
    struct words words = cut_words(copy);
    bool read;
    if (heading) {
        /* sweep --format netpipe marks an unfinished run so. */
        if (words.count == 2 && strcmp(words.items[0], "status:") == 0)
            notes_set(&scan->result->notes, "status", "%s", words.items[1]);
        read = words.count == 0 || (osu_heading(scan, text, &words, problem) &&
                                    imb_heading(scan, text, &words, problem));
    } else if (words.count == 0) {
        read = true;
    } else {
        read = netpipe_line(scan, text, &words, problem);
        if (read && (scan->block.tool == TOOL_OSU || scan->block.tool == TOOL_IMB))
            read = block_take_row(scan, &words, problem);
    }
    free(copy);
    return read;
}

static bool conclude(struct scan *scan, struct problem *problem)
{
    if (scan->imb.running)
        imb_cut_short(scan);
    if (scan->result->curve_count > 0 || !scan->recognized)
        return scan->recognized;
    char *why = names_join(&scan->options->remarks, "; ");
    problem_set(problem, STATUS_USAGE, "%s: nothing to read: %s", scan->lines->name,
                *why ? why : "it has no table of sizes");
    free(why);
    names_free(&scan->options->remarks);
    return false;
}

bool foreign_read(struct lines *lines, struct foreign_options *options, struct result *result,
                  struct problem *problem)
{
    struct scan scan = {lines, options, result};
    while (lines_next(lines, problem) && scan_line(&scan, problem))
        continue;
    bool read =
        !problem->status && block_begin(&scan, TOOL_NONE, "", problem) && conclude(&scan, problem);
    block_free(&scan.block);
    if (!read)
        result_free(result);
    return read;
}
