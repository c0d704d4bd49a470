/* A load: runs of many flows at once, until one in each direction is deep and long enough. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "accept/crew_order.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "measure/load.h"
#include "modules/support/platform.h"

/* Large enough to fill a link, and small enough that many flows each get many through. */
#define LOAD_BYTES (256 * KIB)
/* Of a cut's least time. Probes and fills are many, and have few flows to settle. */
#define BRIEF_SHARE 0.1

/* On rank 0. A member reports on each of its flows, in their order. */
struct gathering {
    const struct load_plan *plan;
    int turn;
    struct flow_result *results; /* by flow */
};

static size_t message_bytes(const struct crew *crew)
{
    return MIN(LOAD_BYTES, crew->setup.max_bytes);
}

static int receiver_of(const struct flow *flow, int turn)
{
    return turn == 0 ? flow->responder : flow->initiator;
}

static void gather(void *context, int member, const void *data)
{
    struct gathering *gathering = context;
    const struct flow_result *arrived = data;
    for (size_t i = 0; i < gathering->plan->count; i++) {
        const struct flow *flow = &gathering->plan->flows[i];
        if (flow->initiator != member && flow->responder != member)
            continue;
        struct flow_result *result = &gathering->results[i];
        double wait_s = fmax(result->wait_s, arrived->wait_s);
        double latency_s = fmin(result->latency_s, arrived->latency_s);
        if (member == receiver_of(flow, gathering->turn))
            *result = *arrived;
        result->wait_s = wait_s;
        result->latency_s = latency_s;
        arrived++;
    }
}

static struct load own_part(const struct crew *crew, const struct flow *flows, int turn)
{
    const struct pair_setup *setup = &crew->setup;
    const struct pool *from = &setup->pools.plain[setup->memory.kinds[0]];
    const struct pool *to = &setup->pools.plain[setup->memory.kinds[1]];
    struct load load = {&setup->job, setup->comm, from->memory,
                        to->memory,  to->bytes,   message_bytes(crew)};
    int member = crew->control.rank;
    for (size_t i = 0; i < crew->order->flows; i++) {
        const struct flow *flow = &flows[i];
        if (flow->initiator != member && flow->responder != member)
            continue;
        int partner = flow->initiator == member ? flow->responder : flow->initiator;
        *APPEND(load.ends, load.count) = (struct flow_end){crew->members->rank_of[partner],
                                                           member != receiver_of(flow, turn),
                                                           flow->depth,
                                                           i,
                                                           {.latency_s = INFINITY}};
    }
    return load;
}

/* On every member. `gathering` is NULL except on rank 0. */
static void carry_out(struct crew *crew, struct gathering *gathering, struct flow *flows)
{
    const struct order *order = crew->order;
    control_broadcast(&crew->control, flows, order->flows * sizeof *flows, 0);
    struct load load = own_part(crew, flows, order->turn);
    crew_await(crew, 0, load.count > 0);
    if (order->fresh && load.count > 0)
        load_find_latencies(&load);
    /* The first wait shows who is missing. The second is short, and bounds how far apart the
     * members start. */
    crew_line_up(crew, crew->workload.timeout_s);
    int64_t ready_ns = clock_ns();
    control_barrier(&crew->control);
    crew_await(crew, 0, load.count > 0);
    if (load.count > 0)
        load_run(&load, order->duration_s, seconds_since(ready_ns));

    struct flow_result *results = allocate(load.count, sizeof *results);
    for (size_t i = 0; i < load.count; i++)
        results[i] = load.ends[i].result;
    /* What is in flight at the end arrives within the timeout, or a flow's end reports a stall. */
    crew_report(crew,
                (struct report){results, load.count * sizeof *results,
                                order->flows * sizeof *results, gather, gathering},
                order->duration_s + crew->workload.timeout_s);
    free(results);
    free(load.ends);
}

void crew_serve_load(struct crew *crew)
{
    struct flow *flows = allocate(crew->order->flows, sizeof *flows);
    carry_out(crew, NULL, flows);
    free(flows);
}

static void run_turn(struct crew *crew, struct load_plan *plan, struct gathering *gathering)
{
    struct order *order = crew->order;
    order->turn = gathering->turn;
    plan->duration_s = 0;
    do {
        for (size_t i = 0; i < plan->count; i++)
            gathering->results[i].wait_s = 0;
        order->duration_s = plan->duration_s;
        crew_order(crew, TASK_LOAD);
        carry_out(crew, gathering, plan->flows);
        order->fresh = false;
    } while (load_plan_revise(plan, gathering->results));
}

double *crew_load(struct crew *crew, const struct round *round, uint64_t *bytes)
{
    *bytes = message_bytes(crew);
    struct load_plan plan = {allocate(round->count, sizeof *plan.flows), round->count, *bytes,
                             platform.least_load_s *
                                 (round->phase == PHASE_LOAD ? 1 : BRIEF_SHARE)};
    struct gathering gathering = {&plan,
                                  .results = allocate(plan.count, sizeof *gathering.results)};
    for (size_t i = 0; i < plan.count; i++) {
        plan.flows[i] = (struct flow){round->pairs[i].initiator, round->pairs[i].responder};
        gathering.results[i].latency_s = INFINITY;
    }
    load_plan_start(&plan, crew->control.ranks);
    crew_cast(crew, round);
    crew->order->flows = plan.count;
    crew->order->fresh = true;

    double *mb_per_s = allocate(2 * plan.count, sizeof *mb_per_s);
    for (; plan.count > 0 && gathering.turn < phase_turns(round->phase); gathering.turn++) {
        run_turn(crew, &plan, &gathering);
        for (size_t i = 0; i < plan.count; i++)
            mb_per_s[2 * i + gathering.turn] = gathering.results[i].bytes_per_s / 1e6;
    }
    free(gathering.results);
    load_plan_free(&plan);
    return mb_per_s;
}
