/* oneway, group and ring: operations without a reply. */
#include "measure/loops.h"

void oneway_send(struct lane *lane, size_t operations)
{
    for (size_t i = 0; i < operations; i++) {
        send_next(lane, lane->module->SendData);
        watchdog_pulse();
    }
}

void oneway_receive(struct lane *lane, size_t operations)
{
    for (size_t i = 0; i < operations; i++) {
        receive_next(lane, lane->module->RecvData);
        watchdog_pulse();
    }
}

/* A rank of a group, or one that is its own peer. */
static inline __attribute__((always_inline)) void
play_both_parts_loop(struct lane *lane, size_t operations, bool computing)
{
    for (size_t i = 0; i < operations; i++) {
        struct transfer transfer = walk_next(&lane->out);
        lane->module->SendData(lane->state, &transfer);
        if (computing)
            compute(lane);
        lane->module->RecvData(lane->state, &transfer);
        watchdog_pulse();
    }
}

void play_both_parts(struct lane *lane, size_t operations)
{
    play_both_parts_loop(lane, operations, false);
}

void play_both_parts_computing(struct lane *lane, size_t operations)
{
    play_both_parts_loop(lane, operations, true);
}
