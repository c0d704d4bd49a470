/* A cable that is faster than a host's link can lose a quarter and still carry any one pair. With
 * routes, it is given enough flows to fill it, unless the loads on its cut have done so. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "verdict/pass/pass.h"

/* One direction of a cable. */
struct hop_load {
    double most_mb_per_s;     /* that it has carried */
    double full_mb_per_s;     /* that flows of its own have offered it */
    double expected_mb_per_s; /* once it is proven short of that */
    int attempts;
    const struct flow_reading *example; /* the first of those flows */
    double sum;                         /* in the round at hand */
    size_t flows;
};

/* What a flow could carry by itself; 0 if its way has a fault that has been named. */
static double own_rate(const struct pass *pass, const struct reading *row)
{
    double own =
        fmin(host_mb_per_s(pass, row->src, SENDER), host_mb_per_s(pass, row->dst, RECEIVER));
    int hops[ROUTE_HOPS_MAX];
    for (int i = survey_route(pass->survey, pass->topology, row->src, row->dst, hops); i-- > 0;) {
        if (pass->blamed_cables[hops[i] / 2] ||
            pass->blamed_switches[hop_switch(pass->topology, hops[i], SENDER)] ||
            pass->blamed_switches[hop_switch(pass->topology, hops[i], RECEIVER)])
            return 0;
        own = fmin(own, pass->topology->cables[hops[i] / 2].speed.mb_per_s);
    }
    return own;
}

/* What the flows could have carried, if each is of hosts that have no other; else negative. */
static double offered_by(const struct pass *pass, const struct flow_reading *flows, size_t count)
{
    double offered = 0;
    for (const struct flow_reading *flow = flows; flow < flows + count; flow++) {
        for (const struct flow_reading *other = flows; other < flow; other++)
            if (other->row.src == flow->row.src || other->row.dst == flow->row.dst)
                return -1;
        offered += own_rate(pass, &flow->row);
    }
    return offered;
}

static void note_load(const struct pass *pass, struct hop_load *loads,
                      const struct flow_reading *flows, size_t count)
{
    double offered = offered_by(pass, flows, count);
    for (int summed = 0; summed < 2; summed++)
        for (const struct flow_reading *flow = flows; flow < flows + count; flow++) {
            int hops[ROUTE_HOPS_MAX];
            for (int i =
                     survey_route(pass->survey, pass->topology, flow->row.src, flow->row.dst, hops);
                 i-- > 0;) {
                struct hop_load *load = &loads[hops[i]];
                if (summed && load->flows == count && offered >= 0 && flows->row.turn == 0) {
                    load->attempts++;
                    load->example = flows;
                    load->full_mb_per_s = fmax(load->full_mb_per_s, offered);
                }
                load->sum = summed ? 0 : load->sum + flow->bytes / flow->row.time_us;
                load->flows = summed ? 0 : load->flows + 1;
                load->most_mb_per_s = fmax(load->most_mb_per_s, load->sum);
            }
        }
}

/* Whether the switch at one end has other cables that are short in this direction, and none that
 * has carried clearly more. One that the same flows pass through is no other. */
static bool is_switch_short(const struct pass *pass, const struct hop_load *loads, size_t hop,
                            enum end end)
{
    const struct topology *topology = pass->topology;
    int short_count = 0;
    for (size_t other = 0; other < 2 * topology->cable_count; other++) {
        if (hop_switch(topology, (int)other, end) != hop_switch(topology, (int)hop, end))
            continue;
        if (loads[other].most_mb_per_s > SCATTER * SCATTER * loads[hop].most_mb_per_s)
            return false;
        short_count +=
            loads[other].expected_mb_per_s > 0 && loads[other ^ 1].example != loads[hop].example;
    }
    return short_count > 1;
}

/* Any other cable that has had all the same flows, and carried no more, may be the one. */
static void report_hop(struct pass *pass, const struct hop_load *loads, size_t hop)
{
    const struct topology *topology = pass->topology;
    struct finding finding = {.metric = METRIC_UPLINK,
                              .bytes = loads[hop].example->bytes,
                              .measured = loads[hop].most_mb_per_s,
                              .expected = loads[hop].expected_mb_per_s,
                              .criterion = CRITERION_PEERS};
    int cables[ROUTE_HOPS_MAX];
    int count = 0;
    int short_switch = -1;
    for (size_t other = 0; other < 2 * topology->cable_count && count < ROUTE_HOPS_MAX; other++) {
        if (loads[other].example != loads[hop].example ||
            loads[other].most_mb_per_s > SCATTER * loads[hop].most_mb_per_s)
            continue;
        cables[count++] = (int)other / 2;
        for (enum end end = SENDER; end <= RECEIVER; end++) {
            int at = hop_switch(topology, (int)other, end);
            if (pass->blamed_cables[other / 2] || pass->blamed_switches[at])
                return;
            short_switch =
                short_switch < 0 && is_switch_short(pass, loads, other, end) ? at : short_switch;
        }
    }
    if (short_switch >= 0)
        report_switch(pass, finding, short_switch);
    else
        report_cables(pass, finding, cables, count);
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

void judge_wide_cables(struct pass *pass)
{
    const struct topology *topology = pass->topology;
    const struct readings *readings = pass->readings;
    double least_share = 1 - pass->criteria->tolerances.bandwidth;
    size_t count = 2 * topology->cable_count;
    struct hop_load *loads = allocate(count, sizeof *loads);
    for (size_t first = 0, end; first < readings->flow_count; first = end) {
        end = load_end(readings->flows, readings->flow_count, first);
        note_load(pass, loads, readings->flows + first, end - first);
    }
    double host_port = INFINITY;
    for (int host = 0; host < pass->hosts; host++)
        if (pass->survey->attachment_of[host] >= 0 && pass->plan->sound[host])
            host_port = fmin(
                host_port, topology->attachments[pass->survey->attachment_of[host]].speed.mb_per_s);
    for (size_t hop = 0; hop < count; hop++) {
        struct hop_load *load = &loads[hop];
        double rate = topology->cables[hop / 2].speed.mb_per_s;
        if (least_share * rate <= host_port || load->most_mb_per_s >= least_share * rate)
            continue;
        double expected = fmin(best_of_like(topology, loads, hop), load->full_mb_per_s);
        bool is_short = load->most_mb_per_s < least_share * expected;
        if (load->attempts < (is_short ? LOAD_ATTEMPTS : 1))
            *APPEND(pass->plan->hops, pass->plan->hop_count) = (int)hop;
        if (is_short && load->attempts < LOAD_ATTEMPTS)
            sentence_add(&pass->verdict->gaps, "not all cables have been shown to carry enough");
        else if (is_short)
            load->expected_mb_per_s = expected;
    }
    for (size_t hop = 0; hop < count; hop++)
        if (loads[hop].expected_mb_per_s > 0)
            report_hop(pass, loads, hop);
    free(loads);
}
