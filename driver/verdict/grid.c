#include "verdict/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

size_t round_end(const struct readings *readings, size_t first)
{
    size_t end = first;
    while (end < readings->count && readings->rows[end].round == readings->rows[first].round &&
           readings->rows[end].phase == readings->rows[first].phase)
        end++;
    return end;
}

static void keep_best(struct cell *cell, float time_us)
{
    if (cell->time_us == 0 || (time_us < cell->time_us && isfinite(cell->time_us)))
        cell->time_us = time_us;
}

struct repeat {
    struct cell *cell;
    float time_us;
};

static int compare_repeats(const void *first, const void *second)
{
    const struct repeat *a = first;
    const struct repeat *b = second;
    if (a->cell != b->cell)
        return a->cell < b->cell ? -1 : 1;
    return (a->time_us > b->time_us) - (a->time_us < b->time_us);
}

/* A pair that a bare table gives several times counts with its median, the slower of two. */
static void fill_given(struct grid *grid)
{
    const struct readings *readings = grid->input->readings;
    struct repeat *repeats = NULL;
    size_t count = 0;
    for (const struct reading *row = readings->rows; row < readings->rows + readings->count;
         row++) {
        if (row->size != grid->size || row->phase != PHASE_GIVEN)
            continue;
        struct cell *cell = grid_cell(grid, row->src, row->dst);
        if (cell->given && cell->time_us > 0)
            *APPEND(repeats, count) = (struct repeat){cell, cell->time_us};
        if (cell->given)
            *APPEND(repeats, count) = (struct repeat){cell, row->time_us};
        cell->time_us = cell->given ? 0 : row->time_us;
        cell->given = true;
    }
    if (count > 0)
        qsort(repeats, count, sizeof *repeats, compare_repeats);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && repeats[end].cell == repeats[first].cell)
            end++;
        repeats[first].cell->time_us = repeats[(first + end) / 2].time_us;
    }
    free(repeats);
}

static void fill_measured(struct grid *grid)
{
    const struct readings *readings = grid->input->readings;
    for (const struct reading *row = readings->rows; row < readings->rows + readings->count;
         row++) {
        if (row->size != grid->size)
            continue;
        struct cell *cell = grid_cell(grid, row->src, row->dst);
        if (row->corrupt)
            cell->time_us = INFINITY;
        if (row->phase == PHASE_GIVEN || row->phase == PHASE_UPLINK)
            continue;
        keep_best(cell, row->time_us);
        if (row->phase == PHASE_PAIRS)
            cell->loaded_us = row->time_us;
        cell->sampled |= row->phase == PHASE_SAMPLE;
        cell->retests += row->phase == PHASE_RETEST && cell->retests < 3;
    }
}

/* Counts the flows on each uplink, by turn and direction, and then reads the counts off. */
static void note_round_loads(struct grid *grid, size_t first, size_t end, int (*flows)[2][2])
{
    const int *leaf_of = grid->leaves->leaf_of;
    memset(flows, 0, grid->leaves->count * sizeof *flows);
    for (int counted = 0; counted < 2; counted++)
        for (size_t i = first; i < end; i++) {
            const struct reading *row = &grid->input->readings->rows[i];
            if (row->size != grid->size || leaf_of[row->src] == leaf_of[row->dst])
                continue;
            int *out = &flows[leaf_of[row->src]][row->turn][SENDER];
            int *in = &flows[leaf_of[row->dst]][row->turn][RECEIVER];
            if (counted) {
                grid_cell(grid, row->src, row->dst)->load = MIN(MAX(*out, *in), HOSTS_MAX);
            } else {
                ++*out;
                ++*in;
            }
        }
}

static void note_loads(struct grid *grid)
{
    const struct readings *readings = grid->input->readings;
    int(*flows)[2][2] = allocate(grid->leaves->count, sizeof *flows);
    for (size_t first = 0, end; first < readings->count; first = end) {
        end = round_end(readings, first);
        if (readings->rows[first].phase == PHASE_PAIRS)
            note_round_loads(grid, first, end, flows);
    }
    free(flows);
}

void grid_create(struct grid *grid, const struct verdict_input *input, struct verdict *verdict,
                 int size)
{
    size_t hosts = input->readings->hosts.count;
    *grid = (struct grid){
        .input = input,
        .verdict = verdict,
        .leaves = &verdict->leaves,
        .hosts = (int)hosts,
        .size = size,
        .bytes = input->readings->sizes[size],
        .latency = input->readings->sizes[size] <= LATENCY_BYTES,
        .cells = allocate(hosts * hosts, sizeof *grid->cells),
        .standings = allocate(hosts, sizeof *grid->standings),
    };
    grid->comparable = !(grid->latency && input->run->shared_cores);
    fill_given(grid);
    fill_measured(grid);
    if (!grid->latency)
        note_loads(grid);
}

void grid_free(struct grid *grid)
{
    free(grid->cells);
    free(grid->standings);
}

/* A reading exactly at a tolerance is beyond it, however it was rounded. */
#define ROUNDING (1 - 1e-6)

double failure_factor(const struct grid *grid)
{
    const struct tolerances *tolerances = &grid->input->criteria->tolerances;
    return ROUNDING * (grid->latency ? 1 + tolerances->latency : 1 / (1 - tolerances->bandwidth));
}

/* Latency has no warning of its own, but a host just at its tolerance has pairs on either side of
 * it, and they should be seen together. */
double warning_factor(const struct grid *grid)
{
    const struct tolerances *tolerances = &grid->input->criteria->tolerances;
    double factor = grid->latency ? 1 + 0.75 * tolerances->latency : 1 / (1 - tolerances->warning);
    return fmin(ROUNDING * factor, failure_factor(grid));
}

struct finding grid_grade(const struct grid *grid, int first, int second, double time_us)
{
    const struct standard *standard = grid_standard(grid, first, second);
    bool failed = time_us > standard->fail_us;
    bool by_limit = failed && time_us <= standard->peers_us;
    struct finding finding =
        finding_of_time(grid->bytes, time_us, by_limit ? standard->fail_us : standard->expected_us);
    finding.severity = failed ? SEVERITY_FAIL : SEVERITY_WARN;
    if (isfinite(time_us))
        finding.yardstick = by_limit ? standard->limit : YARDSTICK_PEERS;
    return finding;
}

void note_slow_times(struct grid *grid)
{
    const struct readings *readings = grid->input->readings;
    if (grid->input->run->duration_s == 0)
        return;
    for (const struct reading *row = readings->rows; row < readings->rows + readings->count;
         row++) {
        if (row->size != grid->size || row->phase == PHASE_UPLINK ||
            row->time_us <= grid_standard(grid, row->src, row->dst)->slow_us)
            continue;
        struct standing *ends[] = {&grid->standings[row->src], &grid->standings[row->dst]};
        for (size_t end = 0; end < COUNT_OF(ends); end++) {
            if (ends[end]->first_slow_s == 0)
                ends[end]->first_slow_s = row->elapsed_s;
            ends[end]->last_slow_s = row->elapsed_s;
        }
    }
}

struct finding *grid_report(const struct grid *grid, struct finding finding, enum kind kind,
                            const int *hosts, int count)
{
    const struct verdict_input *input = grid->input;
    const struct names *names = &input->readings->hosts;
    finding.kind = kind;
    finding.subject = subject_of(names, hosts, count);

    if (finding.last_s == 0 && (kind == KIND_HOST || kind == KIND_LINK)) {
        const struct standing *ends[] = {&grid->standings[hosts[0]],
                                         &grid->standings[hosts[count - 1]]};
        finding.first_s = fmaxf(ends[0]->first_slow_s, ends[1]->first_slow_s);
        finding.last_s = fminf(ends[0]->last_slow_s, ends[1]->last_slow_s);
    }

    /* With --host, the others are only there to compare with. */
    bool concerned = count == 0 || input->run->scope != SCOPE_HOST;
    for (int i = 0; !concerned && i < count; i++)
        concerned = strcmp(names->items[hosts[i]], input->run->focus) == 0;
    if (!concerned && finding.metric != METRIC_DELIVERY)
        finding.severity = SEVERITY_WARN;
    return findings_add(&grid->verdict->findings, finding);
}
