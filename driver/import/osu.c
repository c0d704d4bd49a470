/* The headings of the OSU micro-benchmarks, whose words and order vary by version. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "import/collectives.h"
#include "import/scan.h"
#include "import/tools.h"

#define NONBLOCKING "Non-blocking "

/* By the title's words between "OSU MPI" and "Test", in lower case. */
static const struct benchmark {
    const char *name;
    const char *module, *variant, *pattern, *ranks;
    const char *datatype; /* of an atomic, in versions that do not print it */
} benchmarks[] = {
    {"latency", "mpi", "send", "pingpong", "2"},
    {"bandwidth", "mpi", "send", "stream", "2"},
    {"bi-directional bandwidth", "mpi", "send", "bidir", "2"},
    {"multiple bandwidth / message rate", "mpi", "send", "stream", ""},
    {"multi latency", "mpi", "send", "pingpong", ""},
    {"put latency", "rma", "put", "", "2"},
    {"get latency", "rma", "get", "", "2"},
    {"put bandwidth", "rma", "put", "stream", "2"},
    {"get bandwidth", "rma", "get", "stream", "2"},
    {"put bi-directional bandwidth", "rma", "put", "bidir", "2"},
    {"accumulate latency", "rma", "accumulate", "", "2", "char"},
    {"get_accumulate latency", "rma", "get-accumulate", "", "2", "char"},
    {"fetch_and_op latency", "rma", "fetch-and-op", "", "2", "long"},
    {"compare_and_swap latency", "rma", "compare-and-swap", "", "2", "long"},
};

/* Where the target takes part, a latency is half a round trip. */
static const struct {
    const char *call, *name, *latency_pattern;
} synchronizations[] = {
    {"MPI_Win_fence", "fence", "pingpong"},
    {"MPI_Win_post/start/complete/wait", "pscw", "pingpong"},
    {"MPI_Win_flush", "flush", "oneway"},
    {"MPI_Win_flush_local", "flush-local", "oneway"},
    {"MPI_Win_lock/unlock", "lock", "oneway"},
    {"MPI_Win_lock_all/unlock_all", "lock-all", "oneway"},
};

/* By a part of the column's heading; the first that fits. */
static const struct {
    const char *part;
    enum role role;
} headings[] = {
    {"P99 Tail Lat", ROLE_TAIL},  {"Tail", ROLE_NONE},           {"Min", ROLE_NONE},
    {"Max", ROLE_TIME},           {"Latency", ROLE_MEAN},        {"Comm.", ROLE_MEAN},
    {"Overlap", ROLE_OVERLAP},    {"Overall", ROLE_NONE},        {"Compute", ROLE_NONE},
    {"Coll. Init", ROLE_NONE},    {"MPI_Test", ROLE_NONE},       {"MPI_Wait", ROLE_NONE},
    {"MB/s", ROLE_RATE},          {"Messages/s", ROLE_MESSAGES}, {"Validation", ROLE_VALIDATION},
    {"Iterations", ROLE_REPEATS},
};

/* The text up to the first of `ends`. */
static struct label up_to(const char *text, const char *ends)
{
    struct label part;
    snprintf(part.text, sizeof part.text, "%.*s", (int)strcspn(text, ends), text);
    return part;
}

/* "Allreduce Latency", "Non-blocking All-to-Allv Personalized Exchange Latency" */
static void describe_collective(struct block *block, const char *name)
{
    /* Of versions that do not print them. */
    static const struct label datatypes[] = {{"byte"}, {"float"}};
    bool nonblocking = strncasecmp(name, NONBLOCKING, strlen(NONBLOCKING)) == 0;
    name += nonblocking ? strlen(NONBLOCKING) : 0;
    const struct collective *collective = collective_named(up_to(name, " ").text);
    const char *rest = name + strcspn(name, " ");
    if (collective &&
        (strcmp(rest, " Latency") == 0 || strcmp(rest, " Personalized Exchange Latency") == 0))
        block_describe_collective(block, collective, nonblocking, datatypes);
}

/* "OSU MPI-CUDA Latency Test v5.6.3", "OSU MPI_Put Bandwidth Test v7.4" */
static void describe(struct block *block)
{
    char name[sizeof block->title] = "";
    const char *from = strstr(block->title, "MPI");
    const char *to = strstr(block->title, " Test");
    block->unusable = NO_COUNTERPART;
    if (!from || !to || to < from + 4)
        return;
    memcpy(name, from + 3, (size_t)(to - from - 3));
    char *accelerator = name + strcspn(name, " -");
    if (*accelerator == '-') {
        size_t length = strcspn(accelerator, " ");
        block_add_option(block, "accelerator", up_to(accelerator + 1, " ").text);
        memmove(accelerator, accelerator + length, strlen(accelerator + length) + 1);
    }
    for (size_t i = 0; i < COUNT_OF(benchmarks) && *name; i++) {
        const struct benchmark *known = &benchmarks[i];
        if (strcasecmp(name + 1, known->name) == 0) {
            block_describe(block, known->module, known->variant, known->pattern, "reuse");
            block_set(block, KEY_RANKS, known->ranks);
            snprintf(block->datatype.text, sizeof block->datatype.text, "%s",
                     known->datatype ? known->datatype : "");
        }
    }
    if (*name)
        describe_collective(block, name + 1);
}

static void synchronize(struct block *block, const char *call)
{
    for (size_t i = 0; i < COUNT_OF(synchronizations); i++) {
        if (strcmp(call, synchronizations[i].call) != 0)
            continue;
        char *variant =
            text_format("%s-%s", block->keys[KEY_VARIANT].text, synchronizations[i].name);
        block_set(block, KEY_VARIANT, variant);
        free(variant);
        if (!*block->keys[KEY_PATTERN].text)
            block_set(block, KEY_PATTERN, synchronizations[i].latency_pattern);
    }
}

/* A column's heading can be several words; it ends with its unit, or with one of these. */
static bool ends_heading(const char *word)
{
    static const char *const ends[] = {"Size", "MB/s", "Messages/s", "Iterations", "Validation"};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (strcmp(word, ends[i]) == 0)
            return true;
    return word[strlen(word) - 1] == ')';
}

static void add_column(struct block *block, const char *heading)
{
    block->sizeless |= block->column_count == 0 && strcmp(heading, "Size") != 0;
    block->column_count += block->column_count == 0 && block->sizeless;
    int column = block->column_count++;
    size_t i = 0;
    while (i < COUNT_OF(headings) && !strstr(heading, headings[i].part))
        i++;
    if (column > 0 && (i == COUNT_OF(headings) || column >= BLOCK_LIMIT_COLUMNS))
        block->unusable = "it has a column that has no counterpart here";
    else if (column > 0)
        block->columns[headings[i].role] = column;
}

static void read_columns(struct block *block, const char *text)
{
    struct names words = names_split(text, " \t");
    struct names heading = {0};
    for (size_t i = 0; i < words.count; i++) {
        if (*words.items[i])
            names_add(&heading, words.items[i]);
        if (*words.items[i] && (ends_heading(words.items[i]) || i + 1 == words.count)) {
            char *joined = names_join(&heading, " ");
            add_column(block, joined);
            free(joined);
            names_free(&heading);
        }
    }
    names_free(&heading);
    names_free(&words);
    int *columns = block->columns;
    /* A test of two ranks has only one time, whatever its heading. */
    if (*block->keys[KEY_RANKS].text && !columns[ROLE_TIME]) {
        columns[ROLE_TIME] = columns[ROLE_MEAN];
        columns[ROLE_MEAN] = 0;
    }
    if (!columns[ROLE_TIME] && !columns[ROLE_MEAN] && !columns[ROLE_RATE] && !block->unusable)
        block->unusable = "it has neither times nor rates";
}

/* With several datatypes, one title has a table for each. */
static bool next_table(struct scan *scan, struct problem *problem)
{
    struct block *block = &scan->block;
    if (!block_again(scan, problem))
        return false;
    block->column_count = 0;
    block->sizeless = false;
    memset(block->columns, 0, sizeof block->columns);
    block_drop_option(block, "datatype");
    return true;
}

/* Where a sweep has no such option, only an unusual datatype sets a curve apart. */
static void read_datatype(struct block *block, const char *name)
{
    if (*block->datatype.text)
        block->datatype = datatype_named(name, !block->collective || block->collective->sums);
    else if (strncmp(name, "MPI_CHAR", 8) != 0 &&
             !(block->collective && block->collective->traffic == BARRIER))
        block_add_option(block, "datatype", up_to(name, ".").text);
}

/* From "(D)" and the like. */
static const char *memory_name(const char *letters)
{
    static const char *const names[][2] = {
        {"(H)", "host"},          {"(D)", "device"},          {"(M)", "managed"},
        {"(MH)", "managed-host"}, {"(MD)", "managed-device"},
    };
    for (size_t i = 0; letters && i < COUNT_OF(names); i++)
        if (strstr(letters, names[i][0]) == letters)
            return names[i][1];
    return NULL;
}

/* "Send Buffer on HOST (H) and Receive Buffer on DEVICE (D)" */
static void read_memory(struct block *block, const char *text)
{
    const char *from = memory_name(strchr(text, '('));
    const char *to = memory_name(strrchr(text, '('));
    if (!from || !to) {
        block->unusable = "its buffers are in an unknown kind of memory";
    } else if (strcmp(from, to) != 0) {
        char *both = text_format("%s-to-%s", from, to);
        block_add_option(block, "memory", both);
        free(both);
    } else if (strcmp(from, "host") != 0) {
        block_add_option(block, "memory", from);
    } else {
        block_drop_option(block, "accelerator");
    }
}

/* "[ pairs: 4 ] [ window size: 64 ]" */
static void read_pairs(struct block *block, const struct words *words)
{
    if (is_whole_number(words->items[2]))
        snprintf(block->keys[KEY_RANKS].text, sizeof(struct label), "%llu",
                 2 * strtoull(words->items[2], NULL, 10));
    if (is_whole_number(words->items[7]))
        block_set(block, KEY_WINDOW, words->items[7]);
    else
        block->unusable = "it varies the window";
}

bool osu_heading(struct scan *scan, const char *text, const struct words *words,
                 struct problem *problem)
{
    struct block *block = &scan->block;
    const char *first = words->items[0];
    const char *last = words->count <= BLOCK_LIMIT_COLUMNS ? words->items[words->count - 1] : "";
    if (strcmp(first, "OSU") == 0 && strstr(text, " Test")) {
        if (!block_begin(scan, TOOL_OSU, text, problem))
            return false;
        describe(block);
        notes_set(&scan->result->notes, NOTE_SOURCE, "OSU micro-benchmarks%s%.20s",
                  *last == 'v' ? " " : "", *last == 'v' ? last + 1 : "");
        return true;
    }
    if (block->tool != TOOL_OSU || block->unusable)
        return true;
    bool datatype = strcmp(first, "Datatype:") == 0;
    bool columns = strcmp(first, "Size") == 0 || strcmp(first, "Overall(us)") == 0 ||
                   strstr(text, "Avg Latency") == text;
    if ((datatype || columns) && block->row_count > 0 && !next_table(scan, problem))
        return false;
    if (columns && !block->column_count)
        read_columns(block, text);
    else if (datatype)
        read_datatype(block, last);
    else if (strstr(text, "Window creation: MPI_Win_") == text && words->count == 3)
        block_add_option(block, "rma-window", last + strlen("MPI_Win_"));
    else if (strstr(text, "Send Buffer on ") == text || strstr(text, "Rank 0 Memory on ") == text)
        read_memory(block, text);
    else if (strcmp(first, "Synchronization:") == 0)
        synchronize(block, last);
    else if (words->count == 9 && strcmp(words->items[1], "pairs:") == 0)
        read_pairs(block, words);
    return true;
}
