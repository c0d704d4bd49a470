#include "measure/load_plan.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "folder/readings.h"

/* The messages that keep a host's link busy while others are being answered. */
#define HOST_DEPTH 4
/* A slot that spends no more than this share of its time on latency is waiting for the wire. */
#define LATENCY_SHARE 0.75
/* Each deepening at least doubles a flow that latency holds back. */
#define DEEPENINGS_MOST 8
/* The messages that a slot should carry while it is counted. */
#define SLOT_MESSAGES 4
/* Each slot's count is off by a part of a message, so n slots are off by the root of n such parts.
 * This many messages for each of them make that a fraction of a percent. */
#define MESSAGES_PER_ERROR 64
/* Flows that together carry no more than this share do not decide the plan for all. */
#define NEGLIGIBLE_SHARE 0.005
/* A plan asks for this much more than is needed, so that the next run is the last. */
#define DEPTH_MARGIN 1.5
#define TIME_MARGIN 1.25

/* A message is taken to have flowed evenly since the one before it. */
void arrivals_add(struct arrivals *arrivals, double at_s, double bytes)
{
    double last_s = arrivals->last_s;
    double bytes_per_s = bytes / fmax(at_s - last_s, 1e-9);
    if (last_s <= arrivals->from_s)
        arrivals->from_bytes = arrivals->bytes + bytes_per_s * (arrivals->from_s - last_s);
    double counted = arrivals->bytes - arrivals->from_bytes;
    if (at_s > arrivals->from_s && at_s <= arrivals->until_s) {
        arrivals->bytes_per_s = (counted + bytes) / (at_s - arrivals->from_s);
    } else if (at_s > arrivals->until_s && last_s <= arrivals->until_s &&
               arrivals->bytes_per_s > 0) {
        /* The last message speeds up as other flows stop, so it can only lower the rate. */
        counted += bytes_per_s * (arrivals->until_s - last_s);
        arrivals->bytes_per_s =
            fmin(arrivals->bytes_per_s, counted / (arrivals->until_s - arrivals->from_s));
    }
    arrivals->last_s = at_s;
    arrivals->bytes += bytes;
}

void load_plan_start(struct load_plan *plan, int hosts)
{
    int *flows_of = allocate(hosts, sizeof *flows_of);
    for (size_t i = 0; i < plan->count; i++) {
        flows_of[plan->flows[i].initiator]++;
        flows_of[plan->flows[i].responder]++;
    }
    plan->crowds = allocate(plan->count, sizeof *plan->crowds);
    for (size_t i = 0; i < plan->count; i++) {
        struct flow *flow = &plan->flows[i];
        plan->crowds[i] = MAX(flows_of[flow->initiator], flows_of[flow->responder]);
        flow->depth = howmany(HOST_DEPTH, plan->crowds[i]);
    }
    free(flows_of);
}

void load_plan_free(struct load_plan *plan)
{
    free(plan->crowds);
    free(plan->flows);
}

/* The depth that flow `i` needs, `margin` times over, as far as its hosts can take it. */
static int depth_for(const struct load_plan *plan, const struct flow_result *results, size_t i,
                     double margin)
{
    double slot_s = WINDOW_CROSSINGS * results[i].latency_s / LATENCY_SHARE;
    double wanted = ceil(margin * slot_s * results[i].rough_bytes_per_s / (double)plan->bytes);
    int most = WINDOW_MESSAGES_MOST / plan->crowds[i];
    return (int)fmax(fmin(wanted, most), plan->flows[i].depth);
}

static bool deepen(struct load_plan *plan, const struct flow_result *results, double total)
{
    double held_back = 0;
    for (size_t i = 0; i < plan->count; i++)
        if (depth_for(plan, results, i, 1) > plan->flows[i].depth)
            held_back += results[i].rough_bytes_per_s;
    if (held_back <= NEGLIGIBLE_SHARE * total || plan->deepenings == DEEPENINGS_MOST)
        return false;
    plan->deepenings++;
    for (size_t i = 0; i < plan->count; i++)
        plan->flows[i].depth = depth_for(plan, results, i, DEPTH_MARGIN);
    return true;
}

/* What the flows carry whose slots get through too few messages in this time. */
static double undercounted(const struct load_plan *plan, const struct flow_result *results,
                           double counted_s)
{
    double bytes_per_s = 0;
    for (size_t i = 0; i < plan->count; i++)
        if (results[i].rough_bytes_per_s * counted_s <
            (double)plan->bytes * SLOT_MESSAGES * plan->flows[i].depth)
            bytes_per_s += results[i].rough_bytes_per_s;
    return bytes_per_s;
}

static double needed_s(const struct load_plan *plan, const struct flow_result *results,
                       double total)
{
    double slots = 0;
    double wait_s = 0;
    for (size_t i = 0; i < plan->count; i++) {
        slots += plan->flows[i].depth;
        wait_s = fmax(wait_s, results[i].wait_s);
    }
    double counted_s = MESSAGES_PER_ERROR * sqrt(slots) * (double)plan->bytes / total;
    while (undercounted(plan, results, counted_s) > NEGLIGIBLE_SHARE * total)
        counted_s *= 1.05;
    /* Hosts start up to the longest wait apart, and all must have before any counts. */
    return fmax((counted_s + wait_s) / (1 - LOAD_SETTLING_SHARE), wait_s / LOAD_SETTLING_SHARE);
}

bool load_plan_revise(struct load_plan *plan, const struct flow_result *results)
{
    double total = 0;
    for (size_t i = 0; i < plan->count; i++)
        total += results[i].rough_bytes_per_s;
    if (deepen(plan, results, total))
        return true;
    double duration_s = needed_s(plan, results, total);
    if (plan->duration_s >= fmax(duration_s, plan->least_s))
        return false;
    plan->duration_s = fmax(TIME_MARGIN * duration_s, plan->least_s);
    return true;
}
