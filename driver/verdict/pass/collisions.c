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
#include "verdict/pass/pass.h"

/* That a crowd is on one cable. */
enum proof {
    UNWEIGHED,
    UNTRIED, /* its first fills are planned */
    REFUTED,
    LIKELY, /* it has stood those, and the rest are planned */
    ONE_CABLE,
};

struct crowd {
    const struct flow_reading *flows;
    int count;
    double mb_per_s;
    double host_mb_per_s; /* what its slowest pair could carry alone */
    double cut_mb_per_s;  /* the least that a cut on its way has carried */
    int meeting[2];       /* the level at which the hosts of each end meet */
    int lowest;           /* the levels of the cuts that their cable may belong to */
    int highest;
    double promise;
    enum proof proof;
};

struct collisions {
    struct pass *pass;
    const struct tree *tree;
    double least_share;
    double port_mb_per_s; /* what the slowest port between switches should carry; 0 if unknown */
    struct flow_reading *sorted; /* each probe's flows that were slowed, the fastest first */
    struct crowd *crowds;        /* the most promising first */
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

static int compare_promise(const void *first, const void *second)
{
    double a = ((const struct crowd *)first)->promise;
    double b = ((const struct crowd *)second)->promise;
    return a == b ? compare_rates(first, second) : a < b ? 1 : -1;
}

/* A cable's rate recurs, whatever the number of flows. Each rate's crowds take turns with others.
 */
static void rank_crowds(struct crowd *crowds, size_t count)
{
    qsort(crowds, count, sizeof *crowds, compare_rates);
    for (size_t first = 0, end = 0; first < count; first = end) {
        int of_size[CROWD_MOST + 1] = {0};
        while (end < count && crowds[end].mb_per_s <= SCATTER * crowds[first].mb_per_s)
            of_size[crowds[end++].count]++;
        for (size_t i = first; i < end; i++)
            crowds[i].promise =
                (double)(end - first + 1 - of_size[crowds[i].count]) / (double)(i - first + 1);
    }
    qsort(crowds, count, sizeof *crowds, compare_promise);
}

/* Flows that take up a whole cut show no cable. */
static void note_crowd(struct collisions *all, const struct flow_reading *flows, int count)
{
    const struct tree *tree = all->tree;
    struct crowd crowd = {
        flows, count, 0, INFINITY, INFINITY, {LEVEL_LEAF, LEVEL_LEAF}, .highest = LEVELS};
    int *meeting = crowd.meeting;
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
            int node = tree->node_of[level][host_at(&flows->row, end)];
            double carried = all->pass->survey->cuts[node].mb_per_s[end];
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
        rank_crowds(all->crowds, all->count);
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

/* Whether the crowd's cable may be one of this node's uplinks. */
static bool may_cross(const struct tree *tree, const struct crowd *crowd, int node)
{
    int level = tree->nodes[node].level;
    bool may = false;
    for (enum end end = SENDER; end <= RECEIVER; end++)
        may |= crowd->meeting[end] <= level && level <= crowd->highest &&
               tree->node_of[level][host_at(&crowd->flows->row, end)] == node;
    return may;
}

/* The widest cable of a level, or the first of one cut on it, from `least` up. Most wider crowds
 * are on several cables, so it gives up after a few of those. */
static double find_cable(const struct collisions *all, int level, int node, double least)
{
    double widest = 0;
    int tries = 0;
    for (struct crowd *crowd = all->crowds; crowd < all->crowds + all->count && tries < CROWD_TRIES;
         crowd++) {
        if (crowd->mb_per_s < least ||
            !(node < 0 ? crowd->lowest == level && crowd->highest == level
                       : may_cross(all->tree, crowd, node)))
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

/* What the crowd's peers carry if it is short of that wherever its cable is, and else 0. Each cut
 * must have a wider one of its own, since its design may be more cables that are all narrower. */
static double by_peers(const struct collisions *all, const struct crowd *crowd)
{
    double least = crowd->mb_per_s / all->least_share;
    if (all->pass->leaves_are_crowded)
        return 0;
    /* A dragonfly can pass for a tree. Flows between its groups also meet on the cables within one,
     * which are as fast as a host's. */
    if (crowd->lowest > LEVEL_LEAF && all->least_share * crowd->mb_per_s < crowd->host_mb_per_s)
        return 0;
    for (int level = crowd->lowest; level <= crowd->highest; level++)
        if (all->cable_mb_per_s[level] < least)
            return 0;
    double expected = INFINITY;
    for (enum end end = SENDER; end <= RECEIVER; end++)
        for (int level = crowd->meeting[end]; expected > 0 && level <= crowd->highest; level++)
            expected = fmin(expected,
                            find_cable(all, level,
                                       all->tree->node_of[level][host_at(&crowd->flows->row, end)],
                                       fmax(least, all->least_share * all->cable_mb_per_s[level])));
    return expected;
}

/* A short crowd is run again, whole, until it is proven. A few for each leaf place the fault. */
static void judge_crowds(struct collisions *all)
{
    struct pass *pass = all->pass;
    struct shortfalls found = {0};
    int *pursued = allocate(all->tree->node_count, sizeof *pursued);
    for (struct crowd *crowd = all->crowds; crowd < all->crowds + all->count; crowd++) {
        const int *leaf_of = all->tree->node_of[LEVEL_LEAF];
        int leaves[] = {leaf_of[crowd->flows->row.src], leaf_of[crowd->flows->row.dst]};
        if (is_behind_fault(pass, leaves[0]) || is_behind_fault(pass, leaves[1]) ||
            MIN(pursued[leaves[0]], pursued[leaves[1]]) >= CROWD_TRIES)
            continue;
        bool by_ports = crowd->mb_per_s < all->least_share * all->port_mb_per_s;
        double expected = by_ports ? all->port_mb_per_s : by_peers(all, crowd);
        if (expected == 0 || weigh_crowd(all, crowd) == REFUTED)
            continue;
        pursued[leaves[0]]++;
        pursued[leaves[1]]++;
        if (crowd->proof != ONE_CABLE)
            continue;
        struct refill whole = refill(pass, crowd, -1, LOAD_ATTEMPTS);
        if (whole.attempts >= LOAD_ATTEMPTS && whole.mb_per_s < all->least_share * expected)
            note_shortfall(&found, crowd->flows, crowd->count, whole.mb_per_s, expected,
                           by_ports ? CRITERION_PORTS : CRITERION_PEERS);
    }
    free(pursued);
    blame_shortfalls(pass, &found, NULL);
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
    struct collisions all = {pass, tree, 1 - pass->criteria->tolerances.bandwidth,
                             payload_share(pass) * slowest_cable_mb_per_s(pass)};
    double slowest_host = slowest_host_mb_per_s(pass);
    find_crowds(&all);
    bool adapt = false;
    for (int level = LEVEL_LEAF; level < tree->depth; level++)
        adapt |= plan_probes(pass, level, SCOUTING_PROBES, 0, &all.probes);
    for (int level = LEVEL_LEAF; level < tree->depth; level++) {
        all.cable_mb_per_s[level] = find_cable(&all, level, -1, 0);
        adapt &= all.cable_mb_per_s[level] == 0;
    }
    pass->cables_filled |=
        all.cable_mb_per_s[LEVEL_LEAF] > 0 && tree_count(tree, LEVEL_LEAF) >= PEERS_LEAST;
    pass->routes_adapt = adapt && !are_routes_fixed(&all) && pass->plan->load_count == 0;
    for (int level = LEVEL_LEAF; level < tree->depth && pass->plan->load_count == 0; level++)
        if (all.least_share * fmax(all.cable_mb_per_s[level], all.port_mb_per_s) > slowest_host) {
            plan_probes(pass, level, PROBES_A_CUT * tree_count(tree, level), SCOUTING_PROBES,
                        &all.probes);
            sentence_add(&pass->verdict->remarks,
                         "Cables between switches are faster than a host's link. Without --routes "
                         "they were filled only by chance, so a slow one can have been missed.");
        }
    if (pass->plan->load_count == 0)
        judge_crowds(&all);
    if (pass->plan->load_count > 0 && !pass->as_found)
        sentence_add(&pass->verdict->gaps, "not all cables have been shown to carry enough");
    free(all.crowds);
    free(all.sorted);
}
