/* The inside of a lane: its operations, and the timed loops. The loops hold no allocation, I/O,
 * test of an option or clock read. Where two differ by a flag, it is a constant of an inlined
 * function. */
#ifndef PIPESWEEP_LOOPS_H
#define PIPESWEEP_LOOPS_H

#include <sys/param.h>

#include "base/clock.h"
#include "cluster/watchdog.h"
#include "measure/lane.h"

/* Tells the watchdog, the module and the walks of a size. */
void lane_turn_to(struct lane *lane, size_t bytes, struct fit fit, bool check, size_t operations);
/* Starts the receives that go ahead of the next `operations`, if the variant has any. */
void lane_post_ahead(struct lane *lane, size_t operations);
/* Waits for the peer, or for the whole group. */
void lane_meet(const struct lane *lane);
/* The same, and what either side has written to the pool is then seen by both. */
void lane_settle(const struct lane *lane);

/* Call a hook with the next message of a walk. */
static inline void send_next(struct lane *lane, transfer_hook *hook)
{
    struct transfer transfer = walk_next(&lane->out);
    hook(lane->state, &transfer);
}

static inline void receive_next(struct lane *lane, transfer_hook *hook)
{
    struct transfer transfer = walk_next(&lane->in);
    hook(lane->state, &transfer);
}

/* Between two clock reads that are further apart, something else had the core. */
#define UNBROKEN_NS 5000

/* For the loops that measure overlap: has the core, outside MPI, for the lane's work_s. */
static inline void compute(struct lane *lane)
{
    int64_t wanted_ns = (int64_t)(1e9 * lane->work_s);
    int64_t worked_ns = 0;
    for (int64_t before_ns = clock_ns(); worked_ns < wanted_ns;) {
        int64_t now_ns = clock_ns();
        worked_ns += MIN(now_ns - before_ns, UNBROKEN_NS);
        before_ns = now_ns;
    }
    lane->worked_s += 1e-9 * (double)worked_ns;
}

void ping(struct lane *lane, size_t operations);
void pong(struct lane *lane, size_t operations);
void ping_preposted(struct lane *lane, size_t operations);
void pong_preposted(struct lane *lane, size_t operations);
void post_receive(struct lane *lane);

void stream_send(struct lane *lane, size_t operations);
void stream_send_computing(struct lane *lane, size_t operations);
void stream_receive(struct lane *lane, size_t operations);
void stream_receive_preposted(struct lane *lane, size_t operations);
void bidir_exchange(struct lane *lane, size_t operations);
void bidir_exchange_computing(struct lane *lane, size_t operations);
void post_window(struct lane *lane);

void oneway_send(struct lane *lane, size_t operations);
void oneway_receive(struct lane *lane, size_t operations);
void play_both_parts(struct lane *lane, size_t operations);
void play_both_parts_computing(struct lane *lane, size_t operations);

#endif
