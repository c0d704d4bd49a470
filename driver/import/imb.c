/* The headings of the Intel MPI Benchmarks: a block for each benchmark and rank count. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "import/scan.h"
#include "import/tools.h"

static const struct benchmark {
    const char *name;
    const char *module, *variant, *pattern;
    const char *window;
    bool rate_of_one;
} benchmarks[] = {
    {"PingPong", "mpi", "send", "pingpong", "", true},
    {"PingPongSpecificSource", "mpi", "send", "pingpong", "", true},
    {"PingPongAnySource", "mpi", "anysource", "pingpong", "", true},
    {"PingPing", "mpi", "send", "bidir", "1", true},
    {"PingPingSpecificSource", "mpi", "send", "bidir", "1", true},
    {"PingPingAnySource", "mpi", "anysource", "bidir", "1", true},
    {"Uniband", "mpi", "send", "stream"},
    {"Biband", "mpi", "send", "bidir"},
    {"Bcast", "bcast", "native", "group", ""},
};

static const struct {
    const char *word;
    enum role role;
} headings[] = {
    {"#repetitions", ROLE_REPEATS}, {"t[usec]", ROLE_TIME},     {"t_max[usec]", ROLE_TIME},
    {"Mbytes/sec", ROLE_RATE},      {"Msg/sec", ROLE_MESSAGES},
};

static void describe(struct scan *scan, const char *name)
{
    struct block *block = &scan->block;
    block->unusable = NO_COUNTERPART;
    name += strstr(name, "Multi-") == name ? strlen("Multi-") : 0;
    if (*scan->imb.memory.text)
        block_add_option(block, "memory", scan->imb.memory.text);
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++) {
        const struct benchmark *known = &benchmarks[i];
        if (strcmp(name, known->name) == 0) {
            block_describe(block, known->module, known->variant, known->pattern,
                           scan->imb.cold ? "cold" : "reuse");
            /* The default window differs between versions. */
            block_set(block, KEY_WINDOW, known->window ? known->window : scan->imb.window.text);
            block->rate_of_one = known->rate_of_one;
            block->unusable = NULL;
        }
    }
}

static void read_columns(struct block *block, const struct words *words)
{
    block->row_per_group = strcmp(words->items[0], "Group") == 0;
    const char *const *names = words->items + block->row_per_group;
    block->column_count = words->count - block->row_per_group;
    for (int column = 1; column < block->column_count; column++) {
        for (size_t i = 0; i < COUNT_OF(headings); i++)
            if (strcmp(names[column], headings[i].word) == 0)
                block->columns[headings[i].role] = column;
        if (strcmp(names[column], "defects") == 0)
            block->unusable = "it comes from a build that checks results, so it holds no timings";
    }
    if (!block->columns[ROLE_TIME] && !block->columns[ROLE_MESSAGES] && !block->unusable)
        block->unusable = "it has no times";
}

/* The GPU build's buffers are on the device unless its command says otherwise. Its "host" is memory
 * that the GPU's driver has pinned, and its "cpu" is ordinary memory. */
static void read_memory(struct label *memory, const char *text)
{
    const char *type = strstr(text, "-mem_alloc_type");
    if (strstr(text, "part (GPU)") || strstr(text, "IMB-MPI1-GPU"))
        *memory = (struct label){"device"};
    if (type)
        sscanf(type, "-mem_alloc_type%*[ =]%20s", memory->text);
    if (strcmp(memory->text, "host") == 0)
        *memory = (struct label){"pinned"};
    if (strcmp(memory->text, "cpu") == 0)
        *memory = (struct label){""};
}

static void read_command(struct scan *scan, const char *text)
{
    read_memory(&scan->imb.memory, text);
    const char *window = strstr(text, "-window_size ");
    if (window)
        snprintf(scan->imb.window.text, sizeof scan->imb.window.text, "%lu",
                 strtoul(window + strlen("-window_size "), NULL, 10));
    scan->imb.cold |= strstr(text, "-off_cache") != NULL;
    const char *before = notes_get(&scan->result->notes, "command");
    /* A long command is wrapped. */
    if (!before || strlen(before) < 1000)
        notes_set(&scan->result->notes, "command", "%s%s%s", before ? before : "",
                  before ? " " : "", text);
}

/* The lines above the first block. */
static void read_preamble(struct scan *scan, const char *text, const struct words *words)
{
    struct notes *notes = &scan->result->notes;
    const char *value = strstr(text, ": ");
    if (strstr(text, "Calling sequence") == text)
        scan->imb.command_follows = true;
    else if (strstr(text, "message length") || strstr(text, "Message lengths") ||
             strstr(text, "MPI_Datatype"))
        scan->imb.command_follows = false;
    else if (scan->imb.command_follows)
        read_command(scan, text);
    else if (value && strcmp(words->items[0], "Date") == 0)
        notes_set(notes, "date", "%s", value + 2);
    else if (value && strcmp(words->items[0], "Release") == 0)
        notes_set(notes, "kernel", "%s", value + 2);
}

static void read_ranks(struct block *block, const struct words *words)
{
    const char *const *items = words->items;
    if (words->count == 3 && strcmp(items[0], "#processes") == 0 && is_whole_number(items[2]))
        block_set(block, KEY_RANKS, items[2]);
    /* "( 4 groups of 2 processes each running simultaneous )" */
    if (words->count > 5 && strcmp(items[2], "groups") == 0 && is_whole_number(items[1])) {
        block->groups = strtod(items[1], NULL);
        snprintf(block->keys[KEY_RANKS].text, sizeof(struct label), "%lu",
                 strtoul(items[1], NULL, 10) * strtoul(items[4], NULL, 10));
        /* Several broadcasts at once are not one broadcast to all. */
        if (strcmp(block->keys[KEY_PATTERN].text, "group") == 0)
            block_add_option(block, "groups", items[1]);
    }
}

bool imb_is_group_heading(const struct words *words)
{
    return words->count > 1 && strcmp(words->items[0], "Group") == 0 &&
           strcmp(words->items[1], "#bytes") == 0;
}

bool imb_heading(struct scan *scan, const char *text, const struct words *words,
                 struct problem *problem)
{
    struct block *block = &scan->block;
    struct notes *notes = &scan->result->notes;
    const char *first = words->items[0];
    const char *suite = strncmp(first, "Intel", 5) == 0 ? strstr(text, "MPI Benchmark") : NULL;
    if (suite || strstr(text, "All processes entering") == text) {
        if (suite && scan->imb.running)
            imb_cut_short(scan);
        if (suite)
            notes_set(notes, NOTE_SOURCE, "Intel %.*s", (int)strcspn(suite, ","), suite);
        memset(&scan->imb, 0, sizeof scan->imb);
        scan->imb.running = suite != NULL;
        read_memory(&scan->imb.memory, text);
        scan->recognized |= scan->imb.running;
        return block_begin(scan, TOOL_NONE, "", problem);
    }
    if (words->count == 2 && strcmp(first, "Benchmarking") == 0) {
        if (!block_begin(scan, TOOL_IMB, words->items[1], problem))
            return false;
        describe(scan, words->items[1]);
        if (!notes_get(notes, NOTE_SOURCE))
            notes_set(notes, NOTE_SOURCE, "Intel MPI Benchmarks");
    } else if (block->tool == TOOL_IMB && !block->column_count) {
        if ((strcmp(first, "bytes") == 0 || imb_is_group_heading(words)) &&
            words->count <= BLOCK_LIMIT_COLUMNS)
            read_columns(block, words);
        else
            read_ranks(block, words);
    } else if (block->tool == TOOL_NONE && scan->imb.running) {
        read_preamble(scan, text, words);
    }
    return true;
}

void imb_cut_short(struct scan *scan)
{
    notes_set(&scan->result->notes, NOTE_SHORTFALL, "is incomplete: IMB's last line is missing");
}
