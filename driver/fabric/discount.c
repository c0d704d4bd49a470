/* Takes the hosts' own part off their latencies. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "fabric/infer.h"
#include "fabric/thresholds.h"
#include "results/statistics.h"

/* A host's own part of its latencies, from the triangles that it makes with the host that is most
 * like it. Leaves how far those differ in `noise_us`. */
static double own_part_us(const struct distances *hosts, const double *usual_us, int host,
                          double *parts_us, double *noise_us)
{
    int mate = host;
    for (int other = 0; other < hosts->count; other++)
        if (distance(hosts, host, other) - usual_us[other] <
            distance(hosts, host, mate) - usual_us[mate])
            mate = other;
    size_t count = 0;
    for (int other = 0; other < hosts->count; other++) {
        parts_us[count] = (distance(hosts, host, mate) + distance(hosts, host, other) -
                           distance(hosts, mate, other)) /
                          2;
        count += isfinite(parts_us[count]);
    }
    double part_us = count ? median_of(parts_us, count) : 0;
    for (size_t i = 0; i < count; i++)
        parts_us[i] = fabs(parts_us[i] - part_us);
    *noise_us = count ? median_of(parts_us, count) : INFINITY;
    return part_us;
}

/* A late cable or a dip can spoil a host's triangles, so that it seems to have more of a latency
 * than there is. One that does so with several partners gives way first. */
static void give_way(const struct distances *hosts, double *own_us, double slack_us)
{
    for (int several = 1; several >= 0; several--)
        for (int host = 0; host < hosts->count; host++) {
            double rests_us[2] = {-slack_us, -slack_us}; /* the least, and the next */
            for (int other = 0; other < hosts->count; other++) {
                double rest_us = distance(hosts, host, other) - own_us[host] - own_us[other];
                rests_us[1] = fmin(rests_us[1], fmax(rests_us[0], rest_us));
                rests_us[0] = fmin(rests_us[0], rest_us);
            }
            own_us[host] += rests_us[several] < -slack_us ? rests_us[several] : 0;
        }
}

/* Whether few pairs lie between those within a leaf and those a clear hop apart. */
static bool has_gap(const struct distances *hosts, const double *own_us, double hop_us)
{
    double near = 0;
    double between = 0;
    for (int host = 0; host < hosts->count; host++)
        for (int other = 0; other < host; other++) {
            double hops = (distance(hosts, host, other) - own_us[host] - own_us[other]) / hop_us;
            near += hops < 0.75;
            between += hops >= 0.75 && hops < 1.5;
        }
    return between < MISFIT_SHARE * near;
}

void discount_hosts(struct distances *hosts)
{
    size_t count = hosts->count;
    double *values = allocate(4 * count, sizeof *values);
    double *usual_us = values + count;
    double *own_us = usual_us + count;
    double *spreads = own_us + count;
    for (size_t host = 0; host < count; host++) {
        size_t known = 0;
        for (size_t other = 0; other < count; other++)
            if (isfinite(hosts->values[host * count + other]))
                values[known++] = hosts->values[host * count + other];
        usual_us[host] = known ? median_of(values, known) : 0;
        spreads[host] = known ? usual_us[host] / values[0] : 1;
    }
    if (median_of(spreads, count) < HOP_CLASS_WIDTH * HOP_CLASS_WIDTH) {
        for (size_t host = 0; host < count; host++)
            own_us[host] = own_part_us(hosts, usual_us, (int)host, values, &spreads[host]);
        double hop_us = fmax(HOP_LEAST_US, NOISE_MULTIPLE * median_of(spreads, count));
        double kept_us = hop_us / (HOP_CLASS_WIDTH - 1);
        give_way(hosts, own_us, hop_us);
        bool helps = median_of(usual_us, count) > kept_us && has_gap(hosts, own_us, hop_us);
        for (size_t i = 0; helps && i < count * count; i++)
            hosts->values[i] =
                (float)(fmax(hosts->values[i] - own_us[i / count] - own_us[i % count], 0) +
                        kept_us);
    }
    free(values);
}
