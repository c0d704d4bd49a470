/* pingpong: send, then receive the reply. */
#include "measure/loops.h"

/* The next buffers are worked out while a message is under way, so that nothing but the hooks lies
 * between a receive and the send that follows it. */
void ping(struct lane *lane, size_t operations)
{
    transfer_hook *send = lane->module->SendData;
    transfer_hook *receive = lane->module->RecvData;
    void *state = lane->state;
    struct transfer out = walk_peek(&lane->out);
    for (size_t i = 0; i < operations; i++) {
        send(state, &out);
        watchdog_pulse();
        walk_next(&lane->out);
        out = walk_peek(&lane->out);
        struct transfer in = walk_next(&lane->in);
        receive(state, &in);
    }
}

void pong(struct lane *lane, size_t operations)
{
    transfer_hook *send = lane->module->SendData;
    transfer_hook *receive = lane->module->RecvData;
    void *state = lane->state;
    for (size_t i = 0; i < operations; i++) {
        watchdog_pulse();
        struct transfer in = walk_next(&lane->in);
        struct transfer out = walk_next(&lane->out);
        receive(state, &in);
        send(state, &out);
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
