/* The headings of the Intel MPI Benchmarks: a block for each benchmark and rank count. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "import/collectives.h"
#include "import/imb_command.h"
#include "import/scan.h"
#include "import/tools.h"
#include "results/patterns.h"

/* Versions as read_version gives them. */
#define FIRST_WITH_FIXED_ROOT 2017
#define FIRST_WITH_SIZE_PER_RANK 2019.1

static const struct benchmark {
    const char *name;
    const char *module, *variant, *pattern;
    const char *window; /* NULL for that of -window_size */
    double rate_counts, sends;
    enum {
        NO_SUM,
        SUM,
        SUM_OF_INT
    } sum;
} benchmarks[] = {
    {"PingPong", "mpi", "send", "pingpong", "", 1},
    {"PingPongSpecificSource", "mpi", "send", "pingpong", "", 1},
    {"PingPongAnySource", "mpi", "anysource", "pingpong", "", 1},
    {"PingPing", "mpi", "send", "bidir", "1", 1},
    {"PingPingSpecificSource", "mpi", "send", "bidir", "1", 1},
    {"PingPingAnySource", "mpi", "anysource", "bidir", "1", 1},
    {"Uniband", "mpi", "send", "stream"},
    {"Biband", "mpi", "send", "bidir"},
    {"Sendrecv", "ring", "sendrecv", "ring", "", 2, 1},
    {"Exchange", "ring", "exchange", "ring", "", 4, 2},
    /* IMB-RMA, and then IMB-EXT, as they are without aggregation. */
    {"Unidir_put", "rma", "put-flush", "oneway", "", 1},
    {"Unidir_get", "rma", "get-flush", "oneway", "", 1},
    {"Bidir_put", "rma", "put-flush", "bidir", "1", 1},
    {"Bidir_get", "rma", "get-flush", "bidir", "1", 1},
    {"Accumulate", "rma", "accumulate-flush", "oneway", "", 1, .sum = SUM},
    {"Get_accumulate", "rma", "get-accumulate-flush", "oneway", "", 1, .sum = SUM},
    {"Fetch_and_op", "rma", "fetch-and-op-flush", "oneway", "", 1, .sum = SUM},
    {"Compare_and_swap", "rma", "compare-and-swap-flush", "oneway", "", 1, .sum = SUM_OF_INT},
    {"Unidir_Put", "rma", "put-fence", "pingpong", "", 1},
    {"Unidir_Get", "rma", "get-fence", "pingpong", "", 1},
    {"Bidir_Put", "rma", "put-fence", "bidir", "1", 1},
    {"Bidir_Get", "rma", "get-fence", "bidir", "1", 1},
};

/* t_pure is that of the rank which was slowest with the computation. */
static const struct {
    const char *word;
    enum role role;
} headings[] = {
    {"#repetitions", ROLE_REPEATS}, {"t[usec]", ROLE_TIME},     {"t_max[usec]", ROLE_TIME},
    {"t_pure[usec]", ROLE_TIME},    {"t_avg[usec]", ROLE_MEAN}, {"overlap[%]", ROLE_OVERLAP},
    {"Mbytes/sec", ROLE_RATE},      {"Msg/sec", ROLE_MESSAGES},
};

static bool is_one_sided(const struct block *block)
{
    return strcmp(block->keys[KEY_MODULE].text, "rma") == 0;
}

/* From one rank's part to the whole vector. */
static bool settle_parts(struct scan *scan, struct problem *problem)
{
    struct block *block = &scan->block;
    double ranks = strtod(block->keys[KEY_RANKS].text, NULL) / block->groups;
    if (!(ranks >= 1 && ranks * (double)block->rows[block->row_count - 1].bytes < 1e18)) {
        problem_at_line(problem, scan->lines->name, block->line,
                        "the sizes of \"%s\" are for each rank, but it has no number of ranks",
                        block->title);
        return false;
    }
    for (size_t i = 0; i < block->row_count; i++)
        block->rows[i].bytes *= (uint64_t)ranks;
    block->size_counts = 1 / ranks;
    return true;
}

/* "Allreduce", "Iallreduce", "Iallreduce_pure" */
static void describe_collective(struct scan *scan, const char *name)
{
    struct block *block = &scan->block;
    bool nonblocking = *name == 'I';
    struct label plain;
    snprintf(plain.text, sizeof plain.text, "%s", name + nonblocking);
    char *pure = strstr(plain.text, "_pure");
    if (pure)
        *pure = '\0';
    const struct collective *collective = collective_named(plain.text);
    if (!collective)
        return;
    block_describe_collective(block, collective, nonblocking, scan->imb.datatypes);
    block->half = !nonblocking ? HALF_NONE : pure ? HALF_PURE : HALF_OVERLAP;
    block->first_curve = scan->imb.first_curve;
    if (collective->rooted && scan->imb.root_shifts)
        block->root = (struct label){"rotating"};
    if (collective->traffic == REDUCE_SCATTER && !scan->imb.version)
        block->unusable = "its sizes depend on IMB's version, which the log does not give";
    if (collective->traffic == REDUCE_SCATTER && scan->imb.version >= FIRST_WITH_SIZE_PER_RANK)
        block->settle = settle_parts;
}

static void describe(struct scan *scan, const char *name)
{
    struct block *block = &scan->block;
    block->unusable = NO_COUNTERPART;
    name += strstr(name, "Multi-") == name ? strlen("Multi-") : 0;
    for (int sums = 0; sums < 2; sums++)
        if (!*scan->imb.datatypes[sums].text)
            scan->imb.datatypes[sums] = sums ? (struct label){"float"} : (struct label){"byte"};
    if (*scan->imb.memory.text)
        block_add_option(block, "memory", scan->imb.memory.text);
    for (const struct benchmark *known = benchmarks; known < benchmarks + COUNT_OF(benchmarks);
         known++) {
        if (strcmp(name, known->name) != 0)
            continue;
        block_describe(block, known->module, known->variant, known->pattern, "reuse");
        /* The default window differs between versions. */
        block_set(block, KEY_WINDOW, known->window ? known->window : scan->imb.window.text);
        block->rate_counts = known->rate_counts;
        block->sends = known->sends;
        if (known->sum != NO_SUM)
            block->datatype = known->sum == SUM ? scan->imb.datatypes[1] : (struct label){"int"};
    }
    describe_collective(scan, name);
    if (is_one_sided(block))
        block_add_option(block, "rma-window", "create");
    /* Where a sweep has no such option, only an unusual datatype sets a curve apart. */
    bool moves = !block->collective || block->collective->traffic != BARRIER;
    if (moves && !*block->datatype.text && strcasecmp(scan->imb.datatypes[0].text, "byte") != 0)
        block->datatype = scan->imb.datatypes[0];
    imb_add_settings(scan);
}

/* All repetitions are then completed together. */
static void aggregate(struct block *block)
{
    if (!pattern_named(block->keys[KEY_PATTERN].text)->duplex)
        block_set(block, KEY_PATTERN, "stream");
    block_set(block, KEY_WINDOW, "");
    block_add_option(block, "mode", "aggregate");
}

/* The first heading has lost its `#`, and a barrier has no sizes. */
static bool heads_columns(const struct words *words)
{
    return (strcmp(words->items[0], "bytes") == 0 || strcmp(words->items[0], "repetitions") == 0 ||
            imb_is_group_heading(words)) &&
           words->count < BLOCK_LIMIT_COLUMNS;
}

static void read_columns(struct block *block, const struct words *words)
{
    block->row_per_group = strcmp(words->items[0], "Group") == 0;
    block->sizeless = !strstr(words->items[block->row_per_group], "bytes");
    int shift = block->sizeless - block->row_per_group;
    block->column_count = words->count + shift;
    block->columns[ROLE_REPEATS] = block->sizeless;
    for (int column = 1; column < block->column_count; column++) {
        const char *name = words->items[column - shift];
        for (size_t i = 0; i < COUNT_OF(headings); i++)
            if (strcmp(name, headings[i].word) == 0)
                block->columns[headings[i].role] = column;
        if (strcmp(name, "defects") == 0)
            block->unusable = "it comes from a build that checks results, so it holds no timings";
    }
    /* One group's mean is not that of all ranks. */
    if (block->row_per_group)
        block->columns[ROLE_MEAN] = 0;
    /* In IMB-EXT's Accumulate, all ranks add to one. */
    if (is_one_sided(block) && !block->columns[ROLE_RATE])
        block->unusable = NO_COUNTERPART;
    if (!block->columns[ROLE_TIME] && !block->columns[ROLE_MESSAGES] && !block->unusable)
        block->unusable = "it has no times";
}

/* "MPI Benchmarks 2019 Update 6, MPI-1 part", "MPI Benchmark Suite V3.2.4" */
static double read_version(const char *title)
{
    const char *update = strstr(title, "Update ");
    double version = strtod(title + strcspn(title, DIGITS ","), NULL);
    return update ? version + strtod(update + strlen("Update "), NULL) / 10 : version;
}

/* The lines above the first block. */
static void read_preamble(struct scan *scan, const char *text, const struct words *words)
{
    struct notes *notes = &scan->result->notes;
    const char *value = strstr(text, ": ");
    if (value && strcmp(words->items[0], "MPI_Datatype") == 0) {
        bool sums = strstr(text, "reductions") != NULL;
        scan->imb.datatypes[sums] = datatype_named(value + strspn(value, ": "), sums);
    }
    if (strstr(text, "Calling sequence") == text)
        scan->imb.command_follows = true;
    else if (strstr(text, "message length") || strstr(text, "Message lengths") ||
             strstr(text, "MPI_Datatype"))
        scan->imb.command_follows = false;
    else if (scan->imb.command_follows)
        imb_read_command(scan, text);
    else if (value && strcmp(words->items[0], "Date") == 0)
        notes_set(notes, "date", "%s", value + 2);
    else if (value && strcmp(words->items[0], "Release") == 0)
        notes_set(notes, "kernel", "%s", value + 2);
}

/* The lines between a block's title and its row of headings. */
static void read_setting(struct block *block, const struct words *words)
{
    const char *const *items = words->items;
    if (words->count == 2 && strcmp(items[1], "AGGREGATE") == 0 && is_one_sided(block))
        aggregate(block);
    if (words->count == 3 && strcmp(items[0], "#processes") == 0 && is_whole_number(items[2]))
        block_set(block, KEY_RANKS, items[2]);
    /* "( 4 groups of 2 processes each running simultaneous )" */
    if (words->count > 5 && strcmp(items[2], "groups") == 0 && is_whole_number(items[1])) {
        block->groups = strtod(items[1], NULL);
        snprintf(block->keys[KEY_RANKS].text, sizeof(struct label), "%lu",
                 strtoul(items[1], NULL, 10) * strtoul(items[4], NULL, 10));
        /* Several collectives or rings at once are not one of all ranks. */
        if (pattern_named(block->keys[KEY_PATTERN].text)->all_ranks)
            block_add_option(block, "groups", items[1]);
    }
}

bool imb_is_group_heading(const struct words *words)
{
    return words->count > 1 && strcmp(words->items[0], "Group") == 0 &&
           (strcmp(words->items[1], "#bytes") == 0 || strcmp(words->items[1], "#repetitions") == 0);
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
        scan->imb.version = suite ? read_version(suite) : 0;
        scan->imb.root_shifts = scan->imb.version > 0 && scan->imb.version < FIRST_WITH_FIXED_ROOT;
        if (strstr(text, "part (GPU)"))
            scan->imb.memory = (struct label){"device"};
        scan->recognized |= scan->imb.running;
        bool ended = block_begin(scan, TOOL_NONE, "", problem);
        scan->imb.first_curve = scan->result->curve_count;
        return ended;
    }
    if (words->count == 2 && strcmp(first, "Benchmarking") == 0) {
        if (!block_begin(scan, TOOL_IMB, words->items[1], problem))
            return false;
        describe(scan, words->items[1]);
        if (!notes_get(notes, NOTE_SOURCE))
            notes_set(notes, NOTE_SOURCE, "Intel MPI Benchmarks");
    } else if (block->tool == TOOL_IMB && !block->column_count) {
        if (heads_columns(words))
            read_columns(block, words);
        else
            read_setting(block, words);
    } else if (block->tool == TOOL_NONE && scan->imb.running) {
        read_preamble(scan, text, words);
    }
    return true;
}

void imb_cut_short(struct scan *scan)
{
    notes_set(&scan->result->notes, NOTE_SHORTFALL, "is incomplete: IMB's last line is missing");
}
