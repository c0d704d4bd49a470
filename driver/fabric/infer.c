#include "fabric/infer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "fabric/thresholds.h"
#include "results/statistics.h"

/* Of the fit of lengths to a tree, which has settled by then. */
#define SWEEPS 30

struct distances distances_create(int count)
{
    struct distances distances = {count, allocate((size_t)count * count, sizeof(float))};
    for (size_t i = 0; i < (size_t)count * count; i++)
        distances.values[i] = INFINITY;
    return distances;
}

void distances_note(struct distances *distances, int first, int second, float value)
{
    if (first != second && value < distance(distances, first, second))
        distances->values[(size_t)first * distances->count + second] =
            distances->values[(size_t)second * distances->count + first] = value;
}

/* Sets that grow by joining. Each item holds the number of one item of its set. */
static int *sets_create(int count)
{
    int *set_of = allocate(count, sizeof *set_of);
    for (int item = 0; item < count; item++)
        set_of[item] = item;
    return set_of;
}

static void sets_join(int *set_of, int count, int kept, int joining)
{
    int old = set_of[joining];
    for (int item = 0; old != set_of[kept] && item < count; item++)
        if (set_of[item] == old)
            set_of[item] = set_of[kept];
}

/* Each item's distance to the nearest in another set. The caller frees them. */
static double *find_nearest(const struct distances *distances, const int *set_of)
{
    double *nearest = allocate(distances->count, sizeof *nearest);
    for (int item = 0; item < distances->count; item++) {
        nearest[item] = INFINITY;
        for (int other = 0; other < distances->count; other++)
            if (set_of[other] != set_of[item] && distance(distances, item, other) < nearest[item])
                nearest[item] = distance(distances, item, other);
    }
    return nearest;
}

/* Joins the hosts that are each other's nearest, into cores. One that is late, or alone on its
 * leaf, is nearest to hosts that have nearer neighbours still. */
static void join_cores(const struct distances *hosts, const double *nearest, int *leaf_of,
                       bool *in_core)
{
    bool *stray = allocate(hosts->count, sizeof *stray);
    for (int host = 0; host < hosts->count; host++)
        for (int other = 0; other < hosts->count; other++)
            stray[host] |= distance(hosts, host, other) < HOP_CLASS_WIDTH * nearest[host] &&
                           HOP_CLASS_WIDTH * nearest[other] < nearest[host];
    for (int host = 0; host < hosts->count; host++)
        for (int other = 0; !stray[host] && other < host; other++)
            if (!stray[other] && distance(hosts, host, other) < HOP_CLASS_WIDTH * nearest[host] &&
                distance(hosts, host, other) < HOP_CLASS_WIDTH * nearest[other]) {
                sets_join(leaf_of, hosts->count, other, host);
                in_core[host] = in_core[other] = true;
            }
    free(stray);
}

/* The cores as a host sees them, its own left out. The latencies are infinite if it sees none. */
struct view {
    int nearest;
    double least_us;
    double next_us; /* to the second nearest */
    double most_us;
};

static struct view view_of(const struct distances *hosts, const int *leaf_of, const bool *in_core,
                           int host)
{
    struct view view = {-1, INFINITY, INFINITY, 0};
    float *core_us = allocate(hosts->count, sizeof *core_us);
    for (int other = 0; other < hosts->count; other++) {
        float time_us = distance(hosts, host, other);
        float *least_us = &core_us[leaf_of[other]];
        if (in_core[other] && leaf_of[other] != leaf_of[host] && isfinite(time_us))
            *least_us = *least_us > 0 ? fminf(*least_us, time_us) : time_us;
    }
    for (int core = 0; core < hosts->count; core++) {
        if (core_us[core] > 0 && core_us[core] < view.least_us)
            view = (struct view){core, core_us[core], view.least_us, view.most_us};
        else if (core_us[core] > 0)
            view.next_us = fmin(view.next_us, core_us[core]);
        view.most_us = fmax(view.most_us, core_us[core]);
    }
    free(core_us);
    view.most_us = view.nearest < 0 ? INFINITY : view.most_us;
    return view;
}

/* The median of the finite values of the hosts in cores; NAN if there are none. */
static double usual(const double *values, size_t stride, const bool *in_core, int count)
{
    double *chosen = allocate(count, sizeof *chosen);
    size_t found = 0;
    for (int host = 0; host < count; host++) {
        double value = *(const double *)((const char *)values + host * stride);
        if (in_core[host] && isfinite(value))
            chosen[found++] = value;
    }
    double median = percentile_of(chosen, found, 0.5);
    free(chosen);
    return median;
}

/* A late host is late with everyone, so its delay shows against the farthest core. Less that
 * delay, it is as near to its own leaf as any host, and nearer to it than to any other. */
static void place_among_cores(const struct distances *hosts, const struct view *views,
                              const bool *in_core, double near_us, int *leaf_of)
{
    int count = hosts->count;
    double next_us = usual(&views->least_us, sizeof *views, in_core, count);
    double top_us = usual(&views->most_us, sizeof *views, in_core, count);
    double limit_us =
        near_us + fmin((next_us - near_us) / 2, (HOP_CLASS_WIDTH - 1) * (near_us + top_us));
    for (int host = 0; host < count; host++) {
        if (in_core[host] || views[host].nearest < 0)
            continue;
        double delay_us =
            fmax(views[host].most_us - fmax(top_us, views[views[host].nearest].most_us), 0);
        if (views[host].least_us - delay_us < limit_us &&
            views[host].next_us - views[host].least_us > limit_us - near_us)
            sets_join(leaf_of, count, views[host].nearest, host);
        for (int other = 0; other < host; other++)
            if (!in_core[other] && views[other].nearest >= 0 &&
                distance(hosts, host, other) - delay_us - fmax(views[other].most_us - top_us, 0) <
                    limit_us)
                sets_join(leaf_of, count, other, host);
    }
}

/* Beside a single core, a far host is taken to be late, unless another shows that they are on
 * leaves of their own: two late hosts would be later still with each other. */
static void place_beside_core(const struct distances *hosts, const struct view *views,
                              const bool *in_core, double near_us, int *leaf_of)
{
    for (int host = 0; host < hosts->count; host++) {
        bool apart = in_core[host] || views[host].nearest < 0;
        for (int other = 0; !in_core[host] && other < hosts->count; other++) {
            double nearer_us = fmin(views[host].least_us, views[other].least_us);
            double delay_us = fmax(views[host].least_us, views[other].least_us) - nearer_us;
            if (in_core[other] || isinf(delay_us))
                continue;
            bool together = distance(hosts, host, other) - delay_us < HOP_CLASS_WIDTH * near_us;
            if (together)
                sets_join(leaf_of, hosts->count, other, host);
            apart |= together || distance(hosts, host, other) < HOP_CLASS_WIDTH * nearer_us;
        }
        if (!apart)
            sets_join(leaf_of, hosts->count, views[host].nearest, host);
    }
}

int *infer_leaves(const struct distances *hosts)
{
    int count = hosts->count;
    int *leaf_of = sets_create(count);
    double *nearest = find_nearest(hosts, leaf_of);
    bool *in_core = allocate(count, sizeof *in_core);
    join_cores(hosts, nearest, leaf_of, in_core);

    struct view *views = allocate(count, sizeof *views);
    bool several = false;
    for (int host = 0; host < count; host++) {
        views[host] = view_of(hosts, leaf_of, in_core, host);
        several |= in_core[host] && views[host].nearest >= 0;
    }
    (several ? place_among_cores : place_beside_core)(
        hosts, views, in_core, usual(nearest, sizeof *nearest, in_core, count), leaf_of);
    for (int host = 0; host < count; host++)
        leaf_of[host] = isinf(nearest[host]) ? -1 : leaf_of[host];
    free(views);
    free(in_core);
    free(nearest);
    return leaf_of;
}

/* In a tree each leaf and pod adds a length of its own to every way out of it. Fits those to the
 * distances, for the `levels` of `sets`, and gives the share of pairs that miss by over `factor`.
 */
static double misfit(const struct distances *leaves, int *const *sets, int levels, double factor)
{
    size_t count = leaves->count;
    float *rests = memcpy(allocate(count * count, sizeof *rests), leaves->values,
                          count * count * sizeof *rests);
    for (int step = 0; step < SWEEPS * levels; step++) {
        const int *set_of = sets[LEVEL_LEAF + step % levels];
        double(*sums)[2] =
            allocate(count, sizeof *sums); /* by set: of its rests, and their number */
        for (size_t i = 0; i < count * count; i++)
            if (set_of[i / count] != set_of[i % count] && isfinite(rests[i])) {
                sums[set_of[i / count]][0] += rests[i];
                sums[set_of[i / count]][1] += 2; /* each end takes half */
            }
        for (size_t i = 0; i < count * count; i++) {
            const double *ends[] = {sums[set_of[i / count]], sums[set_of[i % count]]};
            if (ends[0] != ends[1] && isfinite(rests[i]))
                rests[i] -= (float)(ends[0][0] / ends[0][1] + ends[1][0] / ends[1][1]);
        }
        free(sums);
    }
    double pairs = 0;
    double missing = 0;
    for (size_t i = 0; i < count * count; i++) {
        pairs += isfinite(rests[i]);
        missing += fabsf(rests[i]) > (factor - 1) * leaves->values[i];
    }
    free(rests);
    return missing / fmax(pairs, 1);
}

/* Joins the sets that are nearest to each other; false if that makes no level of its own. */
static bool join_nearest(const struct distances *leaves, int *const *sets, int level)
{
    const int *set_of = sets[level - 1];
    int *joined = sets[level];
    int count = leaves->count;
    double *nearest = find_nearest(leaves, set_of);
    double step = percentile_of(nearest, count, 0.25);
    memcpy(joined, set_of, count * sizeof *joined);
    for (int leaf = 0; leaf < count; leaf++)
        for (int other = 0; other < leaf; other++)
            if (distance(leaves, leaf, other) < HOP_CLASS_WIDTH * step)
                sets_join(joined, count, other, leaf);
    free(nearest);

    int *sizes = allocate(count, sizeof *sizes);

    int largest = 0;
    for (int leaf = 0; leaf < count; leaf++)
        largest = (int)fmax(largest, ++sizes[joined[leaf]]);
    /* Longer cables make no pod, since they add up. One far leaf may be either. */
    bool is_level =
        isfinite(step) && largest < count &&
        (largest == count - 1 || misfit(leaves, sets, level - LEVEL_LEAF, HOP_CLASS_NOISE) > 0);

    free(sizes);
    return is_level;
}

void level_lone_hosts(const struct tree *tree, struct distances *leaves)
{
    const struct node *nodes = tree->nodes + tree->host_count;
    int count = leaves->count;
    double *most = allocate(count, sizeof *most);
    bool *shared = allocate(count, sizeof *shared);
    for (int leaf = 0; leaf < count; leaf++) {
        shared[leaf] = nodes[leaf].count > 1;
        for (int other = 0; other < count; other++)
            if (nodes[other].count > 1 && isfinite(distance(leaves, leaf, other)))
                most[leaf] = fmax(most[leaf], distance(leaves, leaf, other));
    }
    double top = usual(most, sizeof *most, shared, count);
    for (int leaf = 0; top > 0 && leaf < count; leaf++)
        for (int other = 0; !shared[leaf] && other < count; other++)
            leaves->values[(size_t)other * count + leaf] =
                leaves->values[(size_t)leaf * count + other] += (float)(top - most[leaf]);
    free(shared);
    free(most);
}

bool infer_pods(struct tree *tree, const struct distances *leaves)
{

    int *sets[LEVELS] = {[LEVEL_LEAF] = sets_create(leaves->count)};
    int top = LEVEL_POD;
    for (; top < LEVELS; top++) {
        sets[top] = allocate(leaves->count, sizeof(int));
        if (top == LEVELS - 1 || !join_nearest(leaves, sets, top))
            break;
    }
    bool fits = misfit(leaves, sets, top - LEVEL_LEAF, (HOP_CLASS_WIDTH + HOP_CLASS_NOISE) / 2) <
                MISFIT_SHARE;

    int *group_of = allocate(tree->host_count, sizeof *group_of);
    for (int level = LEVEL_POD; fits && level < top; level++) {
        for (int host = 0; host < tree->host_count; host++)
            group_of[host] = sets[level][tree->node_of[LEVEL_LEAF][host] - tree->host_count];
        tree_add_level(tree, group_of, leaves->count);
    }
    tree_close(tree);
    free(group_of);
    for (int level = 0; level < LEVELS; level++)
        free(sets[level]);
    return fits;
}
