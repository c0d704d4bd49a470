/* The delivery check. */
#include <string.h>

#include "measure/loops.h"
#include "measure/payload.h"

/* Goes through one receive buffer, front to back. */
struct inspection {
    struct receipt receipt; /* first, so that the module's pointer to it leads here */
    const struct lane *lane;
    const unsigned char *buffer;
    size_t bytes;
    uint64_t check;
    size_t message;
    size_t reached;
    struct problem *problem;
    bool failed;
};

/* With one send slot, every message of a window has the same payload. */
static uint64_t key_of(const struct lane *lane, int sender, uint64_t check, size_t message)
{
    return payload_key(sender, check, lane->layout.from_slots > 1 ? message : 0);
}

static void name_the_place(struct inspection *inspection, size_t offset)
{
    const struct lane *lane = inspection->lane;
    problem_prefix(inspection->problem,
                   "corrupt data at rank %d on %s, in %s:%s, size %zu bytes, offset %zu",
                   lane->config.rank, job_host(lane->job, lane->config.rank), lane->module->name,
                   lane->module->variants[lane->method->variant].name, inspection->bytes, offset);
    inspection->failed = true;
}

static void inspect_gap(struct inspection *inspection, size_t end)
{
    if (inspection->failed || end <= inspection->reached)
        return;
    size_t offset = inspection->reached + poison_mismatch(inspection->buffer + inspection->reached,
                                                          end - inspection->reached);
    if (offset == end)
        return;
    problem_set(inspection->problem, STATUS_FAILED, "0x%02x was written where no data belongs",
                inspection->buffer[offset]);
    name_the_place(inspection, offset);
}

static void inspect_piece(struct receipt *receipt, size_t to_offset, size_t bytes, int sender,
                          size_t from_offset)
{
    struct inspection *inspection = (struct inspection *)receipt;
    inspect_gap(inspection, to_offset);
    if (inspection->failed)
        return;
    inspection->reached = to_offset + bytes;
    uint64_t key = key_of(inspection->lane, sender, inspection->check, inspection->message);
    size_t index = payload_mismatch(inspection->buffer + to_offset, bytes, key, from_offset);
    if (index == bytes)
        return;
    unsigned char expected;
    payload_fill(&expected, 1, key, from_offset + index);
    unsigned char found = inspection->buffer[to_offset + index];
    problem_set(inspection->problem, STATUS_FAILED, "rank %d on %s sent 0x%02x, found 0x%02x%s",
                sender, job_host(inspection->lane->job, sender), expected, found,
                found == POISON ? " (nothing arrived there)" : "");
    name_the_place(inspection, to_offset + index);
}

static void inspect_computed(struct receipt *receipt, size_t to_offset, size_t bytes,
                             const void *expected, const char *what)
{
    struct inspection *inspection = (struct inspection *)receipt;
    inspect_gap(inspection, to_offset);
    if (inspection->failed)
        return;
    inspection->reached = to_offset + bytes;
    const unsigned char *found = inspection->buffer + to_offset;
    const unsigned char *wanted = expected;
    if (memcmp(found, wanted, bytes) == 0)
        return;
    size_t index = 0;
    while (found[index] == wanted[index])
        index++;
    problem_set(inspection->problem, STATUS_FAILED, "%s has 0x%02x, found 0x%02x", what,
                wanted[index], found[index]);
    name_the_place(inspection, to_offset + index);
}

static bool inspect(const struct lane *lane, const struct transfer *transfer, uint64_t check,
                    size_t message, struct problem *problem)
{
    struct inspection inspection = {
        .receipt = {inspect_piece, inspect_computed},
        .lane = lane,
        .buffer = (const unsigned char *)transfer->to,
        .bytes = transfer->bytes,
        .check = check,
        .message = message,
        .problem = problem,
    };
    if (lane->module->Expect)
        lane->module->Expect(lane->state, transfer, &inspection.receipt);
    else
        inspect_piece(&inspection.receipt, 0, transfer->bytes, lane->config.peer, 0);
    inspect_gap(&inspection, lane->needs.to_bytes + GUARD_BYTES);
    watchdog_pulse();
    return !inspection.failed;
}

bool lane_check(struct lane *lane, size_t bytes, struct fit fit, uint64_t check,
                struct problem *problem)
{
    const struct method *method = lane->method;
    lane_turn_to(lane, bytes, fit, true, 1);
    bool one_way = method_is_paired(method) && !pattern_has_reply(method_pattern(method));
    size_t sends = !one_way || lane->config.initiator ? lane->layout.window : 0;
    size_t receives = !one_way || !lane->config.initiator ? lane->layout.window : 0;

    /* The peer may still be reading or writing this rank's pool for an earlier operation. */
    lane_settle(lane);
    struct walk out = lane->out;
    for (size_t i = 0; i < sends && i < lane->layout.from_slots; i++)
        payload_fill(walk_next(&out).from, lane->needs.from_bytes,
                     key_of(lane, lane->config.rank, check, i), 0);
    struct walk in = lane->in;
    struct walk arrived = lane->in;
    for (size_t i = 0; i < receives; i++) {
        watchdog_pulse();
        memset(walk_next(&in).to, POISON, lane->needs.to_bytes + GUARD_BYTES);
    }
    if (lane->module->Fill) {
        struct transfer transfer = {lane->out.from.at, lane->in.to.at, bytes};
        lane->module->Fill(lane->state, &transfer, check);
    }
    lane_settle(lane);

    lane_post_ahead(lane, 1);
    lane->run(lane, 1);
    lane_settle(lane);

    bool intact = true;
    for (size_t i = 0; intact && i < receives; i++) {
        struct transfer transfer = walk_next(&arrived);
        intact = inspect(lane, &transfer, check, i, problem);
    }
    if (!intact)
        watchdog_witness(problem);
    return intact;
}
