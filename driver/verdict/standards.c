/* What each hop class is held to, and whether the fabric as a whole meets its absolute limits. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "results/statistics.h"
#include "verdict/grid.h"

/* Finite, so that corrupt data, which takes forever, is beyond it. */
#define NO_LIMIT_US 1e30
/* A longer way adds its latency to a message this many times at most: handshake, data and answer.
 */
#define CROSSINGS 4
#define UNKNOWN_HOP_US 0.5

/* The default tolerances, which also say which pairs look alike whatever the user has chosen. */
static double alike_factor(const struct grid *grid)
{
    return grid->latency ? 1 + default_tolerances.latency : 1 / (1 - default_tolerances.bandwidth);
}

static double undisturbed_factor(const struct grid *grid)
{
    return grid->latency ? 1 + default_tolerances.latency / 2
                         : 1 / (1 - default_tolerances.warning);
}

/* By class, then by unit: the best time of each end of each host within its leaf, and of each leaf
 * beyond it. A slow partner or a loaded fabric cannot spoil those. 0 where there is none. */
static double *find_bests(const struct grid *grid)
{
    size_t units = 2 * (size_t)grid->hosts;
    double *bests = allocate(CLASSES_MAX * units, sizeof *bests);
    for (int src = 0; src < grid->hosts; src++)
        for (int dst = 0; dst < grid->hosts; dst++) {
            double time_us = grid_cell(grid, src, dst)->time_us;
            int class = pair_class(grid->leaves, src, dst);
            int ends[] = {src, dst};
            for (int end = 0; time_us > 0 && end < 2; end++) {
                int unit = class == 0 ? ends[end] : grid->leaves->leaf_of[ends[end]];
                double *best = &bests[class * units + 2 * (size_t)unit + end];
                *best = *best > 0 ? fmin(*best, time_us) : time_us;
            }
        }
    return bests;
}

/* The times of a class's pairs up to a limit; -1 is any class. The caller frees them. */
static double *gather(const struct grid *grid, int class, bool quiet_only, double most_us,
                      size_t *count)
{
    double *times_us = NULL;
    *count = 0;
    for (int src = 0; src < grid->hosts; src++)
        for (int dst = 0; dst < grid->hosts; dst++) {
            const struct cell *cell = grid_cell(grid, src, dst);
            if (cell->time_us > 0 && cell->time_us <= most_us && (!quiet_only || is_quiet(cell)) &&
                (class < 0 || pair_class(grid->leaves, src, dst) == class))
                *APPEND(times_us, *count) = cell->time_us;
        }
    return times_us;
}

static bool is_loaded(const struct grid *grid)
{
    return grid->input->readings->scheduled && !grid->latency;
}

/* The median of the pairs that are like the typical best, so that even many slow ones do not move
 * it. Under load most pairs can be a little slow, and with --host most have the suspect in them,
 * so then only the bests count. */
static double typical_us(const struct grid *grid, int class, double *bests)
{
    size_t count = 0;
    for (size_t unit = 0; unit < 2 * (size_t)grid->hosts; unit++)
        if (bests[unit] > 0)
            bests[count++] = bests[unit];
    double best_us = percentile_of(bests, count, 0.5);
    if (!isfinite(best_us) || is_loaded(grid) || grid->input->run->scope == SCOPE_HOST)
        return best_us;
    double *times_us = gather(grid, class, false, best_us * alike_factor(grid), &count);
    double median_us = median_of(times_us, count);
    free(times_us);
    return median_us;
}

/* In a screen every reading of most hosts can be a contended one; the quiet ones show it. It takes
 * three, so that no single pair sets the standard. */
static double quiet_us(const struct grid *grid)
{
    size_t count;
    double *times_us = gather(grid, -1, true, NO_LIMIT_US, &count);
    sort_values(times_us, count);
    double time_us = count >= 3 ? times_us[2] : INFINITY;
    free(times_us);
    return time_us;
}

/* Whether three leaves are this far apart. Between two, a slow way may be one broken uplink. */
static bool is_shared_way(const struct leaves *leaves, int class)
{
    for (int first = 0; first < leaves->count; first++)
        for (int second = 0; second < first; second++)
            for (int third = 0;
                 leaves_class(leaves, first, second) == class && third < leaves->count; third++)
                if (leaves_class(leaves, first, third) >= class &&
                    leaves_class(leaves, second, third) >= class)
                    return true;
    return false;
}

static double detour_us(const struct grid *grid, int near_class, int class)
{
    int size = readings_latency_size(grid->input->readings);
    const double *latencies_us = size < 0 ? NULL : grid->verdict->typicals[size].time_us;
    if (!latencies_us || grid->input->run->shared_cores ||
        !isfinite(latencies_us[class] - latencies_us[near_class]))
        return CROSSINGS * UNKNOWN_HOP_US * (class - near_class);
    return CROSSINGS * (latencies_us[class] - latencies_us[near_class]);
}

/* The quiet readings that show a way to be this narrow, between hosts that are faster elsewhere. */
static size_t count_narrow_pairs(const struct grid *grid, int class, double narrow_us,
                                 double wide_us)
{
    bool(*fast)[2] = allocate(grid->hosts, sizeof *fast);
    size_t count = 0;
    for (int counting = 0; counting < 2; counting++)
        for (int src = 0; src < grid->hosts; src++)
            for (int dst = 0; dst < grid->hosts; dst++) {
                const struct cell *cell = grid_cell(grid, src, dst);
                if (cell->time_us > 0 && cell->time_us <= wide_us * warning_factor(grid))
                    fast[src][SENDER] = fast[dst][RECEIVER] = true;
                count += counting && is_quiet(cell) && fast[src][SENDER] && fast[dst][RECEIVER] &&
                         pair_class(grid->leaves, src, dst) == class &&
                         cell->time_us <= narrow_us * undisturbed_factor(grid) &&
                         cell->time_us >= narrow_us / undisturbed_factor(grid);
            }
    free(fast);
    return count;
}

/* A longer way should have the bandwidth of the shortest, unless every leaf finds it as narrow. */
static double far_bandwidth_us(const struct grid *grid, int near_class, int class)
{
    double own_us = grid->standards[class].expected_us;
    double most_us = grid->standards[near_class].expected_us + detour_us(grid, near_class, class);
    bool ranks = grid->input->run->per_rank;
    if (!(own_us > most_us * warning_factor(grid)) || isinf(own_us))
        return isnan(own_us) ? own_us : fmin(own_us, most_us);
    if (count_narrow_pairs(grid, class, own_us, most_us) < 3 ||
        !(ranks || is_shared_way(grid->leaves, class)))
        return most_us;
    if (!ranks) {
        struct finding finding = finding_of_time(grid->bytes, own_us, most_us);
        finding.severity = SEVERITY_WARN;
        finding.yardstick = YARDSTICK_PEERS;
        finding.detail = text_copy("between leaves, and for all of them alike");
        grid_report(grid, finding, KIND_FABRIC, NULL, 0);
    }
    return own_us;
}

/* The median is no yardstick if most hosts are at fault, but the few sound ones give it away. */
static void note_faster_hosts(const struct grid *grid, const double *bests)
{
    double expected_us = grid->standards[0].expected_us;
    size_t faster = 0;
    while (faster < 2 * (size_t)grid->hosts && bests[faster] > 0 &&
           bests[faster] * alike_factor(grid) < expected_us)
        faster++;
    if (faster < 4 || !isfinite(expected_us))
        return;
    struct finding finding = finding_of_time(grid->bytes, expected_us, bests[faster / 2]);
    finding.severity = SEVERITY_WARN;
    finding.yardstick = YARDSTICK_PEERS;
    finding.detail = text_copy("most hosts are this much slower than the fastest few");
    grid_report(grid, finding, KIND_FABRIC, NULL, 0);
}

static void set_expectations(struct grid *grid)
{
    struct standard *standards = grid->standards;
    double *bests = find_bests(grid);
    int near_class = 0;
    for (int class = CLASSES_MAX - 1; class >= 0; class --) {
        double time_us = typical_us(grid, class, bests + 2 * (size_t)grid->hosts * class);
        /* No way is slower than a longer one. */
        if (!isnan(time_us) && near_class > 0)
            time_us = fmin(time_us, standards[near_class].expected_us);
        standards[class].expected_us = time_us;
        near_class = isnan(time_us) ? near_class : class;
    }
    if (is_loaded(grid) && grid->input->run->scope == SCOPE_SCREEN &&
        quiet_us(grid) < standards[near_class].expected_us)
        standards[near_class].expected_us = quiet_us(grid);
    for (int class = near_class + 1; !grid->latency && class < CLASSES_MAX; class ++)
        standards[class].expected_us = far_bandwidth_us(grid, near_class, class);
    if (!grid->latency && !grid->input->run->per_rank)
        note_faster_hosts(grid, bests);
    free(bests);
}

struct bounds {
    double least_us;
    double most_us;
    enum yardstick yardstick; /* of most_us */
};

static struct bounds find_bounds(const struct grid *grid)
{
    const struct criteria *criteria = grid->input->criteria;
    struct bounds bounds = {.yardstick = YARDSTICK_LIMITS};
    limits_on_time(&criteria->limits, grid->bytes, &bounds.least_us, &bounds.most_us);
    if (bounds.least_us > 0 || isfinite(bounds.most_us))
        grid->verdict->yardsticks |= 1U << YARDSTICK_LIMITS;

    double line_mb_per_s = criteria->tolerances.line_rate_mb_per_s;
    if (line_mb_per_s > 0 && grid->size == readings_largest_size(grid->input->readings)) {
        grid->verdict->yardsticks |= 1U << YARDSTICK_LINE_RATE;
        double line_us = (double)grid->bytes / line_mb_per_s;
        if (line_us / criteria->tolerances.line_share < bounds.most_us) {
            bounds.most_us = line_us / criteria->tolerances.line_share;
            bounds.yardstick = YARDSTICK_LINE_RATE;
        }
        if (grid->standards[0].expected_us * alike_factor(grid) < line_us)
            sentence_add(&grid->verdict->remarks,
                         "Pairs are faster than the line rate: it is too low, or the traffic took "
                         "another network.");
    }
    /* A reading exactly at a limit meets it, however it was rounded. */
    bounds.least_us *= 1 - 1e-6;
    bounds.most_us *= 1 + 1e-6;
    return bounds;
}

/* Where even the typical pair misses a limit, the fabric is at fault and no host is. */
static bool blame_fabric(const struct grid *grid, int class, const struct bounds *bounds)
{
    double time_us = grid->standards[class].expected_us;
    bool fast = time_us < bounds->least_us;
    if (!fast && !(time_us > fmin(bounds->most_us, NO_LIMIT_US)))
        return false;
    struct finding finding =
        finding_of_time(grid->bytes, time_us, fast ? bounds->least_us : bounds->most_us);
    if (isfinite(time_us)) {
        finding.yardstick = fast ? YARDSTICK_LIMITS : bounds->yardstick;
        /* Half a run may hold nothing but contended readings. */
        finding.severity = grid->input->finished ? SEVERITY_FAIL : SEVERITY_WARN;
    }
    if (class > 0)
        finding.detail = text_copy("between leaves");
    grid_report(grid, finding, KIND_FABRIC, NULL, 0);
    return true;
}

/* Between leaves the expectation may rest on contended readings, or be a mere allowance for the
 * longer way. Only quiet readings can show that it misses a limit. */
static bool is_established(const struct grid *grid, int class, double most_us)
{
    double near_us = grid->standards[0].expected_us;
    double own_us = grid->standards[class].expected_us;
    return !is_loaded(grid) || !(near_us <= most_us && own_us > most_us) ||
           count_narrow_pairs(grid, class, own_us, near_us) >= 3;
}

/* The fabric's finding stands for every pair of its class; else the fastest pair is named. */
static void blame_fastest(const struct grid *grid, double least_us)
{
    int pair[] = {0, 0};
    double best_us = least_us;
    for (int src = 0; least_us > 0 && src < grid->hosts; src++)
        for (int dst = 0; dst < grid->hosts; dst++) {
            double time_us = grid_cell(grid, src, dst)->time_us;
            if (time_us > 0 && time_us < best_us &&
                grid_standard(grid, src, dst)->expected_us >= least_us) {
                best_us = time_us;
                pair[0] = src;
                pair[1] = dst;
            }
        }
    if (pair[0] == pair[1])
        return;
    struct finding finding = finding_of_time(grid->bytes, best_us, least_us);
    finding.yardstick = YARDSTICK_LIMITS;
    grid_report(grid, finding, KIND_LINK, pair, 2);
}

static enum cell_state state_of(const struct grid *grid, const struct cell *cell,
                                const struct standard *standard)
{
    if (cell->time_us == 0)
        return CELL_EMPTY;
    if (isinf(standard->expected_us))
        return CELL_EXPLAINED;
    if (cell->time_us <= standard->slow_us)
        return CELL_GOOD;
    /* Judged afterwards by a tighter limit, a reading that showed no contention has to do. */
    double usual_us = fmin(standard->expected_us, grid->standards[0].expected_us);
    bool undisturbed = grid->input->finished &&
                       cell->time_us <= (grid->latency ? standard->expected_us : usual_us) *
                                            undisturbed_factor(grid);
    return is_quiet(cell) || isinf(cell->time_us) || undisturbed ? CELL_SLOW : CELL_OPEN;
}

void set_standards(struct grid *grid)
{
    set_expectations(grid);
    struct bounds bounds = find_bounds(grid);
    bool has_peers = grid->comparable && grid->hosts > 2;
    grid->verdict->yardsticks |= (unsigned)has_peers << YARDSTICK_PEERS;

    bool fabric_blamed = false;
    for (int class = 0; class < CLASSES_MAX; class ++) {
        struct standard *standard = &grid->standards[class];
        double usual_us = has_peers ? standard->expected_us : NO_LIMIT_US;
        standard->peers_us = usual_us * failure_factor(grid);
        bool established = is_established(grid, class, bounds.most_us);
        fabric_blamed = fabric_blamed || (established && blame_fabric(grid, class, &bounds));
        bool missed = established && standard->expected_us > bounds.most_us;
        standard->fail_us = missed ? standard->peers_us : fmin(standard->peers_us, bounds.most_us);
        standard->slow_us = fmin(standard->fail_us, usual_us * warning_factor(grid));
        standard->limit = bounds.yardstick;
    }
    blame_fastest(grid, bounds.least_us);

    for (int src = 0; src < grid->hosts; src++)
        for (int dst = 0; dst < grid->hosts; dst++) {
            struct cell *cell = grid_cell(grid, src, dst);
            cell->state = state_of(grid, cell, grid_standard(grid, src, dst));
            grid->standings[src].proven[SENDER] |= cell->state == CELL_GOOD;
            grid->standings[dst].proven[RECEIVER] |= cell->state == CELL_GOOD;
        }
}
