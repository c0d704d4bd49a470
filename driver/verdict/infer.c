/* Leaves and hop classes from latency alone. Noise and faults only add to a latency, so hosts are
 * joined by their shortest times. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "results/statistics.h"
#include "verdict/leaves.h"

/* Pairs within this factor of the usual shortest latency can be of one class. */
#define CLASS_WIDTH 1.2
/* A further switch adds less than this factor. */
#define TIER_STEP 2
#define CLEARLY_NEARER 0.9
#define LIKENESS_LEAST 0.75

/* Tried in turn, for fabrics whose classes lie close together. */
static const double widths[] = {CLASS_WIDTH, 1.16, 1.12, 1.08, 1.05};

/* The shortest latency between every two hosts, or leaves; infinite where there is none. */
struct distances {
    int count;
    float *us;
};

static struct distances distances_create(int count)
{
    struct distances distances = {count, allocate((size_t)count * count, sizeof(float))};
    for (size_t i = 0; i < (size_t)count * count; i++)
        distances.us[i] = INFINITY;
    return distances;
}

static float *between(const struct distances *distances, int first, int second)
{
    return &distances->us[(size_t)first * distances->count + second];
}

static void shorten(struct distances *distances, int first, int second, float time_us)
{
    if (first != second && time_us < *between(distances, first, second))
        *between(distances, first, second) = *between(distances, second, first) = time_us;
}

/* The typical distance of an item to the nearest that is not yet in its set. */
static double usual_step_us(const struct distances *distances, int *sets)
{
    double *nearest = allocate(distances->count, sizeof *nearest);
    size_t count = 0;
    for (int item = 0; item < distances->count; item++) {
        double least = INFINITY;
        for (int other = 0; other < distances->count; other++)
            if (*between(distances, item, other) < least &&
                sets_find(sets, item) != sets_find(sets, other))
                least = *between(distances, item, other);
        if (isfinite(least))
            nearest[count++] = least;
    }
    double usual_us = percentile_of(nearest, count, 0.5);
    free(nearest);
    return usual_us;
}

static void join_within(const struct distances *distances, double limit_us, int *sets)
{
    for (int item = 0; item < distances->count; item++)
        for (int other = 0; other < item; other++)
            if (*between(distances, item, other) <= limit_us)
                sets_join(sets, other, item);
}

/* Takes the sets over. */
static struct leaves leaves_of_sets(int *sets, int count)
{
    struct leaves leaves;
    for (int item = 0; item < count; item++)
        sets[item] = sets_find(sets, item);
    leaves_from_groups(&leaves, sets, count, count);
    free(sets);
    return leaves;
}

static struct leaves cluster(const struct distances *hosts, double limit_us)
{
    int *sets = sets_create(hosts->count);
    join_within(hosts, limit_us, sets);
    return leaves_of_sets(sets, hosts->count);
}

static bool is_alone(const struct leaves *leaves, int host)
{
    return leaf_size(leaves, leaves->leaf_of[host]) == 1;
}

/* Real leaves are several, hold most hosts, and are close throughout and not only along a chain.
 * Gives the share of their pairs that is close, or 0. */
static double likeness(const struct leaves *leaves, const struct distances *hosts, double limit_us)
{
    int cores = 0;
    for (int leaf = 0; leaf < leaves->count; leaf++)
        cores += leaf_size(leaves, leaf) > 1;
    int lead = 0; /* of the hosts in cores over those that were measured and are alone */
    size_t inner = 0;
    size_t close = 0;
    for (int host = 0; host < hosts->count; host++) {
        bool measured = false;
        for (int other = 0; other < hosts->count; other++) {
            float time_us = *between(hosts, host, other);
            measured |= isfinite(time_us);
            inner += same_leaf(leaves, host, other) && isfinite(time_us);
            close += time_us <= limit_us;
        }
        lead += is_alone(leaves, host) ? -measured : 1;
    }
    bool plausible = cores >= 2 && lead >= 0;
    return plausible ? (double)close / (double)inner : 0;
}

/* The hosts that are plainly close to others; the rest are alone. */
static struct leaves find_cores(const struct distances *hosts, double near_us)
{
    double width = CLASS_WIDTH;
    double best = LIKENESS_LEAST;
    for (size_t i = 0; i < COUNT_OF(widths) && best < 1; i++) {
        struct leaves cores = cluster(hosts, near_us * widths[i]);
        double share = likeness(&cores, hosts, near_us * widths[i]);
        if (share > best) {
            best = share;
            width = widths[i];
        }
        leaves_free(&cores);
    }
    return cluster(hosts, near_us * width);
}

/* Between the hosts that are `anchored` in their leaves; any other may be at fault. */
static struct distances leaf_distances(const struct leaves *leaves, const struct distances *hosts,
                                       const bool *anchored)
{
    struct distances distances = distances_create(leaves->count);
    for (int host = 0; host < hosts->count; host++)
        for (int other = 0; other < host; other++)
            if (anchored[host] && anchored[other])
                shorten(&distances, leaves->leaf_of[host], leaves->leaf_of[other],
                        *between(hosts, host, other));
    return distances;
}

/* Gives the leaves their classes, tier by tier, and returns the highest. Leaves further apart than
 * another switch would explain stay in the last class, where they stand out. */
static int assign_classes(struct leaves *leaves, const struct distances *distances)
{
    int count = leaves->count;
    int *sets = sets_create(count);
    int tier = 0;
    for (double last_us = INFINITY; tier < CLASSES_MAX - 1; tier++) {
        double step_us = usual_step_us(distances, sets);
        if (tier > 0 && !(step_us <= last_us * TIER_STEP))
            break;
        for (int leaf = 0; leaf < count; leaf++)
            for (int other = 0; other < count; other++)
                if (sets_find(sets, leaf) != sets_find(sets, other))
                    leaves->classes[(size_t)leaf * count + other] = tier + 1;
        join_within(distances, step_us * CLASS_WIDTH, sets);
        last_us = step_us;
    }
    free(sets);
    return tier;
}

/* What is known while the hosts that are alone are placed. */
struct placing {
    const struct distances *hosts;
    struct leaves cores;
    bool *anchored; /* by host: of a core, or the sound one of a pair */
    double near_us;
    double far_us; /* between neighbouring cores; NAN if there is only one */
    bool tiered;   /* there are more than two classes */
};

/* A host that is alone, as the cores see it. */
struct stray {
    int nearest;     /* a host of a core, or -1 */
    double least_us; /* to that host */
    double most_us;  /* to the farthest core */
    double median_us;
    bool well_known; /* measured against nearly every host */
};

static struct stray look_at(const struct placing *placing, int host)
{
    const struct leaves *cores = &placing->cores;
    struct stray stray = {.nearest = -1, .least_us = INFINITY};
    double *times_us = allocate(cores->host_count, sizeof *times_us);
    size_t count = 0;
    int partners = 0;
    for (int core = 0; core < cores->count; core++) {
        double core_us = INFINITY;
        for (int i = 0; i < leaf_size(cores, core); i++) {
            int other = leaf_members(cores, core)[i];
            double time_us = *between(placing->hosts, host, other);
            partners += isfinite(time_us);
            if (is_alone(cores, other) || !isfinite(time_us))
                continue;
            times_us[count++] = time_us;
            core_us = fmin(core_us, time_us);
            if (time_us < stray.least_us) {
                stray.least_us = time_us;
                stray.nearest = other;
            }
        }
        if (isfinite(core_us))
            stray.most_us = fmax(stray.most_us, core_us);
    }
    stray.median_us = median_of(times_us, count);
    stray.well_known = 10 * partners >= 9 * (cores->host_count - 1);
    free(times_us);
    return stray;
}

/* A slow host is still nearer to its own leaf than to the others. */
static bool has_a_home(const struct placing *placing, const struct stray *stray)
{
    bool stands_out = stray->most_us - stray->least_us >= (placing->far_us - placing->near_us) / 2;
    return stray->least_us < CLEARLY_NEARER * placing->far_us ||
           (stands_out && (stray->well_known || !placing->tiered));
}

/* A sound host whose only neighbour is slow looks alone too. The two belong together if they would
 * be close but for the delay that the slow one has with everyone. */
static bool are_neighbours(const struct placing *placing, const struct stray *strays, int sound,
                           int slow)
{
    double delay_us = strays[slow].median_us - strays[sound].median_us;
    return strays[sound].well_known && strays[slow].well_known &&
           delay_us > 0.1 * placing->near_us &&
           *between(placing->hosts, sound, slow) - delay_us <= 1.1 * placing->near_us;
}

static struct leaves place_strays(const struct placing *placing, struct stray *strays)
{
    const struct leaves *cores = &placing->cores;
    int count = cores->host_count;
    int *sets = sets_create(count);
    bool *homeless = allocate(count, sizeof *homeless);
    for (int host = 0; host < count; host++) {
        sets_join(sets, leaf_members(cores, cores->leaf_of[host])[0], host);
        if (!is_alone(cores, host))
            continue;
        strays[host] = look_at(placing, host);
        homeless[host] = !has_a_home(placing, &strays[host]);
        if (!homeless[host])
            sets_join(sets, strays[host].nearest, host);
        /* With few pairs measured, a slow host can be all that connects the parts of its leaf. */
        for (int other = 0; !strays[host].well_known && other < count; other++)
            if (*between(placing->hosts, host, other) < CLEARLY_NEARER * placing->far_us)
                sets_join(sets, other, host);
    }
    bool *paired = allocate(count, sizeof *paired);
    for (int sound = 0; sound < count; sound++)
        for (int slow = 0; homeless[sound] && slow < count; slow++)
            if (homeless[slow] && are_neighbours(placing, strays, sound, slow)) {
                sets_join(sets, sound, slow);
                paired[sound] = paired[slow] = placing->anchored[sound] = true;
            }
    for (int host = 0; isnan(placing->far_us) && host < count; host++)
        if (homeless[host] && !paired[host] && strays[host].nearest >= 0)
            sets_join(sets, strays[host].nearest, host);
    free(paired);
    free(homeless);
    return leaves_of_sets(sets, count);
}

static void infer(struct leaves *leaves, const struct distances *hosts, double near_us)
{
    struct placing placing = {hosts, find_cores(hosts, near_us),
                              allocate(hosts->count, sizeof(bool)), near_us};
    for (int host = 0; host < hosts->count; host++)
        placing.anchored[host] = !is_alone(&placing.cores, host);
    struct distances distances = leaf_distances(&placing.cores, hosts, placing.anchored);
    int *sets = sets_create(distances.count);
    placing.far_us = usual_step_us(&distances, sets);
    placing.tiered = assign_classes(&placing.cores, &distances) > 1;
    free(sets);
    free(distances.us);

    struct stray *strays = allocate(hosts->count, sizeof *strays);
    *leaves = place_strays(&placing, strays);
    distances = leaf_distances(leaves, hosts, placing.anchored);
    assign_classes(leaves, &distances);
    for (int host = 0; host < hosts->count; host++) {
        size_t leaf = leaves->leaf_of[host];
        if (!is_alone(leaves, host) || !strays[host].well_known)
            continue;
        for (size_t other = 0; other < (size_t)leaves->count; other++) {
            leaves->classes[leaf * leaves->count + other] = 0;
            leaves->classes[other * leaves->count + leaf] = 0;
        }
    }
    free(distances.us);
    free(strays);
    free(placing.anchored);
    leaves_free(&placing.cores);
}

void leaves_infer(struct leaves *leaves, const struct readings *readings, int size)
{
    struct distances hosts = distances_create((int)readings->hosts.count);
    for (size_t i = 0; i < readings->count; i++)
        if (readings->rows[i].size == size)
            shorten(&hosts, readings->rows[i].src, readings->rows[i].dst,
                    readings->rows[i].time_us);

    int *sets = sets_create(hosts.count);
    double near_us = usual_step_us(&hosts, sets);
    free(sets);
    if (isnan(near_us))
        *leaves = leaves_of_sets(allocate(hosts.count, sizeof(int)), hosts.count);
    else
        infer(leaves, &hosts, near_us);
    free(hosts.us);

    leaves->inferred = true;
    for (int leaf = 0; leaf < leaves->count; leaf++)
        *APPEND(leaves->names.items, leaves->names.count) =
            text_format("leaf of %s", readings->hosts.items[leaf_members(leaves, leaf)[0]]);
}
