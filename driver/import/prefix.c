#include "import/prefix.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "import/block.h"

/* No title or row is longer, and the search is slow on long lines. */
#define LIMIT_SEARCHED_BYTES 1000

#define GAP "[ \t]+"
#define DECIMAL(places) GAP "[0-9]+\\.[0-9]{" places "}"

/* The titles of OSU, IMB, perftest and nccl-tests, and the rows of NetPIPE, which has no title. */
static const char known_starts[] =
    "# *OSU .* Test"
    "|# *Intel.* MPI Benchmark"
    "|# *Benchmarking [^ ]+$"
    "|(RDMA_|Send |Send_imm |Atomic ).*(BW|Latency) (Multicast )?Test$"
    "|# +(Collective test starting|nThread [0-9]+ nGpus|size +count +type)"
    "|[0-9]+ bytes" GAP "[0-9]+ times -->"
    "|[0-9]+" DECIMAL("6") DECIMAL("8,") "$"
                                         "|[0-9]+(" DECIMAL("3") "){3}" DECIMAL("2") "$";

void prefix_begin(struct prefix *prefix)
{
    *prefix = (struct prefix){0};
    if (regcomp(&prefix->known_starts, known_starts, REG_EXTENDED) != 0)
        abort();
}

void prefix_free(struct prefix *prefix)
{
    regfree(&prefix->known_starts);
}

/* "0: ", "[0] " and "[1,0]<stdout>:" need no learning. */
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

/* Past the next closer or word; NULL if there is none. */
static char *after_part(const struct prefix *prefix, char *text)
{
    text += strspn(text, SPACES);
    if (!prefix->closer)
        return *text ? text + strcspn(text, SPACES) : NULL;
    char *closer = strchr(text, prefix->closer);
    return closer ? closer + 1 : NULL;
}

static size_t numeric_length(const char *text)
{
    return strspn(text, DIGITS "." SPACES);
}

static void learn(struct prefix *prefix, char *line, size_t length)
{
    while (length > 0 && strchr(SPACES, line[length - 1]))
        length--;
    prefix->closer = '\0';
    if (length > 0 && ispunct((unsigned char)line[length - 1]))
        prefix->closer = line[length - 1];
    prefix->numeric = numeric_length(line) >= length;
    prefix->count = 0;
    for (char *at = line; at && at < line + length; at = after_part(prefix, at))
        prefix->count++;
}

char *prefix_skip(struct prefix *prefix, char *line)
{
    line = after_rank_tags(line);
    regmatch_t match;
    if (strlen(line) <= LIMIT_SEARCHED_BYTES &&
        regexec(&prefix->known_starts, line, 1, &match, 0) == 0) {
        learn(prefix, line, (size_t)match.rm_so);
        return line + match.rm_so;
    }
    /* A bare heading or row has lost its prefix. */
    if (*line == '#' || (*line && !line[numeric_length(line)] && !prefix->numeric))
        return line;
    char *text = line;
    for (size_t i = 0; i < prefix->count && text; i++)
        text = after_part(prefix, text);
    return text ? text + strspn(text, SPACES) : line;
}
