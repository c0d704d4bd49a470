/* A cable that is faster than a host's link can lose a quarter and still carry any one pair. With
 * routes, it is given enough flows to fill it, unless the loads on its cut have done so. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "verdict/pass/pass.h"

/* One direction of a cable. */
struct hop_load {
    double most_mb_per_s;     /* that it has carried */
    double full_mb_per_s;     /* that flows of its own have offered it */
    double expected_mb_per_s; /* once it is proven short of that */
    bool wide;
    int attempts;
    const struct flow_reading *group; /* those flows, at the last attempt */
    int group_size;
    int cut; /* that flows have crossed on it: twice the node, plus the end; or 0 */
    struct traffic {
        const struct flow_reading *round; /* the one at hand, by its first flow */
        const struct flow_reading *first;
        double sum;
        double offered;
        int flows;
    } now;
};

/* What a flow could carry by itself; 0 if its way has a fault that has been named. */
static double own_rate(const struct pass *pass, const struct reading *row, const int *hops,
                       int count)
{
    if (is_behind_fault(pass, row->src) || is_behind_fault(pass, row->dst))
        return 0;
    double own = pair_mb_per_s(pass, row->src, row->dst);
    for (int i = 0; i < count; i++) {
        if (pass->blamed_cables[hops[i] / 2] ||
            pass->blamed_switches[hop_switch(pass->topology, hops[i], SENDER)] ||
            pass->blamed_switches[hop_switch(pass->topology, hops[i], RECEIVER)])
            return 0;
        own = fmin(own, pass->topology->cables[hops[i] / 2].speed.mb_per_s);
    }
    return own;
}

/* In a tree, a way climbs a level with each cable of its first half. */
static int cut_at(const struct tree *tree, const struct reading *row, int hop, int hops)
{
    enum end end = 2 * hop >= hops;
    int level = MIN(end == SENDER ? hop + 1 : hops - hop, tree->depth);
    return 2 * tree->node_of[level][host_at(row, end)] + (int)end;
}

/* A fill is made of groups that share no cable with each other. A group fills those that all its
 * flows cross. `pace` becomes the best share of its own rate that a flow has reached. */
static void note_load(const struct pass *pass, struct hop_load *loads,
                      const struct flow_reading *flows, size_t count, double *pace)
{
    bool fill = flows->row.phase == PHASE_FILL;
    for (int summed = 0; summed <= fill; summed++)
        for (const struct flow_reading *flow = flows; flow < flows + count; flow++) {
            int hops[ROUTE_HOPS_MAX];
            int hop_count =
                survey_route(pass->survey, pass->topology, flow->row.src, flow->row.dst, hops);
            double own = own_rate(pass, &flow->row, hops, hop_count);
            *pace = own > 0 ? fmax(*pace, fmin(flow_mb_per_s(flow) / own, 1)) : *pace;
            int group = 2;
            for (int i = 0; summed && i < hop_count; i++)
                group = (int)fmax(group, loads[hops[i]].now.flows);
            for (int i = 0; i < hop_count; i++) {
                struct hop_load *load = &loads[hops[i]];
                if (load->now.round != flows)
                    load->now = (struct traffic){flows, flow};
                if (!summed) {
                    load->now.sum += flow_mb_per_s(flow);
                    load->now.offered += own;
                    load->now.flows++;
                    load->cut = cut_at(pass->tree, &flow->row, i, hop_count);
                    load->most_mb_per_s = fmax(load->most_mb_per_s, load->now.sum);
                } else if (load->now.first == flow && load->now.flows == group) {
                    load->attempts++;
                    load->group = flow;
                    load->group_size = group;
                    load->full_mb_per_s = fmax(load->full_mb_per_s, load->now.offered);
                }
            }
        }
}

/* The most that any cable of this one's speed has carried. */
static double best_of_like(const struct topology *topology, const struct hop_load *loads,
                           size_t hop)
{
    double rate = topology->cables[hop / 2].speed.mb_per_s;
    double best = 0;
    for (size_t like = 0; like < 2 * topology->cable_count; like++)
        if (topology->cables[like / 2].speed.mb_per_s == rate)
            best = fmax(best, fmin(loads[like].most_mb_per_s, rate));
    return best;
}

/* A cable is held to the best of its like. If that is short of what its ports should carry, the
 * fault is the fabric's. */
static void judge_hop(struct pass *pass, struct hop_load *loads, size_t hop, double payload,
                      double pace)
{
    struct hop_load *load = &loads[hop];
    double least_share = 1 - pass->criteria->tolerances.bandwidth;
    double best = best_of_like(pass->topology, loads, hop);
    double ports =
        pace * fmin(payload * pass->topology->cables[hop / 2].speed.mb_per_s, load->full_mb_per_s);
    bool all_short = best < least_share * ports;
    double expected = fmin(best, pace * load->full_mb_per_s);
    bool is_short = load->most_mb_per_s < least_share * expected;
    if (load->attempts < (is_short || all_short ? LOAD_ATTEMPTS : 1)) {
        *APPEND(pass->plan->hops, pass->plan->hop_count) = (int)hop;
        pass->plan->repeats_load |= load->attempts > 0;
        if (is_short || all_short)
            sentence_add(&pass->verdict->gaps, "not all cables have been shown to carry enough");
        return;
    }
    load->expected_mb_per_s = is_short ? expected : 0;
    if (all_short)
        report_node(
            pass,
            (struct finding){.metric = METRIC_CABLE,
                             .bytes = load->group->bytes,
                             .measured = best,
                             .expected = ports,
                             .criterion = CRITERION_PORTS,
                             .detail = text_format("no %s cable has carried more",
                                                   pass->topology->cables[hop / 2].speed.text)},
            pass->tree->node_count - 1);
}

/* The bounds are those of cables.c, from what each cable has carried under load. */
static void report_short(struct pass *pass, const struct hop_load *loads, size_t count)
{
    struct shortfalls found = {0};
    for (const struct hop_load *load = loads; load < loads + count; load++)
        if (load->expected_mb_per_s > 0)
            note_shortfall(&found, load->group, load->group_size, load->most_mb_per_s,
                           load->expected_mb_per_s, CRITERION_PEERS);
    size_t all = count + 2 * (size_t)pass->tree->node_count;
    double *bounds = allocate(all, sizeof *bounds);
    for (size_t i = count; i < all; i++)
        bounds[i] = INFINITY;
    for (size_t hop = 0; hop < count; hop++) {
        bounds[hop] = loads[hop].wide ? (double)found.bytes / loads[hop].most_mb_per_s : 0;
        bounds[count + loads[hop].cut] = fmin(bounds[count + loads[hop].cut], bounds[hop]);
    }
    blame_shortfalls(pass, &found, bounds);
    free(bounds);
}

void judge_wide_cables(struct pass *pass)
{
    const struct topology *topology = pass->topology;
    const struct readings *readings = pass->readings;
    double least_share = 1 - pass->criteria->tolerances.bandwidth;
    size_t count = 2 * topology->cable_count;
    struct hop_load *loads = allocate(count, sizeof *loads);
    double pace = 0;
    for (size_t first = 0, end; first < readings->flow_count; first = end) {
        end = load_end(readings->flows, readings->flow_count, first);
        note_load(pass, loads, readings->flows + first, end - first, &pace);
    }
    double payload = payload_share(pass);
    double slowest_host = slowest_host_mb_per_s(pass);
    for (size_t hop = 0; hop < count; hop++) {
        double least = least_share * topology->cables[hop / 2].speed.mb_per_s;
        loads[hop].wide = least > slowest_host;
        if (loads[hop].wide && loads[hop].most_mb_per_s < least)
            judge_hop(pass, loads, hop, payload, pace);
    }
    report_short(pass, loads, count);
    free(loads);
}
