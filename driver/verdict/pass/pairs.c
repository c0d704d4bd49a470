/* One size's readings as a matrix, and what they are worth. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "verdict/pass/pass.h"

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
static void fill_given(struct pairs *pairs)
{
    const struct readings *readings = pairs->pass->readings;
    struct repeat *repeats = NULL;
    size_t count = 0;
    for (const struct reading *row = readings->rows; row < readings->rows + readings->count;
         row++) {
        if (row->size != pairs->size || row->phase != PHASE_GIVEN)
            continue;
        struct cell *cell = cell_of(pairs, row->src, row->dst);
        if (cell->quiet && cell->time_us > 0)
            *APPEND(repeats, count) = (struct repeat){cell, cell->time_us};
        if (cell->quiet)
            *APPEND(repeats, count) = (struct repeat){cell, row->time_us};
        *cell = (struct cell){cell->quiet ? 0 : row->time_us, .retests = RETESTS, .quiet = true};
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

static void fill_measured(struct pairs *pairs)
{
    const struct readings *readings = pairs->pass->readings;
    for (const struct reading *row = readings->rows; row < readings->rows + readings->count;
         row++) {
        if (row->size != pairs->size)
            continue;
        struct cell *cell = cell_of(pairs, row->src, row->dst);
        cell->corrupt |= row->corrupt;
        if (row->phase == PHASE_GIVEN || share_machine(pairs->pass, row->src, row->dst))
            continue;
        if (cell->time_us == 0 || row->time_us < cell->time_us)
            cell->time_us = row->time_us;
        if (row->phase == PHASE_PAIRS)
            cell->loaded_us = row->time_us;
        cell->quiet |= row->phase == PHASE_SAMPLE || row->phase == PHASE_RETEST;
        cell->retests += row->phase == PHASE_RETEST && cell->retests < RETESTS;
    }
}

void pairs_create(struct pairs *pairs, struct pass *pass, int size)
{
    const struct tolerances *tolerances = &pass->criteria->tolerances;
    uint64_t bytes = pass->readings->sizes[size];
    bool latency = bytes <= LATENCY_BYTES;
    double fail = latency ? 1 + tolerances->latency : 1 / (1 - tolerances->bandwidth);
    double warning =
        latency ? 1 + LATENCY_WARNING_SHARE * tolerances->latency : 1 / (1 - tolerances->warning);
    *pairs = (struct pairs){
        .pass = pass,
        .tree = pass->tree,
        .hosts = pass->hosts,
        .size = size,
        .bytes = bytes,
        .latency = latency,
        .comparable = !(latency && pass->run->shared_cores),
        .fail_factor = fail * (1 - ROUNDING),
        .warning_factor = fmin(warning, fail) * (1 - ROUNDING),
        .cells = allocate((size_t)pass->hosts * pass->hosts, sizeof *pairs->cells),
        .ends = allocate(pass->hosts, sizeof *pairs->ends),
    };
    fill_given(pairs);
    fill_measured(pairs);
}

void pairs_free(struct pairs *pairs)
{
    free(pairs->cells);
    free(pairs->ends);
}

/* Where no more can be had, one retest has to do if there was no plan for more, and none if the
 * reading shows no disturbance and is slow only by a limit that came later. */
bool is_final(const struct pairs *pairs, double time_us, double usual_us, bool retested)
{
    const struct pass *pass = pairs->pass;
    return pass->finished && ((pass->as_found && retested) || time_us <= usual_us * UNDISTURBED);
}

int retests_of(const struct pairs *pairs, const struct cell *cell, double usual_us)
{
    return is_final(pairs, cell->time_us, usual_us, cell->retests > 0) ? RETESTS : cell->retests;
}

double retest_span_s(const struct run *run)
{
    return run->duration_s > 0 ? fmin(RETEST_SPAN_S, RETEST_SPAN_SHARE * run->duration_s)
                               : RETEST_SPAN_S;
}

double allowance_us(const struct pairs *pairs, int level, double time_us)
{
    const struct pass *pass = pairs->pass;
    int size = readings_latency_size(pass->readings);
    if (pairs->latency || level == LEVEL_LEAF)
        return 0;
    if (size < 0 || pass->run->shared_cores)
        return WINDOW_LATENCY_SHARE * time_us;
    const double *latency_us = pass->survey->typical_us[size];
    double detour_us = WINDOW_CROSSINGS * fmax(latency_us[level] - latency_us[LEVEL_LEAF], 0);
    double messages = fmin(WINDOW_MESSAGES_MOST, (double)WINDOW_BYTES_MOST / (double)pairs->bytes);
    return pass->as_found ? detour_us
                          : fmin(detour_us, fmax(WINDOW_LATENCY_SHARE * time_us,
                                                 detour_us / fmax(messages, 1)));
}

struct finding finding_of_time(const struct pairs *pairs, double time_us, struct standard standard)
{
    if (isinf(time_us))
        return (struct finding){.metric = METRIC_DELIVERY, .bytes = pairs->bytes};
    double bytes = (double)pairs->bytes;
    return (struct finding){
        .metric = pairs->latency  ? METRIC_LATENCY
                  : pairs->filled ? METRIC_CABLE
                                  : METRIC_BANDWIDTH,
        .bytes = pairs->bytes,
        .measured = pairs->latency ? time_us : bytes / time_us,
        .expected = pairs->latency ? standard.expected_us : bytes / standard.expected_us,
        .criterion = standard.criterion,
    };
}
