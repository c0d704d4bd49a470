/* oneway and group: operations without a reply. */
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
void play_both_parts(struct lane *lane, size_t operations)
{
    for (size_t i = 0; i < operations; i++) {
        struct transfer transfer = walk_next(&lane->out);
        lane->module->SendData(lane->state, &transfer);
        lane->module->RecvData(lane->state, &transfer);
        watchdog_pulse();
    }
}
