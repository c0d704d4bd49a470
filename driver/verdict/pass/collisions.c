/* A cable that is faster than a host's link can lose a quarter and still carry any one pair.
 * Without routes, only chance can fill it.
 *
 * In a probe, hosts behind a cut send one flow each, and flows that collide on a cable share it
 * evenly. So those that were slowed to one rate may be the crowd on one cable. They are if the rest
 * take up the share of one that leaves, and their sum is then what that cable carries. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "modules/support/random.h"
#include "verdict/pass/pass.h"

struct crowd {
    const struct flow_reading *flows;
    int count;
    double mb_per_s;
    double host_mb_per_s; /* what its slowest pair could carry alone */
    double cut_mb_per_s;  /* the least that a cut on its way has carried */
    int nodes[2];         /* by end: the lowest cut that they all cross there, or -1 */
    int lowest;           /* the levels of the cuts that their cable may belong to */
    int highest;
    enum proof {
        UNWEIGHED,
        UNTRIED,
        REFUTED,
        LIKELY,
        ONE_CABLE
    } proof;
};

struct collisions {
    struct pass *pass;
    const struct tree *tree;
    double least_share;
    struct flow_reading *sorted; /* each probe's flows that were slowed, the fastest first */
    struct crowd *crowds;        /* the narrowest first */
    size_t count;
    size_t probes;                 /* measured so far */
    double cable_mb_per_s[LEVELS]; /* the widest of a level's uplinks; 0 if unknown */
};

static int compare_times(const void *first, const void *second)
{
    float a = ((const struct flow_reading *)first)->row.time_us;
    float b = ((const struct flow_reading *)second)->row.time_us;
    return (a > b) - (a < b);
}

static int compare_rates(const void *first, const void *second)
{
    double a = ((const struct crowd *)first)->mb_per_s;
    double b = ((const struct crowd *)second)->mb_per_s;
    return (a > b) - (a < b);
}

/* Flows that take up a whole cut show no cable. */
static void note_crowd(struct collisions *all, const struct flow_reading *flows, int count)
{
    const struct tree *tree = all->tree;
    struct crowd crowd = {flows, count, 0, INFINITY, INFINITY, {-1, -1}, .highest = LEVELS};
    int meeting[2] = {LEVEL_LEAF, LEVEL_LEAF}; /* of the hosts at each end */
    for (const struct flow_reading *flow = flows; flow < flows + count; flow++) {
        crowd.mb_per_s += flow_mb_per_s(flow);
        crowd.host_mb_per_s =
            fmin(crowd.host_mb_per_s, pair_mb_per_s(all->pass, flow->row.src, flow->row.dst));
        crowd.highest = MIN(crowd.highest, tree_level(tree, flow->row.src, flow->row.dst) - 1);
        for (enum end end = SENDER; end <= RECEIVER; end++)
            meeting[end] = MAX(meeting[end], tree_level(tree, host_at(&flows->row, end),
                                                        host_at(&flow->row, end)));
    }
    crowd.lowest = MIN(meeting[SENDER], meeting[RECEIVER]);
    for (enum end end = SENDER; end <= RECEIVER; end++)
        for (int level = crowd.highest; level >= meeting[end]; level--) {
            crowd.nodes[end] = tree->node_of[level][host_at(&flows->row, end)];
            double carried = all->pass->survey->cuts[crowd.nodes[end]].mb_per_s[end];
            crowd.cut_mb_per_s = fmin(crowd.cut_mb_per_s, carried > 0 ? carried : INFINITY);
        }
    if (count > 1 && count <= CROWD_MOST && crowd.lowest <= crowd.highest &&
        crowd.mb_per_s * UNDISTURBED < crowd.cut_mb_per_s)
        *APPEND(all->crowds, all->count) = crowd;
}

static void find_crowds(struct collisions *all)
{
    const struct readings *readings = all->pass->readings;
    struct flow_reading *flows = all->sorted = allocate(readings->flow_count, sizeof *flows);
    size_t count = 0;
    for (const struct flow_reading *flow = readings->flows;
         flow < readings->flows + readings->flow_count; flow++) {
        if (flow->row.phase != PHASE_PROBE)
            continue;
        all->probes += flow == readings->flows || flow->row.round != flow[-1].row.round;
        if (flow_mb_per_s(flow) <
            all->least_share * pair_mb_per_s(all->pass, flow->row.src, flow->row.dst))
            flows[count++] = *flow;
    }
    for (size_t first = 0, end; first < count; first = end) {
        end = load_end(flows, count, first);
        qsort(flows + first, end - first, sizeof *flows, compare_times);
        for (size_t start = first, next = first + 1; next <= end; next++)
            if (next == end || flows[next].row.time_us > SCATTER * flows[next - 1].row.time_us) {
                note_crowd(all, flows + start, (int)(next - start));
                start = next;
            }
    }
    if (all->count > 0)
        qsort(all->crowds, all->count, sizeof *all->crowds, compare_rates);
}

/* What a crowd has carried by itself, at its best. */
struct refill {
    int attempts;
    double mb_per_s;
    double slowest_mb_per_s;
};

/* Leaves out flow `omitted`, or none for -1. Plans an attempt if there are fewer than `wanted`. */
static struct refill refill(struct pass *pass, struct crowd *crowd, int omitted, int wanted)
{
    const struct readings *readings = pass->readings;
    struct load_order order = {PHASE_FILL};
    for (int i = 0; i < crowd->count; i++)
        if (i != omitted)
            *APPEND(order.flows, order.count) =
                (struct retest){crowd->flows[i].row.src, crowd->flows[i].row.dst};
    struct refill best = {0};
    for (size_t first = 0, end; first < readings->flow_count; first = end) {
        const struct flow_reading *flows = readings->flows + first;
        end = load_end(readings->flows, readings->flow_count, first);
        bool same = flows->row.phase == PHASE_FILL && end - first == order.count;
        struct refill own = {best.attempts + 1, 0, INFINITY};
        for (size_t i = 0; same && i < order.count; i++) {
            same = flows[i].row.src == order.flows[i].src && flows[i].row.dst == order.flows[i].dst;
            own.mb_per_s += flow_mb_per_s(&flows[i]);
            own.slowest_mb_per_s = fmin(own.slowest_mb_per_s, flow_mb_per_s(&flows[i]));
        }
        best.attempts += same;
        best = same && own.mb_per_s > best.mb_per_s ? own : best;
    }
    if (best.attempts < wanted) {
        *APPEND(pass->plan->loads, pass->plan->load_count) = order;
        pass->plan->repeats_load |= best.attempts > 0;
    } else {
        free(order.flows);
    }
    return best;
}

/* By itself it carries the same, and as evenly. Without any one of its flows, each of the others
 * gains at least half of what it should, and together they gain no more. Most crowds that are not
 * on one cable fail the first two of these fills, so the others wait for them. */
static enum proof weigh_crowd(const struct collisions *all, struct crowd *crowd)
{
    double share = crowd->mb_per_s / crowd->count;
    double gained = (share + fmin(crowd->mb_per_s / (crowd->count - 1), crowd->host_mb_per_s)) / 2;
    bool open = false;
    for (int omitted = -1; crowd->proof == UNWEIGHED && omitted < crowd->count; omitted++) {
        struct refill rest = refill(all->pass, crowd, omitted, 1);
        open |= rest.attempts == 0;
        if (rest.attempts > 0 &&
            (rest.mb_per_s > UNDISTURBED * crowd->mb_per_s ||
             rest.slowest_mb_per_s < (omitted < 0 ? share / UNDISTURBED : gained)))
            crowd->proof = REFUTED;
        else if (omitted == 0 && open)
            crowd->proof = UNTRIED;
    }
    if (crowd->proof == UNWEIGHED)
        crowd->proof = open ? LIKELY : ONE_CABLE;
    return crowd->proof;
}

/* The widest cable of a level, or the first of one cut on it, from `least` up. Most wider crowds
 * are on several cables, so it gives up after a few of those. */
static double find_cable(const struct collisions *all, int level, int node, double least)
{
    double widest = 0;
    int tries = 0;
    for (struct crowd *crowd = all->crowds; crowd < all->crowds + all->count && tries < CROWD_TRIES;
         crowd++) {
        if (crowd->lowest != level || crowd->highest != level || crowd->mb_per_s < least ||
            (node >= 0 && crowd->nodes[SENDER] != node && crowd->nodes[RECEIVER] != node))
            continue;
        tries++;
        if (weigh_crowd(all, crowd) < LIKELY)
            continue;
        widest = crowd->proof == ONE_CABLE ? crowd->mb_per_s : widest;
        least = node >= 0 ? INFINITY : crowd->mb_per_s / all->least_share;
        tries = 0;
    }
    return widest;
}

/* What the crowd's cable should carry if it is short of that wherever it is, and else 0. Each cut
 * must have a wider one of its own, since its design may be more cables that are all narrower. */
static double expected_of(const struct collisions *all, struct crowd *crowd)
{
    const struct node *nodes = all->tree->nodes;
    double least = crowd->mb_per_s / all->least_share;
    /* In a dragonfly, flows between groups also meet on the cables of the level below. */
    for (int level = LEVEL_LEAF; level <= crowd->highest; level++)
        if (all->cable_mb_per_s[level] < least &&
            (level >= crowd->lowest || UNDISTURBED * all->cable_mb_per_s[level] > crowd->mb_per_s))
            return 0;
    if (is_behind_fault(all->pass, crowd->flows->row.src) ||
        is_behind_fault(all->pass, crowd->flows->row.dst))
        return 0;
    double expected = weigh_crowd(all, crowd) == ONE_CABLE ? INFINITY : 0;
    for (enum end end = SENDER; end <= RECEIVER; end++)
        for (int node = crowd->nodes[end];
             expected > 0 && node >= 0 && nodes[node].level <= crowd->highest;
             node = nodes[node].parent) {
            double usual = all->cable_mb_per_s[nodes[node].level];
            expected = fmin(expected, find_cable(all, nodes[node].level, node,
                                                 fmax(least, all->least_share * usual)));
        }
    return expected;
}

/* A short crowd is run again, whole, until it is proven. */
static void judge_crowds(struct collisions *all)
{
    struct pass *pass = all->pass;
    struct shortfalls found = {0};
    for (struct crowd *crowd = all->crowds; crowd < all->crowds + all->count; crowd++) {
        double expected = expected_of(all, crowd);
        if (expected == 0)
            continue;
        struct refill whole = refill(pass, crowd, -1, LOAD_ATTEMPTS);
        if (whole.attempts < LOAD_ATTEMPTS)
            sentence_add(&pass->verdict->gaps, "not all cables have been shown to carry enough");
        else if (whole.mb_per_s < all->least_share * expected)
            note_shortfall(&found, crowd->flows, crowd->count, whole.mb_per_s, expected);
    }
    blame_shortfalls(pass, &found, NULL);
}

/* Sound hosts offer from three quarters to one and a half times what the cut can carry. Every other
 * probe stays as near as it can, where no narrower cut is in the way. */
static struct load_order draw_probe(const struct collisions *all, int cut, uint64_t number)
{
    const struct pass *pass = all->pass;
    const struct node *node = &all->tree->nodes[cut];
    size_t *order = allocate(pass->hosts, sizeof *order);
    size_t count = 0;
    for (int host = 0; host < pass->hosts; host++)
        if (pass->plan->sound[host])
            order[count++] = host;
    uint64_t state = random_stream(number, cut);
    random_shuffle(&state, order, count);
    double wanted =
        pass->survey->cuts[cut].mb_per_s[SENDER] * (0.75 + 0.25 * (double)(number / 2 % 4));
    struct load_order probe = {PHASE_PROBE};
    size_t inside = 0;
    for (int level = node->level + 1; level <= all->tree->depth; level++)
        for (size_t i = 0; i < count && wanted > 0; i++) {
            int meeting = tree_level(all->tree, node->hosts[0], (int)order[i]);
            if (number % 2 ? meeting != level : meeting <= node->level || level > node->level + 1)
                continue;
            while (inside < count && all->tree->node_of[node->level][order[inside]] != cut)
                inside++;
            if (inside == count)
                break;
            wanted -= pair_mb_per_s(pass, (int)order[inside], (int)order[i]);
            *APPEND(probe.flows, probe.count) = (struct retest){order[inside++], order[i]};
        }
    free(order);
    return probe;
}

/* The probes are a fixed series, of which the first `all->probes` have been measured. */
static void plan_probes(struct collisions *all, int level, int count, uint64_t first_number)
{
    const struct tree *tree = all->tree;
    int *cuts = allocate(tree->node_count, sizeof *cuts);
    int cut_count = 0;
    for (int node = tree->host_count; node < tree->node_count - 1; node++)
        if (tree->nodes[node].level == level && tree->nodes[node].count > 1 &&
            all->pass->survey->cuts[node].attempts > 0)
            cuts[cut_count++] = node;
    for (int i = 0; cut_count > 0 && i < count; i++) {
        struct load_order probe =
            draw_probe(all, cuts[i % cut_count], first_number + i / cut_count + i % cut_count);
        bool due = probe.count > 1 && all->probes == 0;
        all->probes -= probe.count > 1 && !due;
        all->pass->probed |= probe.count > 1;
        if (due)
            *APPEND(all->pass->plan->loads, all->pass->plan->load_count) = probe;
        else
            free(probe.flows);
    }
    free(cuts);
}

/* Flows that slow each other though no cut is full have no choice of cables. */
static bool are_routes_fixed(const struct collisions *all)
{
    bool fixed = false;
    for (struct crowd *crowd = all->crowds;
         !fixed && crowd < all->crowds + MIN(all->count, CROWD_TRIES); crowd++)
        fixed = crowd->proof == UNTRIED ||
                UNDISTURBED * refill(all->pass, crowd, -1, 1).mb_per_s <
                    fmin(crowd->count * crowd->host_mb_per_s, crowd->cut_mb_per_s);
    return fixed;
}

void judge_collisions(struct pass *pass)
{
    const struct tree *tree = pass->tree;
    struct collisions all = {pass, tree, 1 - pass->criteria->tolerances.bandwidth};
    double slowest_host = INFINITY;
    for (int host = 0; host < pass->hosts; host++)
        if (pass->plan->sound[host])
            slowest_host = fmin(slowest_host, host_mb_per_s(pass, host, SENDER));
    find_crowds(&all);
    for (int level = LEVEL_LEAF; level < tree->depth; level++)
        plan_probes(&all, level, SCOUTING_PROBES, 0);
    bool adapt = pass->probed;
    for (int level = LEVEL_LEAF; level < tree->depth; level++) {
        all.cable_mb_per_s[level] = find_cable(&all, level, -1, 0);
        adapt &= all.cable_mb_per_s[level] == 0;
    }
    pass->routes_adapt = adapt && !are_routes_fixed(&all) && pass->plan->load_count == 0;
    for (int level = LEVEL_LEAF; level < tree->depth && pass->plan->load_count == 0; level++)
        if (all.least_share * all.cable_mb_per_s[level] > slowest_host)
            plan_probes(&all, level, PROBES_A_CUT * tree_count(tree, level), SCOUTING_PROBES);
    if (pass->plan->load_count == 0)
        judge_crowds(&all);
    free(all.crowds);
    free(all.sorted);
}
