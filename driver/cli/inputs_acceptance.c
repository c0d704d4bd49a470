/* An acceptance in a few figures, so that a row of them can be drawn against the date. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "cli/inputs.h"
#include "folder/folder.h"
#include "folder/readings.h"
#include "results/result_table.h"
#include "results/statistics.h"

enum statistic {
    MEDIAN_PAIR,
    WORST_HOST,
    WORST_PAIR,
    STATISTICS
};

struct digest {
    struct readings readings;
    /* Each is that of its worst pass; 0 if it was not measured. */
    double times_us[RAIL_SLOTS][READING_SIZES_MAX][STATISTICS];
    bool corrupt;
};

static int compare_rows(const void *first, const void *second)
{
    const struct reading *a = first;
    const struct reading *b = second;
    return a->size != b->size ? a->size - b->size
           : a->src != b->src ? a->src - b->src
                              : a->dst - b->dst;
}

/* Leaves a row for each size and direction, with its best time: a retest that is fast shows that
 * other traffic had slowed the pair. */
static size_t keep_best(struct digest *digest)
{
    struct reading *rows = digest->readings.rows;
    size_t kept = 0;
    qsort(rows, digest->readings.count, sizeof *rows, compare_rows);
    for (size_t i = 0; i < digest->readings.count; i++) {
        digest->corrupt |= rows[i].corrupt;
        if (rows[i].corrupt || rows[i].phase == PHASE_UPLINK)
            continue;
        if (kept > 0 && compare_rows(&rows[kept - 1], &rows[i]) == 0)
            rows[kept - 1].time_us = fminf(rows[kept - 1].time_us, rows[i].time_us);
        else
            rows[kept++] = rows[i];
    }
    return kept;
}

/* The longest of the senders' median times. The rows are sorted, and of one size. */
static double slowest_sender(const struct reading *rows, size_t count, double *times)
{
    double slowest = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && rows[end].src == rows[first].src; end++)
            times[end] = rows[end].time_us;
        slowest = fmax(slowest, median_of(times + first, end - first));
    }
    return slowest;
}

static void digest_size(struct reading *rows, size_t count, double worst[STATISTICS])
{
    double *times = allocate(count, sizeof *times);
    double sender = slowest_sender(rows, count, times);
    for (size_t i = 0; i < count; i++)
        rows[i] = (struct reading){rows[i].time_us, .src = rows[i].dst, .dst = rows[i].src};
    qsort(rows, count, sizeof *rows, compare_rows);
    double receiver = slowest_sender(rows, count, times);
    worst[WORST_HOST] = fmax(worst[WORST_HOST], fmax(sender, receiver));
    worst[MEDIAN_PAIR] = fmax(worst[MEDIAN_PAIR], median_of(times, count));
    worst[WORST_PAIR] = fmax(worst[WORST_PAIR], times[count - 1]);
    free(times);
}

static bool digest_pass(void *context, struct problem *problem)
{
    (void)problem;
    struct digest *digest = context;
    struct reading *rows = digest->readings.rows;
    size_t count = rows ? keep_best(digest) : 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && rows[end].size == rows[first].size)
            end++;
        digest_size(rows + first, end - first,
                    digest->times_us[digest->readings.rail][rows[first].size]);
    }
    return true;
}

static int compare_points(const void *first, const void *second)
{
    uint64_t a = ((const struct point *)first)->bytes;
    uint64_t b = ((const struct point *)second)->bytes;
    return (a > b) - (a < b);
}

static void add_curve(struct result *result, const struct digest *digest, const struct run *run,
                      int rail, enum statistic statistic)
{
    static const char *const names[STATISTICS] = {"median-pair", "worst-host", "worst-pair"};
    const struct readings *readings = &digest->readings;
    struct names settings = {0};
    if (readings->railed && rail == RAIL_ALL)
        names_add(&settings, "rail=" ALL_RAILS);
    else if (readings->railed)
        sentence_add(&settings, "rail=%d", rail);
    if (notes_get(&run->setup, NOTE_MEMORY))
        sentence_add(&settings, OPTION_MEMORY "%s", run_memory(run));
    char *options = names_join(&settings, " ");
    names_free(&settings);
    const char *keys[KEY_COUNT] = {"accept", names[statistic], options};
    struct curve *curve = NULL;
    for (int size = 0; size < readings->size_count; size++) {
        uint64_t bytes = readings->sizes[size];
        double time_us = digest->times_us[rail][size][statistic];
        if (time_us == 0 || (bytes <= LATENCY_BYTES && run->shared_cores))
            continue;
        curve = curve ? curve : result_add_curve(result, keys);
        double *values = curve_add_point(curve, bytes)->values;
        values[VALUE_TIME_US] = time_us;
        values[VALUE_MB_PER_S] = bytes > LATENCY_BYTES ? (double)bytes / time_us : NAN;
    }
    if (curve)
        qsort(curve->points, curve->point_count, sizeof *curve->points, compare_points);
    free(options);
}

/* What the curves cannot show. */
static const char *shortfall_of(const struct digest *digest, const struct run *run,
                                const struct result *result)
{
    if (digest->corrupt)
        return "met corrupt data";
    if (result->curve_count == 0)
        return "has no times to draw";
    if (run->unreachable.count > 0 || run->absent.count > 0)
        return "lacks hosts that did not answer";
    return digest->readings.cut || (run->scope != SCOPE_TABLE && !run->finished) ? "did not finish"
                                                                                 : NULL;
}

bool acceptance_read_result(const char *folder, struct result *result, struct problem *problem)
{
    struct run run = {0};
    struct digest *digest = allocate(1, sizeof *digest);
    char *path = folder_file(folder, LINKS_FILE);
    bool read = folder_read_run(folder, &run, problem) &&
                readings_read(path, &digest->readings, digest_pass, digest, problem) &&
                digest_pass(digest, problem);
    for (int rail = 0; rail < RAIL_SLOTS; rail++)
        for (int statistic = 0; statistic < STATISTICS; statistic++)
            add_curve(result, digest, &run, rail, statistic);
    for (size_t i = 0; i < run.setup.count; i++)
        notes_set(&result->notes, run.setup.items[i].key, "%s", run.setup.items[i].value);
    const char *shortfall = shortfall_of(digest, &run, result);
    if (shortfall)
        notes_set(&result->notes, NOTE_SHORTFALL, "%s", shortfall);
    free(path);
    readings_free(&digest->readings);
    free(digest);
    run_free(&run);
    return read;
}
