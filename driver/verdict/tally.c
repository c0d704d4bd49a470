/* The evidence on a suspect. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "verdict/grid.h"

/* How far a pair can stray from its host's or group's level and still be put down to it. */
#define SCATTER 1.03

void tally_add(struct tally *tally, const struct grid *grid, int host, enum end end, int partner)
{
    const struct cell *cell = end_cell(grid, host, end, partner);
    if (cell->state != CELL_GOOD && cell->state != CELL_SLOW)
        return;
    tally->slow += cell->state == CELL_SLOW;
    *APPEND(tally->readings, tally->count) = (struct tallied){
        cell->time_us / grid_standard(grid, host, partner)->fail_us, host, partner, cell->time_us};
}

static int compare_readings(const void *first, const void *second)
{
    double a = ((const struct tallied *)first)->badness;
    double b = ((const struct tallied *)second)->badness;
    return (a > b) - (a < b);
}

struct tallied tally_median(struct tally *tally)
{
    qsort(tally->readings, tally->count, sizeof *tally->readings, compare_readings);
    return tally->readings[(tally->count - 1) / 2];
}

void explain(const struct grid *grid, int host, enum end end, int partner, double badness)
{
    struct cell *cell = end_cell(grid, host, end, partner);
    if (cell->state != CELL_OPEN && cell->state != CELL_SLOW)
        return;
    const struct standard *standard = grid_standard(grid, host, partner);
    double own = cell->time_us / standard->fail_us;
    /* A delay weighs most within the leaf, so a retest there may turn a warning into a failure. */
    bool decisive =
        cell->state == CELL_OPEN && grid->latency && same_leaf(grid->leaves, host, partner);
    /* A mere warning excuses no pair from a contract's figure. */
    decisive |= standard->fail_us < standard->peers_us;
    if (own <= (decisive ? 1 : fmax(1, badness * SCATTER)) || (badness > 1 && isfinite(own)))
        cell->state = CELL_EXPLAINED;
}
