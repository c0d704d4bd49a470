/* A size's times, shrunk to what a picture can show. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "verdict/pass/pass.h"

static bool is_drawn(const struct cell *cell)
{
    return cell->time_us > 0;
}

static void count_values(const struct pairs *pairs, struct map *map)
{
    const struct cell *end = pairs->cells + (size_t)pairs->hosts * pairs->hosts;
    double width = (map->high - map->low) / HISTOGRAM_BINS;
    for (const struct cell *cell = pairs->cells; cell < end; cell++)
        if (is_drawn(cell))
            map->counts[(int)fmin((map_value(pairs->bytes, cell->time_us) - map->low) / width,
                                  HISTOGRAM_BINS - 1)]++;
}

/* By the lowest line rate, so that a fabric which misses it throughout is not painted light. */
static double least_required_mb_per_s(const struct pass *pass)
{
    double least = INFINITY;
    for (int host = 0; host < pass->hosts; host++)
        least = fmin(least, pass->survey->hosts[host].line_mb_per_s);
    return least * pass->criteria->tolerances.line_share;
}

/* A bin shows its worst pair, so that one slow link among a million stays visible. */
void draw_map(const struct pairs *pairs, struct map *map)
{
    const int *order = pairs->tree->order;
    int per_bin = howmany(pairs->hosts, MAP_BINS);
    int bins = howmany(pairs->hosts, per_bin);
    *map = (struct map){pairs->bytes, bins, per_bin, allocate((size_t)bins * bins, sizeof(float)),
                        .low = INFINITY};
    for (int row = 0; row < pairs->hosts; row++)
        for (int column = 0; column < pairs->hosts; column++) {
            const struct cell *cell = cell_of(pairs, order[row], order[column]);
            if (!is_drawn(cell))
                continue;
            float *worst_us = &map->worst_us[row / per_bin * bins + column / per_bin];
            *worst_us = fmaxf(*worst_us, cell->time_us);
            map->low = fmin(map->low, map_value(pairs->bytes, cell->time_us));
            map->high = fmax(map->high, map_value(pairs->bytes, cell->time_us));
        }
    if (map->high == 0) {
        map->bins = 0;
        return;
    }
    for (int bin = 0; bin < bins; bin++)
        names_add(&map->labels, pairs->pass->names[order[bin * per_bin]]);

    /* The scale reaches past the tolerance, or it would paint a sound fabric's noise as faults. */
    double failing = pairs->fail_factor * pairs->fail_factor;
    for (int level = LEVEL_LEAF; pairs->latency && level < LEVELS; level++)
        map->high = fmax(map->high, pairs->pass->survey->typical_us[pairs->size][level] * failing);
    if (!pairs->latency) {
        map->high = fmax(map->high, least_required_mb_per_s(pairs->pass));
        map->low = fmin(map->low, map->high / failing);
    }
    map->low *= 0.99;
    map->high *= 1.01;
    count_values(pairs, map);
}
