/* stream and bidir: a window of messages in flight at once. */
#include "measure/loops.h"

static void start_sends(struct lane *lane)
{
    for (size_t i = 0; i < lane->layout.window; i++)
        send_next(lane, lane->module->StartSend);
}

static void start_receives(struct lane *lane)
{
    for (size_t i = 0; i < lane->layout.depth; i++)
        receive_next(lane, lane->module->StartRecv);
}

/* Starts each further receive of a window as the oldest one finishes. */
static void slide(struct lane *lane, struct walk oldest)
{
    for (size_t i = lane->layout.depth; i < lane->layout.window; i++) {
        struct transfer transfer = walk_next(&oldest);
        lane->module->RecvData(lane->state, &transfer);
        receive_next(lane, lane->module->StartRecv);
    }
}

/* A finished send may only have been buffered, so a window ends with the receiver's word. */
static inline __attribute__((always_inline)) void
stream_send_loop(struct lane *lane, size_t operations, bool computing)
{
    for (size_t i = 0; i < operations; i++) {
        start_sends(lane);
        if (computing)
            compute(lane);
        lane->module->Complete(lane->state);
        watchdog_pulse();
        control_await(&lane->job->control, lane->config.peer);
    }
}

void stream_send(struct lane *lane, size_t operations)
{
    stream_send_loop(lane, operations, false);
}

void stream_send_computing(struct lane *lane, size_t operations)
{
    stream_send_loop(lane, operations, true);
}

void stream_receive(struct lane *lane, size_t operations)
{
    for (size_t i = 0; i < operations; i++) {
        struct walk oldest = lane->in;
        start_receives(lane);
        slide(lane, oldest);
        lane->module->Complete(lane->state);
        control_signal(&lane->job->control, lane->config.peer);
        watchdog_pulse();
    }
}

void post_window(struct lane *lane)
{
    if (lane->unposted == 0)
        return;
    lane->unposted--;
    start_receives(lane);
}

void stream_receive_preposted(struct lane *lane, size_t operations)
{
    for (size_t i = 0; i < operations; i++) {
        lane->module->Complete(lane->state);
        post_window(lane);
        control_signal(&lane->job->control, lane->config.peer);
        watchdog_pulse();
    }
}

/* Each side's clock covers what it receives, and the slower side counts. */
static inline __attribute__((always_inline)) void
bidir_exchange_loop(struct lane *lane, size_t operations, bool computing)
{
    for (size_t i = 0; i < operations; i++) {
        struct walk oldest = lane->in;
        start_receives(lane);
        start_sends(lane);
        if (computing)
            compute(lane);
        slide(lane, oldest);
        lane->module->Complete(lane->state);
        watchdog_pulse();
    }
}

void bidir_exchange(struct lane *lane, size_t operations)
{
    bidir_exchange_loop(lane, operations, false);
}

void bidir_exchange_computing(struct lane *lane, size_t operations)
{
    bidir_exchange_loop(lane, operations, true);
}
