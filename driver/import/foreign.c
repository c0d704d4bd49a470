/* Going through a log line by line, and showing each line to the tools' readers. */
#include "import/foreign.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "import/prefix.h"
#include "import/scan.h"
#include "import/tools.h"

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
    while (end > text && strchr(SPACES, end[-1]))
        end--;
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

static bool read_heading(struct scan *scan, const char *text, const struct words *words,
                         struct problem *problem)
{
    /* sweep --format netpipe marks an unfinished run so. */
    if (words->count == 2 && strcmp(words->items[0], "status:") == 0)
        notes_set(&scan->result->notes, "status", "%s", words->items[1]);
    /* NetPIPE's files have no headings, but people add comments. */
    scan->block.headed_again |= scan->block.row_count > 0 && scan->block.tool != TOOL_NETPIPE_FILE;
    return osu_heading(scan, text, words, problem) && imb_heading(scan, text, words, problem) &&
           perftest_line(scan, text, words, problem) && nccl_heading(scan, text, words, problem) &&
           block_yield(scan, text, words, problem);
}

static bool read_other(struct scan *scan, const char *text, const struct words *words,
                       struct problem *problem)
{
    if (!perftest_line(scan, text, words, problem) || !nccl_line(scan, text, problem) ||
        !block_yield(scan, text, words, problem) || !netpipe_line(scan, text, words, problem))
        return false;
    return scan->block.tool == TOOL_NETPIPE_FILE || scan->block.tool == TOOL_NETPIPE_LOG ||
           block_take_row(scan, words, problem);
}

/* IMB under -multi 1, and older versions of osu_ibarrier, print their headings without a `#`. */
static bool is_bare_heading(const struct words *words)
{
    return imb_is_group_heading(words) || strcmp(words->items[0], "Overall(us)") == 0;
}

static bool scan_line(struct scan *scan, struct prefix *prefix, struct problem *problem)
{
    char *text = prefix_skip(prefix, plain_text(scan->lines->text));
    bool heading = *text == '#';
    text += heading ? 1 + strspn(text + 1, SPACES) : 0;
    char *copy = text_copy(text);
    struct words words = cut_words(copy);
    bool read = words.count == 0 ||
                (heading || is_bare_heading(&words) ? read_heading(scan, text, &words, problem)
                                                    : read_other(scan, text, &words, problem));
    free(copy);
    return read;
}

static bool conclude(struct scan *scan, struct problem *problem)
{
    if (scan->imb.running)
        imb_cut_short(scan);
    if (scan->result->curve_count > 0 || !scan->recognized)
        return scan->recognized;
    char *why = names_join(scan->remarks, "; ");
    problem_set(problem, STATUS_USAGE, "%s: nothing to read: %s", scan->lines->name,
                *why ? why : "it has no table of sizes");
    free(why);
    names_free(scan->remarks);
    return false;
}

bool foreign_read(struct lines *lines, struct foreign_options *options, struct result *result,
                  struct problem *problem)
{
    struct scan scan = {lines, options->keys, &options->remarks, result};
    struct prefix prefix;
    prefix_begin(&prefix);
    while (lines_next(lines, problem) && scan_line(&scan, &prefix, problem))
        continue;
    prefix_free(&prefix);
    bool read =
        !problem->status && block_begin(&scan, TOOL_NONE, "", problem) && conclude(&scan, problem);
    nccl_end(&scan);
    block_free(&scan.block);
    free(scan.origins);
    if (!read)
        result_free(result);
    return read;
}
