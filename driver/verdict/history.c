/* Each host's own level, and how it has changed since a baseline. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/units.h"
#include "results/statistics.h"
#include "verdict/grid.h"

/* How far a host can stray from a change that all share and still be put down to it. */
#define SCATTER 1.05

/* A slow partner or a loaded fabric cannot spoil the best time. Latency depends on the way, so it
 * is taken within the leaf, unless the host has that to itself and has met everyone. 0 if unknown.
 */
static double level_us(const struct grid *grid, const int *leaf_of, int host, enum end end,
                       double *times_us)
{
    size_t count = 0;
    int mates = 0;
    int met = 0;
    double best_us = INFINITY;
    for (int partner = 0; partner < grid->hosts; partner++) {
        double time_us = end_cell(grid, host, end, partner)->time_us;
        bool mate = partner != host && leaf_of[partner] == leaf_of[host];
        mates += mate;
        met += time_us > 0;
        if (time_us == 0 || isinf(time_us) || grid->standings[partner].blamed[!end])
            continue;
        best_us = fmin(best_us, time_us);
        if (mate && grid->latency)
            times_us[count++] = time_us;
    }
    if (count > 0)
        return percentile_of(times_us, count, 0.5);
    bool whole = met == grid->hosts - 1 && grid->input->run->scope != SCOPE_HOST;
    return isfinite(best_us) && (!grid->latency || (mates == 0 && whole)) ? best_us : 0;
}

/* Only all pairs show what is typical between leaves. 0 if unknown. */
static double far_level_us(const struct grid *grid)
{
    enum scope scope = grid->input->run->scope;
    if (!grid->input->finished || scope == SCOPE_SCREEN || scope == SCOPE_HOST)
        return 0;
    for (int class = 1; class < CLASSES_MAX; class ++)
        if (isfinite(grid->standards[class].expected_us))
            return grid->standards[class].expected_us;
    return 0;
}

static void record_levels(struct grid *grid, double *times_us)
{
    struct baseline *levels = &grid->verdict->levels;
    struct problem impossible;
    int size;
    readings_size(&levels->names, grid->bytes, &size, &impossible);
    levels->far_us[size] = (float)far_level_us(grid);
    for (int host = 0; host < grid->hosts; host++) {
        struct level *level =
            baseline_add(levels, grid->input->readings->hosts.items[host], &impossible);
        level->leaf = grid->leaves->leaf_of[host];
        for (enum end end = SENDER; end <= RECEIVER; end++)
            level->time_us[size][end] =
                (float)level_us(grid, grid->leaves->leaf_of, host, end, times_us);
    }
}

struct change {
    double factor;
    double before_us;
    int host;
    enum end end;
};

static int compare_changes(const void *first, const void *second)
{
    double a = ((const struct change *)first)->factor;
    double b = ((const struct change *)second)->factor;
    return (a > b) - (a < b);
}

/* The smallest first. The baseline's leaves say who is near, so that like meets like. */
static size_t find_changes(const struct grid *grid, int size, struct change *changes,
                           double *times_us)
{
    const struct baseline *baseline = &grid->input->criteria->baseline;
    char *const *names = grid->input->readings->hosts.items;
    int *leaf_of = allocate(grid->hosts, sizeof *leaf_of);
    for (int host = 0; host < grid->hosts; host++) {
        const struct level *before = baseline_find(baseline, names[host]);
        leaf_of[host] = before ? before->leaf : HOSTS_MAX + host;
    }
    size_t count = 0;
    for (int host = 0; host < grid->hosts; host++) {
        const struct level *before = baseline_find(baseline, names[host]);
        for (enum end end = SENDER; before && end <= RECEIVER; end++) {
            double before_us = before->time_us[size][end];
            double now_us = level_us(grid, leaf_of, host, end, times_us);
            if (before_us > 0 && now_us > 0)
                changes[count++] = (struct change){now_us / before_us, before_us, host, end};
        }
    }
    qsort(changes, count, sizeof *changes, compare_changes);
    free(leaf_of);
    return count;
}

static void report_change(const struct grid *grid, const struct change *change, enum kind kind)
{
    struct finding finding =
        finding_of_time(grid->bytes, change->factor * change->before_us, change->before_us);
    finding.yardstick = YARDSTICK_BASELINE;
    /* Half a run may hold nothing but contended readings. */
    bool failed = change->factor > failure_factor(grid) && grid->input->finished;
    finding.severity = failed ? SEVERITY_FAIL : SEVERITY_WARN;
    finding.ways = kind == KIND_HOST ? 1U << change->end : 0;
    grid_report(grid, finding, kind, &change->host, kind == KIND_HOST);
}

static void report_changes(const struct grid *grid, const struct change *changes, size_t count)
{
    /* Two hosts cannot tell which of them has changed. */
    size_t common = grid->hosts > 2 ? (count - 1) / 2 : count - 1;
    double shared = changes[common].factor;
    double bound = warning_factor(grid);
    if (shared > bound) {
        bound = shared * (shared > failure_factor(grid) ? failure_factor(grid) : SCATTER);
        /* The fabric answers for every host that is not named. */
        while (shared <= failure_factor(grid) && common + 1 < count &&
               changes[common + 1].factor <= bound)
            common++;
        report_change(grid, &changes[common], KIND_FABRIC);
    }
    for (const struct change *change = changes; change < changes + count; change++)
        if (change->factor > bound)
            report_change(grid, change, KIND_HOST);
}

/* No host's own level shows a slower spine. Other leaves may lie further apart, so it takes as many
 * as there were. */
static void compare_far_level(const struct grid *grid, int size)
{
    const struct baseline *baseline = &grid->input->criteria->baseline;
    int leaf_count = 0;
    for (size_t host = 0; host < baseline->names.hosts.count; host++)
        leaf_count = MAX(leaf_count, baseline->hosts[host].leaf + 1);
    double before_us = baseline->far_us[size];
    double now_us = far_level_us(grid);
    if (leaf_count != grid->leaves->count || before_us <= 0 ||
        now_us <= before_us * failure_factor(grid))
        return;
    struct finding finding = finding_of_time(grid->bytes, now_us, before_us);
    finding.yardstick = YARDSTICK_BASELINE;
    finding.detail = text_copy("between leaves");
    grid_report(grid, finding, KIND_FABRIC, NULL, 0);
}

void compare_history(struct grid *grid)
{
    if (!grid->comparable)
        return;
    double *times_us = allocate(grid->hosts, sizeof *times_us);
    struct change *changes = allocate(2 * (size_t)grid->hosts, sizeof *changes);
    record_levels(grid, times_us);
    int size = readings_find_size(&grid->input->criteria->baseline.names, grid->bytes);
    size_t count = size < 0 ? 0 : find_changes(grid, size, changes, times_us);
    if (count > 0) {
        grid->verdict->yardsticks |= 1U << YARDSTICK_BASELINE;
        report_changes(grid, changes, count);
        /* A change in most hosts is the whole story. */
        if (changes[(count - 1) / 2].factor <= failure_factor(grid))
            compare_far_level(grid, size);
    } else if (grid->input->criteria->baseline.hosts) {
        sentence_add(&grid->verdict->remarks, "The baseline has nothing to compare with at %s.",
                     format_bytes(grid->bytes).text);
    }
    free(changes);
    free(times_us);
}
