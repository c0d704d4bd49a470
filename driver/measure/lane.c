#include "measure/lane.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "measure/loops.h"

/* The first can wait for a late peer, and another can be disturbed. */
#define ROUND_TRIPS 3

static _Noreturn __attribute__((format(printf, 2, 3))) void module_failed(enum module_fault fault,
                                                                          const char *format, ...)
{
    struct problem problem = {.status = (enum status)fault};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem.text, sizeof problem.text, format, arguments);
    va_end(arguments);
    watchdog_abort(&problem);
}

static void choose_loop(struct lane *lane)
{
    /* Each is the responder's loop and the initiator's. */
    static const struct {
        timed_loop *plain[2];
        timed_loop *preposted[2];
        timed_loop *computing[2]; /* NULL for an end that does not compute */
    } loops[PATTERN_COUNT] = {
        [PATTERN_PINGPONG] = {{pong, ping}, {pong_preposted, ping_preposted}},
        [PATTERN_STREAM] = {{stream_receive, stream_send},
                            {stream_receive_preposted, stream_send},
                            {NULL, stream_send_computing}},
        [PATTERN_BIDIR] = {{bidir_exchange, bidir_exchange},
                           {bidir_exchange, bidir_exchange},
                           {bidir_exchange_computing, bidir_exchange_computing}},
        [PATTERN_ONEWAY] = {{oneway_receive, oneway_send}},
    };
    const struct method *method = lane->method;
    if (!method_is_paired(method))
        lane->run = lane->work_s > 0 ? play_both_parts_computing : play_both_parts;
    else if (lane->work_s > 0 && loops[method->pattern].computing[lane->config.initiator])
        lane->run = loops[method->pattern].computing[lane->config.initiator];
    else if (method_has(method, MODULE_PREPOST | MODULE_BURST))
        lane->run = loops[method->pattern].preposted[lane->config.initiator];
    else
        lane->run = loops[method->pattern].plain[lane->config.initiator];
}

static bool has_peer(const struct lane *lane)
{
    return lane->config.peer != MPI_PROC_NULL && lane->config.peer != lane->config.rank;
}

static void tell_watchdog(const struct lane *lane, const char *stage)
{
    const char *variant = lane->module->variants[lane->method->variant].name;
    int peer = lane->config.peer;
    if (has_peer(lane))
        watchdog_doing("with rank %d on %s, in %s:%s at %s", peer, job_host(lane->job, peer),
                       lane->module->name, variant, stage);
    else
        watchdog_doing("in %s:%s at %s", lane->module->name, variant, stage);
}

void lane_open(struct lane *lane, const struct job *job, const struct method *method, MPI_Comm comm,
               int peer, bool initiator)
{
    *lane = (struct lane){
        .method = method,
        .module = method->module,
        .job = job,
        .config = method_config(method, job->control.ranks),
        .state = allocate(1, method->module->state_bytes),
    };
    lane->config.comm = comm;
    lane->config.rank = job->control.rank;
    lane->config.peer = peer;
    lane->config.initiator = initiator;
    lane->config.crowded = job->oversubscribed;
    lane->config.host_of = job->host_of;
    lane->config.in_flight = layout_in_flight(method);
    lane->config.fail = module_failed;
    choose_loop(lane);
    tell_watchdog(lane, "set-up");
    lane->module->Setup(lane->state, &lane->config);
}

void lane_close(struct lane *lane)
{
    tell_watchdog(lane, "clean-up");
    if (lane->module->Cleanup)
        lane->module->Cleanup(lane->state);
    free(lane->state);
}

static struct module_needs needs_of(const struct lane *lane, size_t bytes)
{
    struct module_needs needs = {
        .from_bytes = bytes,
        .to_bytes = bytes,
        .shrink = "--sizes",
        .units = 1,
        .payload_bytes = (double)bytes,
        .messages = 1,
        .bus_bytes = NAN,
    };
    if (lane->module->Needs)
        lane->module->Needs(lane->state, bytes, &needs);
    return needs;
}

static struct layout layout_of(const struct lane *lane, size_t bytes,
                               const struct module_needs *needs)
{
    return layout_plan(lane->method, bytes, needs, lane->job->last_cache_bytes);
}

size_t lane_slots(const struct lane *lane, size_t bytes)
{
    return MAX(method_window(lane->method, bytes),
               MIN(lane->method->window, lane->spare_bytes / MAX(bytes, 1)));
}

struct module_needs lane_include(struct lane *lane, size_t bytes)
{
    struct module_needs needs = needs_of(lane, bytes);
    struct layout layout = layout_of(lane, bytes, &needs);
    if (lane->spare_bytes > 0)
        layout.to_slots = lane_slots(lane, bytes);
    /* Rings that are sized in bytes can be up to a slot longer at a smaller size, such as one that
     * the search for steps tries. */
    if (method_pattern(lane->method)->round_trip) {
        bool cold = lane->method->buffers == BUFFERS_COLD;
        layout.from_slots += cold;
        layout.to_slots += cold || method_has(lane->method, MODULE_BURST);
    }
    regions_include(&lane->regions, &layout, &needs);
    bool staged = !residence_is_host(lane->method->memory);
    double copies = staged ? (double)needs.from_bytes + (double)needs.to_bytes : 0;
    lane->own_bytes = fmax(lane->own_bytes, (double)needs.own_bytes + copies);
    return needs;
}

int lane_memory(const struct lane *lane, bool receiving)
{
    bool local = method_has(lane->method, MODULE_LOCAL);
    return lane->method->memory.kinds[local ? receiving : !lane->config.initiator];
}

static struct pool *pool_for(const struct lane *lane, struct pools *shared, bool receiving)
{
    int kind = lane_memory(lane, receiving);
    int other = lane_memory(lane, !receiving);
    return kind == MEMORY_HOST && other != MEMORY_HOST ? &shared->pinned[other]
                                                       : &shared->plain[kind];
}

void lane_reserve(const struct lane *lane, struct pools *shared)
{
    /* An absurd request stays one, and is refused. */
    size_t bytes = (size_t)fmin(regions_total(&lane->regions), 0x1p63);
    for (int receiving = 0; receiving <= 1 && !lane->module->AllocatePool; receiving++) {
        struct pool *pool = pool_for(lane, shared, receiving);
        pool->bytes = MAX(pool->bytes, bytes);
    }
}

void lane_attach(struct lane *lane, struct pools *shared)
{
    lane->pool = pool_for(lane, shared, false);
    lane->to_pool = pool_for(lane, shared, true);
    if (!lane->module->AllocatePool)
        return;
    tell_watchdog(lane, "set-up");
    lane->pool = lane->to_pool = &lane->own_pool;
    lane->pool->bytes = (size_t)regions_total(&lane->regions);
    lane->pool->memory = lane->module->AllocatePool(lane->state, lane->pool->bytes);
    pool_write(lane->pool);
    lane_settle(lane);
}

void lane_meet(const struct lane *lane)
{
    if (method_pattern(lane->method)->all_ranks)
        control_barrier(&lane->job->control);
    else if (has_peer(lane))
        control_meet(&lane->job->control, lane->config.peer);
}

void lane_settle(const struct lane *lane)
{
    if (lane->module->Synchronize)
        lane->module->Synchronize(lane->state);
    lane_meet(lane);
    if (lane->module->Synchronize)
        lane->module->Synchronize(lane->state);
}

size_t lane_most_operations(const struct lane *lane, size_t bytes)
{
    if (!method_has(lane->method, MODULE_BURST))
        return SIZE_MAX;
    struct module_needs needs = needs_of(lane, bytes);
    return layout_of(lane, bytes, &needs).posted;
}

void lane_turn_to(struct lane *lane, size_t bytes, struct fit fit, bool check, size_t operations)
{
    /* A buffer cannot hold both payload and poison, so a check never bounces. */
    enum buffers buffers = lane->method->buffers;
    buffers = check && buffers == BUFFERS_BOUNCE ? BUFFERS_REUSE : buffers;
    tell_watchdog(lane, format_bytes(bytes).text);
    lane->needs = needs_of(lane, bytes);
    lane->layout = layout_of(lane, bytes, &lane->needs);
    layout_fit(&lane->layout, fit, check);
    struct walk walks[2];
    layout_walks(&lane->layout, lane->method, buffers, &lane->regions, lane->pool, bytes, walks);
    if (lane->to_pool != lane->pool) {
        struct walk far[2];
        layout_walks(&lane->layout, lane->method, buffers, &lane->regions, lane->to_pool, bytes,
                     far);
        walks[0].to = walks[1].to = far[0].to;
    }
    if (buffers == BUFFERS_COLD)
        pool_advance(lane->pool, &lane->layout, operations);
    lane->out = walks[!lane->config.initiator];
    lane->in = lane->posted = walks[lane->config.initiator];
    if (lane->module->Prepare)
        lane->module->Prepare(lane->state, bytes, lane->pool->memory);
}

void lane_post_ahead(struct lane *lane, size_t operations)
{
    lane->unposted = operations;
    for (size_t i = 0; i < lane->layout.posted; i++)
        post_receive(lane);
    if (lane->run == stream_receive_preposted)
        post_window(lane);
}

void lane_warm(struct lane *lane, size_t bytes, struct fit fit, size_t warm, size_t timed)
{
    lane_turn_to(lane, bytes, fit, false, warm + timed);
    lane_post_ahead(lane, warm + timed);
    if (!method_pattern(lane->method)->separated) {
        lane->run(lane, warm);
        return;
    }
    for (size_t i = 0; i < warm; i++) {
        lane_meet(lane);
        lane->run(lane, 1);
    }
}

void lane_overlap(struct lane *lane, double work_s)
{
    lane->work_s = work_s;
    choose_loop(lane);
}

void lane_resume(const struct lane *lane)
{
    tell_watchdog(lane, format_bytes(lane->out.bytes).text);
}

double lane_time(struct lane *lane, size_t operations)
{
    lane->worked_s = 0;
    int64_t start_ns = clock_ns();
    lane->run(lane, operations);
    double seconds = seconds_since(start_ns) - lane->worked_s;
    return method_pattern(lane->method)->answered && !lane->config.initiator ? 0 : seconds;
}

void lane_time_each(struct lane *lane, size_t operations, double *seconds)
{
    for (size_t i = 0; i < operations; i++) {
        if (method_pattern(lane->method)->separated)
            lane_meet(lane);
        seconds[i] = lane_time(lane, 1);
    }
}

/* Each round trip tells the peer of those before it. */
double lane_latency_s(const struct lane *lane)
{
    double shortest_s = INFINITY;
    double negated_s = 0;
    for (int trip = 0; trip <= ROUND_TRIPS; trip++) {
        negated_s = -shortest_s;
        int64_t start_ns = clock_ns();
        control_pair_max(&lane->job->control, lane->config.peer, lane->config.initiator, &negated_s,
                         1);
        if (lane->config.initiator)
            shortest_s = fmin(shortest_s, seconds_since(start_ns));
    }
    return -negated_s / 2;
}
