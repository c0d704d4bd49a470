/* Going through a log line by line, and showing each line to the tools' readers. */
#include "import/foreign.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "import/scan.h"
#include "import/tools.h"

#define SPACES " \t"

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
    while (lines_next(lines, problem) && scan_line(&scan, problem))
        continue;
    bool read =
        !problem->status && block_begin(&scan, TOOL_NONE, "", problem) && conclude(&scan, problem);
    block_free(&scan.block);
    if (!read)
        result_free(result);
    return read;
}
