/* A cable that is faster than a host's link can lose a quarter and still carry any one pair. With
 * routes, it is given enough flows to fill it, unless the loads on its cut have done so. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "verdict/pass.h"

/* One direction of a cable. */
struct hop_load {
    double most_mb_per_s; /* that it has carried */
    double full_mb_per_s; /* that flows of its own have offered it in vain; 0 if they have not */
    int attempts;
    const struct flow_reading *example; /* the first of those flows */
    double sum;                         /* in the round at hand */
    size_t flows;
};

/* If the flows are of hosts that have no other, and something held them all back, what they could
 * have carried; else 0. Negative if a host has several. */
static double offered_in_vain(const struct pass *pass, const struct flow_reading *flows,
                              size_t count, double least_share)
{
    double offered = 0;
    bool held_back = true;
    for (const struct flow_reading *flow = flows; flow < flows + count; flow++) {
        for (const struct flow_reading *other = flows; other < flow; other++)
            if (other->row.src == flow->row.src || other->row.dst == flow->row.dst)
                return -1;
        double own = fmin(host_mb_per_s(pass, flow->row.src, SENDER),
                          host_mb_per_s(pass, flow->row.dst, RECEIVER));
        held_back &= flow->bytes / flow->row.time_us <= least_share * own;
        offered += own;
    }
    return held_back ? offered : 0;
}

static void note_load(const struct pass *pass, struct hop_load *loads,
                      const struct flow_reading *flows, size_t count, double least_share)
{
    double offered = offered_in_vain(pass, flows, count, least_share);
    for (int summed = 0; summed < 2; summed++)
        for (const struct flow_reading *flow = flows; flow < flows + count; flow++) {
            int hops[ROUTE_HOPS_MAX];
            for (int i = survey_route(pass->survey, &pass->criteria->topology, flow->row.src,
                                      flow->row.dst, hops);
                 i-- > 0;) {
                struct hop_load *load = &loads[hops[i]];
                if (summed && load->flows == count && offered >= 0) {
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

/* Names the cable, and any other that has had all the same flows and carried no more. */
static void report_hop(struct pass *pass, const struct hop_load *loads, size_t hop, double expected)
{
    int cables[ROUTE_HOPS_MAX];
    int count = 0;
    for (size_t other = 0; other < 2 * pass->criteria->topology.cable_count; other++)
        if (loads[other].example == loads[hop].example && count < ROUTE_HOPS_MAX &&
            loads[other].most_mb_per_s <= SCATTER * loads[hop].most_mb_per_s)
            cables[count++] = (int)other / 2;
    report_cables(pass,
                  (struct finding){.metric = METRIC_UPLINK,
                                   .bytes = loads[hop].example->bytes,
                                   .measured = loads[hop].most_mb_per_s,
                                   .expected = expected,
                                   .criterion = CRITERION_PEERS},
                  cables, count);
}

void judge_wide_cables(struct pass *pass)
{
    const struct topology *topology = &pass->criteria->topology;
    const struct readings *readings = pass->readings;
    double least_share = 1 - pass->criteria->tolerances.bandwidth;
    size_t count = 2 * topology->cable_count;
    struct hop_load *loads = allocate(count, sizeof *loads);
    for (size_t first = 0, end; first < readings->flow_count; first = end) {
        end = load_end(readings->flows, readings->flow_count, first);
        note_load(pass, loads, readings->flows + first, end - first, least_share);
    }
    double host_port = INFINITY;
    for (int host = 0; host < pass->hosts; host++)
        if (pass->survey->attachment_of[host] >= 0 && pass->plan->sound[host])
            host_port = fmin(
                host_port, topology->attachments[pass->survey->attachment_of[host]].speed.mb_per_s);
    double rate = 0;
    double best = 0; /* of the cables of that rate */
    for (size_t hop = 0; hop < count; hop++) {
        if (topology->cables[hop / 2].speed.mb_per_s != rate) {
            rate = topology->cables[hop / 2].speed.mb_per_s;
            best = 0;
            for (size_t like = 0; like < count; like++)
                if (topology->cables[like / 2].speed.mb_per_s == rate)
                    best = fmax(best, fmin(loads[like].most_mb_per_s, rate));
        }
        const struct hop_load *load = &loads[hop];
        if (least_share * rate <= host_port)
            continue;
        double expected = load->attempts > 0 ? fmin(best, load->full_mb_per_s) : rate;
        if (load->most_mb_per_s >= least_share * expected)
            continue;
        if (load->attempts >= LOAD_ATTEMPTS) {
            report_hop(pass, loads, hop, expected);
            continue;
        }
        *APPEND(pass->plan->cables, pass->plan->cable_count) =
            (struct cable_load){(int)hop, (int)ceil(rate / host_port)};
        if (load->attempts > 0)
            sentence_add(&pass->verdict->gaps, "not all cables have been shown to carry enough");
    }
    free(loads);
}
