/* A size's times, shrunk to what a picture can show. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "verdict/grid.h"

static double shown(const struct grid *grid, double time_us)
{
    return grid->latency ? time_us : (double)grid->bytes / time_us;
}

static bool is_drawn(const struct cell *cell)
{
    return cell->time_us > 0 && isfinite(cell->time_us);
}

static void count_values(const struct grid *grid, struct map *map)
{
    const struct cell *end = grid->cells + (size_t)grid->hosts * grid->hosts;
    double width = (map->high - map->low) / HISTOGRAM_BINS;
    for (const struct cell *cell = grid->cells; cell < end; cell++)
        if (is_drawn(cell))
            map->counts[(int)fmin((shown(grid, cell->time_us) - map->low) / width,
                                  HISTOGRAM_BINS - 1)]++;
}

/* A bin shows its worst pair, so that one slow link among a million stays visible. */
void draw_map(const struct grid *grid, struct map *map)
{
    const int *order = grid->leaves->members;
    int per_bin = howmany(grid->hosts, MAP_BINS);
    int bins = howmany(grid->hosts, per_bin);
    *map = (struct map){grid->bytes, bins, per_bin, allocate((size_t)bins * bins, sizeof(float)),
                        .low = INFINITY};
    for (int row = 0; row < grid->hosts; row++)
        for (int column = 0; column < grid->hosts; column++) {
            const struct cell *cell = grid_cell(grid, order[row], order[column]);
            if (!is_drawn(cell))
                continue;
            float *worst_us = &map->worst_us[row / per_bin * bins + column / per_bin];
            *worst_us = fmaxf(*worst_us, cell->time_us);
            map->low = fmin(map->low, shown(grid, cell->time_us));
            map->high = fmax(map->high, shown(grid, cell->time_us));
        }
    if (map->high == 0) {
        map->bins = 0;
        return;
    }
    for (int bin = 0; bin < bins; bin++)
        names_add(&map->labels, grid->input->readings->hosts.items[order[bin * per_bin]]);

    /* The scale reaches past the tolerance, or it would paint a sound fabric's noise as faults. */
    double failing = failure_factor(grid) * failure_factor(grid);
    for (int class = 0; grid->latency && class < CLASSES_MAX; class ++)
        if (isfinite(grid->standards[class].expected_us))
            map->high = fmax(map->high, grid->standards[class].expected_us * failing);
    if (!grid->latency)
        map->low = fmin(map->low, map->high / failing);
    map->low *= 0.99;
    map->high *= 1.01;
    count_values(grid, map);
}
