/* With routes: what the readings prove of each cable, and pairs for those that are left. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "verdict/pass/pass.h"

int survey_route(const struct survey *survey, const struct topology *topology, int src, int dst,
                 int hops[ROUTE_HOPS_MAX])
{
    int from = survey->attachment_of[src];
    int to = survey->attachment_of[dst];
    return topology->routed && from >= 0 && to >= 0 ? topology_route(topology, from, to, hops) : -1;
}

static int round_trip(const struct pass *pass, int src, int dst, int hops[2 * ROUTE_HOPS_MAX])
{
    int out = survey_route(pass->survey, pass->topology, src, dst, hops);
    int back = out < 0 ? -1 : survey_route(pass->survey, pass->topology, dst, src, hops + out);
    return back < 0 ? -1 : out + back;
}

int cables_of(const struct pairs *pairs, int src, int dst, int hops[2 * ROUTE_HOPS_MAX])
{
    const struct pass *pass = pairs->pass;
    return pairs->latency ? round_trip(pass, src, dst, hops)
                          : survey_route(pass->survey, pass->topology, src, dst, hops);
}

/* One direction of a cable. */
struct hop_state {
    bool proven;  /* by a fast reading between sound hosts of the fastest generation */
    bool suspect; /* a quiet reading was slow */
    bool planned;
    int tries; /* quiet readings */
};

static bool is_due(const struct hop_state *state)
{
    return !state->proven && !state->planned && state->tries < CABLE_TRIES;
}

/* Takes pairs that cross many cables that are due and at most one that has been slow; then any of
 * the second kind; then any; and at last those of slower hosts. */
static void plan_pair(struct pass *pass, struct hop_state *states, int host, int partner, int sweep)
{
    int hops[2 * ROUTE_HOPS_MAX];
    int count = round_trip(pass, host, partner, hops);
    int due = 0;
    int suspects = 0;
    for (int i = 0; i < count; i++) {
        due += is_due(&states[hops[i]]);
        suspects += !states[hops[i]].proven && states[hops[i]].suspect;
    }
    if (due == 0 || (sweep == 0 && 2 * due <= count) || (sweep < 2 && suspects > 1))
        return;
    for (int i = 0; i < count; i++)
        states[hops[i]].planned = true;
    plan_retest(pass, (struct retest){host, partner}, pass->owes_retests);
}

static void plan_pairs(const struct pairs *pairs, struct hop_state *states, size_t count,
                       const bool *fast)
{
    struct pass *pass = pairs->pass;
    int hosts = pairs->hosts;
    int step = scrambling_step(hosts);
    for (int sweep = 0; sweep < 4; sweep++) {
        size_t first_due = 0;
        while (first_due < count && !is_due(&states[first_due]))
            first_due++;
        for (int turn = 0; first_due < count && turn < hosts; turn++)
            for (int host = 0; host < hosts; host++) {
                int partner = partner_in_turn(host, turn, step, hosts);
                if (host < partner && pass->plan->sound[host] && pass->plan->sound[partner] &&
                    (sweep == 3 || (fast[host] && fast[partner])) &&
                    !cell_of(pairs, host, partner)->quiet)
                    plan_pair(pass, states, host, partner, sweep);
            }
    }
}

/* By host, whether it is of the fastest generation. The caller frees them. */
static bool *find_fast(const struct pairs *pairs)
{
    double least_us = INFINITY;
    for (int host = 0; host < pairs->hosts; host++)
        least_us = fmin(least_us, pairs->ends[host][SENDER].peers_us);
    bool *fast = allocate(pairs->hosts, sizeof *fast);
    for (int host = 0; host < pairs->hosts; host++)
        fast[host] = pairs->latency || pairs->ends[host][SENDER].peers_us <= SCATTER * least_us;
    return fast;
}

double *bound_cables(const struct pairs *pairs)
{
    struct pass *pass = pairs->pass;
    if (!pass->topology->routed)
        return NULL;
    size_t count = 2 * pass->topology->cable_count;
    size_t all = count + 2 * (size_t)pass->tree->node_count;
    double *bounds = allocate(all, sizeof *bounds);
    struct hop_state *states = allocate(count, sizeof *states);
    bool *fast = find_fast(pairs);
    for (size_t hop = 0; hop < all; hop++)
        bounds[hop] = INFINITY;
    for (int src = 0; src < pairs->hosts; src++)
        for (int dst = 0; dst < pairs->hosts; dst++) {
            const struct cell *cell = cell_of(pairs, src, dst);
            int hops[2 * ROUTE_HOPS_MAX];
            double value = cell->time_us - (pairs->latency ? cell->expected_us : 0);
            for (int level = cell->time_us > 0 ? tree_level(pass->tree, src, dst) : 0;
                 level-- > LEVEL_LEAF;)
                for (enum end end = SENDER; end <= RECEIVER; end++) {
                    double *bound =
                        &bounds[count +
                                2 * (size_t)pass->tree->node_of[level][end == SENDER ? src : dst] +
                                end];
                    *bound = fmin(*bound, value);
                }
            bool sound = pass->plan->sound[src] && pass->plan->sound[dst];
            for (int i = cell->time_us > 0 ? cables_of(pairs, src, dst, hops) : 0; i-- > 0;) {
                bounds[hops[i]] = fmin(bounds[hops[i]], value);
                states[hops[i]].proven |= sound && fast[src] && fast[dst] && !is_slow(cell);
                states[hops[i]].suspect |= sound && is_slow(cell) && cell->quiet;
                states[hops[i]].tries += sound && cell->quiet;
            }
        }
    if (pass->run->scope != SCOPE_HOST)
        plan_pairs(pairs, states, count, fast);
    size_t crossed = 0;
    for (size_t hop = 0; hop < count; hop += 2)
        crossed += fmin(bounds[hop], bounds[hop + 1]) < INFINITY;
    if (crossed > pass->survey->cable_count)
        pass->survey->cable_count = crossed;
    free(fast);
    free(states);
    return bounds;
}
