/* The headings of the OSU micro-benchmarks, whose words and order vary by version. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "import/scan.h"
#include "import/tools.h"

/* By the title's words between "OSU MPI" and "Test", in lower case. */
static const struct benchmark {
    const char *name;
    const char *module, *variant, *pattern, *ranks;
} benchmarks[] = {
    {"latency", "mpi", "send", "pingpong", "2"},
    {"bandwidth", "mpi", "send", "stream", "2"},
    {"bi-directional bandwidth", "mpi", "send", "bidir", "2"},
    {"multiple bandwidth / message rate", "mpi", "send", "stream", ""},
    {"multi latency", "mpi", "send", "pingpong", ""},
    {"broadcast latency", "bcast", "native", "group", ""},
    {"put latency", "rma", "put", "", "2"},
    {"get latency", "rma", "get", "", "2"},
    {"put bandwidth", "rma", "put", "stream", "2"},
    {"get bandwidth", "rma", "get", "stream", "2"},
    {"put bi-directional bandwidth", "rma", "put", "bidir", "2"},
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
    {"P99 Tail Lat", ROLE_TAIL},     {"Tail", ROLE_NONE},          {"Min", ROLE_NONE},
    {"Latency", ROLE_TIME},          {"MB/s", ROLE_RATE},          {"Messages/s", ROLE_MESSAGES},
    {"Validation", ROLE_VALIDATION}, {"Iterations", ROLE_REPEATS},
};

/* The text up to the first of `ends`. */
static struct label up_to(const char *text, const char *ends)
{
    struct label part;
    snprintf(part.text, sizeof part.text, "%.*s", (int)strcspn(text, ends), text);
    return part;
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
            block->unusable = NULL;
        }
    }
}

static void synchronize(struct block *block, const char *call)
{
    for (size_t i = 0; i < COUNT_OF(synchronizations); i++) {
        if (strcmp(call, synchronizations[i].call) != 0)
            continue;
        char *variant =
            text_format("%.3s-%s", block->keys[KEY_VARIANT].text, synchronizations[i].name);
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

static void add_column(struct block *block, const char *heading, bool *slowest)
{
    int column = block->column_count++;
    size_t i = 0;
    while (i < COUNT_OF(headings) && !strstr(heading, headings[i].part))
        i++;
    if (column > 0 && (i == COUNT_OF(headings) || column >= BLOCK_LIMIT_COLUMNS))
        block->unusable = "it has a column that has no counterpart here";
    else if (column > 0 && !(*slowest && headings[i].role == ROLE_TIME))
        block->columns[headings[i].role] = column;
    *slowest |= strstr(heading, "Max Latency") != NULL;
}

static void read_columns(struct block *block, const char *text)
{
    struct names words = names_split(text, " \t");
    struct names heading = {0};
    bool slowest = false;
    for (size_t i = 0; i < words.count; i++) {
        if (*words.items[i])
            names_add(&heading, words.items[i]);
        if (*words.items[i] && (ends_heading(words.items[i]) || i + 1 == words.count)) {
            char *joined = names_join(&heading, " ");
            add_column(block, joined, &slowest);
            free(joined);
            names_free(&heading);
        }
    }
    names_free(&heading);
    names_free(&words);
    /* A sweep's time is the slowest rank's, so a mean is another curve. */
    if (block->columns[ROLE_TIME] && !slowest && !*block->keys[KEY_RANKS].text)
        block_add_option(block, "time", "mean-of-ranks");
    if (!block->columns[ROLE_TIME] && !block->columns[ROLE_RATE] && !block->unusable)
        block->unusable = "it has neither times nor rates";
}

/* With several datatypes, one title has a table for each. */
static bool next_table(struct scan *scan, struct problem *problem)
{
    struct block *block = &scan->block;
    struct block before = *block;
    struct names options = {0};
    for (size_t i = 0; i < block->options.count; i++)
        names_add(&options, block->options.items[i]);
    bool begun = block_begin(scan, TOOL_OSU, before.title, problem);
    memcpy(block->keys, before.keys, sizeof block->keys);
    names_free(&block->options);
    block->options = options;
    block_drop_option(block, "datatype");
    return begun;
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
    bool columns = strcmp(first, "Size") == 0;
    if ((datatype || columns) && block->row_count > 0 && !next_table(scan, problem))
        return false;
    if (columns && !block->column_count)
        read_columns(block, text);
    else if (datatype && strncmp(last, "MPI_CHAR", 8) != 0)
        block_add_option(block, "datatype", up_to(last, ".").text);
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
