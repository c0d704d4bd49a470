/* The output of nccl-tests and rccl-tests. A table holds a curve out of place and one in place, and
 * starts anew for each datatype, operation, root and cycle. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "import/collectives.h"
#include "import/curve.h"
#include "import/nccl_row.h"
#include "import/scan.h"
#include "import/tools.h"

#define TITLE "nccl-tests"
#define GB_IN_MB 1e3

/* Each rank sends to the next. The test prints a reduction that it does not use. */
static const struct collective sendrecv = {"sendrecv", REDUCE, .sums = true};

static const struct program {
    const char *name;
    bool unchecked_in_place;
} programs[] = {
    {"all_reduce"}, {"reduce"},  {"reduce_scatter"}, {"all_gather"},     {"alltoall", true},
    {"gather"},     {"scatter"}, {"broadcast"},      {"sendrecv", true},
};

struct nccl {
    /* Of the run: */
    struct label program; /* "all_reduce", where the log says so */
    bool running;         /* between its first and last lines */
    double ranks, groups; /* by the list of devices; 0 without one */
    size_t first_curve;
    bool in_place_only;
    struct nccl_layout layout;
    /* Of the table: */
    struct nccl_row open_row;
    struct nccl_row *rows;
    size_t row_count;
};

static const struct collective *collective_of(const struct program *program)
{
    const struct collective *collective = collective_named(program->name);
    return collective ? collective : &sendrecv;
}

static struct printed figure_of(const struct nccl_row *row, int place, enum figure figure)
{
    struct printed reading;
    nccl_printed(row->figures[place][figure].text, figure == FIGURE_TIME ? 1 : GB_IN_MB, &reading);
    return reading;
}

static bool is_checked(const struct nccl_row *row, int place)
{
    return strcmp(row->figures[place][FIGURE_WRONG].text, "N/A") != 0;
}

/* Whether the row can be this collective's on so many ranks, which may be NAN. */
static bool has_figures_of(const struct nccl_row *row, const struct collective *collective,
                           double ranks)
{
    struct traffic traffic = traffic_of(collective->traffic, ranks);
    bool in_parts = collective->traffic == REDUCE_SCATTER || traffic.blocks != 1;
    struct printed algbw = figure_of(row, 0, FIGURE_ALGBW);
    struct printed busbw = figure_of(row, 0, FIGURE_BUSBW);
    return (double)row->size == (double)row->count_bytes * (in_parts ? ranks : 1) &&
           !(fabs(busbw.value - algbw.value * traffic.bus_factor) > busbw.error + 2 * algbw.error);
}

/* Only recent versions name their collective. For the others the columns tell, as far as they can.
 */
static bool may_be(const struct nccl *nccl, const struct program *program, double ranks)
{
    const struct nccl_row *row = &nccl->rows[nccl->row_count - 1];
    const struct collective *collective = collective_of(program);
    if (!has_figures_of(row, collective, ranks))
        return false;
    if (*nccl->program.text)
        return strcmp(nccl->program.text, program->name) == 0;
    return collective->sums == (*row->kind.redop.text != '\0') &&
           collective->rooted == (*row->kind.root.text != '\0') &&
           (nccl->layout.places < PLACES || !is_checked(row, 0) ||
            is_checked(row, 1) != program->unchecked_in_place);
}

/* Collectives that cannot be told apart count their size and rates alike. */
static bool describe_on(struct block *block, const struct nccl *nccl, double ranks)
{
    struct names variants = {0};
    for (const struct program *program = programs; program < programs + COUNT_OF(programs);
         program++) {
        if (may_be(nccl, program, ranks)) {
            block->collective = collective_of(program);
            names_add(&variants, block->collective->variant);
        }
    }
    bool found = variants.count > 0;
    char *variant = names_join(&variants, "-or-");
    block_describe(block, "nccl", variant, "group", "reuse");
    free(variant);
    names_free(&variants);
    block->groups = fmax(nccl->groups, 1);
    if (isfinite(ranks))
        snprintf(block->keys[KEY_RANKS].text, sizeof(struct label), "%.0f", ranks * block->groups);
    else
        block_set(block, KEY_RANKS, "");
    return found;
}

/* A list of devices may be missing or shortened. Then a size that is in parts gives the ranks. */
static bool describe(struct block *block, const struct nccl *nccl)
{
    const struct nccl_row *row = &nccl->rows[nccl->row_count - 1];
    double parts = (double)row->size / (double)row->count_bytes;
    if (!(nccl->ranks > 0 && describe_on(block, nccl, nccl->ranks / nccl->groups)) &&
        !describe_on(block, nccl, parts > 1 ? parts : NAN))
        return false;
    struct label groups;
    snprintf(groups.text, sizeof groups.text, "%.0f", block->groups);
    names_free(&block->options);
    if (block->groups > 1)
        block_add_option(block, "groups", groups.text);
    if (*row->kind.redop.text && strcmp(row->kind.redop.text, "sum") != 0)
        block_add_option(block, "redop", row->kind.redop.text);
    block->datatype = row->kind.type;
    block->root = row->kind.root;
    block->rate_counts = block->collective->traffic == REDUCE_SCATTER ? 1 : parts;
    block->size_counts = block->rate_counts;
    return true;
}

static void fill_rows(struct block *block, const struct nccl *nccl, int place)
{
    for (size_t i = 0; i < block->row_count; i++) {
        const struct nccl_row *from = &nccl->rows[i];
        struct block_row *row = &block->rows[i];
        *row = block_row_at(block->rate_counts > 1 ? from->count_bytes : from->size);
        row->readings[ROLE_MEAN] = figure_of(from, place, FIGURE_TIME);
        row->readings[ROLE_RATE] = figure_of(from, place, FIGURE_ALGBW);
        row->readings[ROLE_BUS] = figure_of(from, place, FIGURE_BUSBW);
        if (nccl->layout.counts_wrong && strtod(from->figures[place][FIGURE_WRONG].text, NULL) > 0)
            row->status = POINT_CORRUPT;
    }
}

static bool to_curves(struct scan *scan, struct problem *problem)
{
    struct block *block = &scan->block;
    const struct nccl *nccl = scan->nccl;
    if (!describe(block, nccl)) {
        block_pass_over(scan, "its sizes and rates are those of no known collective");
        return true;
    }
    if (strstr(block->keys[KEY_VARIANT].text, "-or-") && !scan->keys[KEY_VARIANT])
        scan_remark(scan,
                    "the table at line %zu does not name its collective; taken as nccl:%s "
                    "(`pipesweep import` has --module)",
                    block->line, block->keys[KEY_VARIANT].text);
    for (int place = 0; place < nccl->layout.places; place++) {
        if (place > 0 || nccl->in_place_only)
            block_add_option(block, "in-place", "yes");
        fill_rows(block, nccl, place);
        if (!block_to_curve(scan, problem))
            return false;
    }
    return true;
}

static void lose_row(struct scan *scan)
{
    notes_set(&scan->result->notes, NOTE_SHORTFALL,
              "is incomplete: a row of " TITLE " is garbled or unfinished at line %zu",
              scan->lines->number);
    scan->nccl->open_row.open = false;
}

static bool take_row(struct scan *scan, const struct nccl_row *row, struct problem *problem)
{
    struct block *block = &scan->block;
    struct nccl *nccl = scan->nccl;
    /* Sizes too small to give each rank a part are all printed as 0. */
    if (row->size == 0 || row->count_bytes == 0)
        return true;
    const struct nccl_row *last = block->row_count ? &nccl->rows[block->row_count - 1] : NULL;
    bool another = last && (row->size <= last->size ||
                            strcmp(row->kind.type.text, last->kind.type.text) != 0 ||
                            strcmp(row->kind.redop.text, last->kind.redop.text) != 0 ||
                            strcmp(row->kind.root.text, last->kind.root.text) != 0);
    if (another && !block_again(scan, problem))
        return false;
    if (block->row_count == 0) {
        free(nccl->rows);
        nccl->rows = NULL;
        nccl->row_count = 0;
    }
    *APPEND(nccl->rows, nccl->row_count) = *row;
    *APPEND(block->rows, block->row_count) = block_row_at(row->size);
    return true;
}

bool nccl_line(struct scan *scan, const char *text, struct problem *problem)
{
    struct nccl *nccl = scan->nccl;
    if (scan->block.tool != TOOL_NCCL || scan->block.unusable)
        return true;
    enum nccl_progress progress = nccl_row_read(&nccl->open_row, &nccl->layout, text);
    if (progress == NCCL_LOST) {
        lose_row(scan);
        progress = nccl_row_read(&nccl->open_row, &nccl->layout, text);
    }
    return progress != NCCL_ROW || take_row(scan, &nccl->open_row, problem);
}

/* "size count type redop root time algbw busbw #wrong time algbw busbw #wrong" */
static bool begin_table(struct scan *scan, const char *text, struct problem *problem)
{
    struct nccl_layout *layout = &scan->nccl->layout;
    if (!block_begin(scan, TOOL_NCCL, TITLE, problem))
        return false;
    *layout = (struct nccl_layout){strstr(text, " root ") != NULL, strstr(text, "#wrong") != NULL};
    struct names words = names_split(text, SPACES);
    for (size_t i = 0; i < words.count; i++) {
        layout->places += strcmp(words.items[i], "time") == 0;
        layout->stride += layout->places == 1 && *words.items[i];
    }
    names_free(&words);
    scan->block.to_curves = to_curves;
    if (layout->places < 1 || layout->places > PLACES || layout->stride < FIGURES)
        scan->block.unusable = "it does not give the collective's time";
    notes_set(&scan->result->notes, NOTE_SOURCE, TITLE);
    return true;
}

/* Ends the run at hand, and forgets what it said. */
static bool end_run(struct scan *scan, struct problem *problem)
{
    if (scan->block.tool == TOOL_NCCL && !block_begin(scan, TOOL_NONE, "", problem))
        return false;
    nccl_end(scan);
    scan->nccl = allocate(1, sizeof *scan->nccl);
    scan->nccl->first_curve = scan->result->curve_count;
    return true;
}

/* Older versions do not say which row was wrong, so then none can be trusted. */
static void mark_corrupt(struct scan *scan, size_t first_curve)
{
    struct result *result = scan->result;
    bool located = false;
    for (int pass = 0; pass < 2 && !located; pass++) {
        for (size_t i = first_curve; i < result->curve_count; i++) {
            struct curve *curve = &result->curves[i];
            for (size_t j = 0; j < curve->point_count && scan->origins[i].tool == TOOL_NCCL; j++) {
                located |= curve->points[j].status == POINT_CORRUPT;
                curve->points[j].status = pass > 0 ? POINT_CORRUPT : curve->points[j].status;
            }
        }
    }
}

/* "Out of bounds values : 0 OK" */
static bool read_verdict(struct scan *scan, const char *text, struct problem *problem)
{
    size_t first_curve = scan->nccl->first_curve;
    scan->nccl->running = false;
    if (!end_run(scan, problem))
        return false;
    if (strstr(text, "FAILED"))
        mark_corrupt(scan, first_curve);
    return true;
}

/* "Rank 3 Group 0 Pid 4711 on node1 device 3 ..." */
static void read_device(struct nccl *nccl, const struct words *words)
{
    bool grouped = strcmp(words->items[2], "Group") == 0 && is_whole_number(words->items[3]);
    nccl->ranks = fmax(nccl->ranks, strtod(words->items[1], NULL) + 1);
    nccl->groups = fmax(nccl->groups, grouped ? strtod(words->items[3], NULL) + 1 : 1);
}

bool nccl_heading(struct scan *scan, const char *text, const struct words *words,
                  struct problem *problem)
{
    const char *first = words->items[0];
    bool named = strstr(text, "Collective test starting: ") == text && words->count == 4;
    bool settings = strcmp(first, "nThread") == 0 && strstr(text, " nGpus ");
    bool after_name = scan->nccl && *scan->nccl->program.text && !scan->nccl->layout.places;
    if ((!scan->nccl || named || (settings && !after_name)) && !end_run(scan, problem))
        return false;
    struct nccl *nccl = scan->nccl;
    nccl->running |= named || settings;
    if (named) {
        const char *end = strstr(words->items[3], "_perf");
        snprintf(nccl->program.text, sizeof nccl->program.text, "%.*s",
                 end ? (int)(end - words->items[3]) : 0, words->items[3]);
    } else if (strcmp(first, "Rank") == 0 && strstr(text, " device ") && words->count > 4 &&
               is_whole_number(words->items[1])) {
        read_device(nccl, words);
    } else if (strcmp(first, "size") == 0 && strstr(text, " algbw ") && strstr(text, " count ")) {
        return begin_table(scan, text, problem);
    } else if (strstr(text, "Out of bounds values") == text) {
        return read_verdict(scan, text, problem);
    }
    nccl->in_place_only |= strcmp(text, "in-place") == 0;
    return true;
}

void nccl_end(struct scan *scan)
{
    struct nccl *nccl = scan->nccl;
    if (!nccl)
        return;
    if (nccl->open_row.open)
        lose_row(scan);
    if (nccl->running)
        notes_set(&scan->result->notes, NOTE_SHORTFALL,
                  "is incomplete: a run of " TITLE " lacks its last lines");
    free(nccl->rows);
    free(nccl);
    scan->nccl = NULL;
}
