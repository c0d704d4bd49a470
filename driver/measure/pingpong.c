/* pingpong: send, then receive the reply. */
#include "measure/patterns.h"

void ping(struct lane *lane, size_t operations)
{
    for (size_t i = 0; i < operations; i++) {
        send_next(lane, lane->module->SendData);
        watchdog_pulse();
        receive_next(lane, lane->module->RecvData);
    }
}

void pong(struct lane *lane, size_t operations)
{
    for (size_t i = 0; i < operations; i++) {
        receive_next(lane, lane->module->RecvData);
        send_next(lane, lane->module->SendData);
        watchdog_pulse();
    }
}

void post_receive(struct lane *lane)
{
    if (lane->unposted == 0)
        return;
    lane->unposted--;
    struct transfer transfer = walk_next(&lane->posted);
    lane->module->StartRecv(lane->state, &transfer);
}

/* Each side starts its next receive before it sends the message that will be answered by it. */
void ping_preposted(struct lane *lane, size_t operations)
{
    for (size_t i = 0; i < operations; i++) {
        send_next(lane, lane->module->SendData);
        watchdog_pulse();
        receive_next(lane, lane->module->RecvData);
        post_receive(lane);
    }
}

void pong_preposted(struct lane *lane, size_t operations)
{
    for (size_t i = 0; i < operations; i++) {
        receive_next(lane, lane->module->RecvData);
        post_receive(lane);
        send_next(lane, lane->module->SendData);
        watchdog_pulse();
    }
}
