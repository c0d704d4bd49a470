/* The delivery check. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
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

/* A buffer as the CPU may touch it: itself or, if it is on a device, a copy. */
struct view {
    const struct memory_kind *kind;
    size_t bytes;
    char *copy;
};

static struct view view_open(int kind, size_t bytes)
{
    return (struct view){memory_kinds[kind], bytes,
                         kind == MEMORY_HOST ? NULL : allocate(bytes, 1)};
}

static char *view_of(const struct view *view, char *buffer)
{
    return view->copy ? view->copy : buffer;
}

static void view_store(const struct view *view, char *buffer)
{
    if (view->copy)
        view->kind->copy(buffer, view->copy, view->bytes);
}

static char *view_load(const struct view *view, char *buffer)
{
    if (view->copy)
        view->kind->copy(view->copy, buffer, view->bytes);
    return view_of(view, buffer);
}

struct check {
    uint64_t number;
    size_t sends;
    size_t receives;
    struct view from;
    struct view to;
};

static void fill_buffers(const struct lane *lane, const struct check *check)
{
    struct walk out = lane->out;
    for (size_t i = 0; i < check->sends && i < lane->layout.from_slots; i++) {
        char *from = walk_next(&out).from;
        payload_fill(view_of(&check->from, from), check->from.bytes,
                     key_of(lane, lane->config.rank, check->number, i), 0);
        view_store(&check->from, from);
    }
    struct walk in = lane->in;
    for (size_t i = 0; i < check->receives; i++) {
        watchdog_pulse();
        char *to = walk_next(&in).to;
        memset(view_of(&check->to, to), POISON, check->to.bytes);
        view_store(&check->to, to);
    }
    if (!lane->module->Fill)
        return;
    char *from = lane->out.from.at;
    char *to = lane->in.to.at;
    struct transfer transfer = {view_of(&check->from, from), view_of(&check->to, to),
                                lane->out.bytes};
    lane->module->Fill(lane->state, &transfer, check->number);
    view_store(&check->from, from);
    view_store(&check->to, to);
}

bool lane_check(struct lane *lane, size_t bytes, struct fit fit, uint64_t number,
                struct problem *problem)
{
    const struct method *method = lane->method;
    lane_turn_to(lane, bytes, fit, true, 1);
    bool one_way = method_is_paired(method) && !pattern_has_reply(method_pattern(method));
    struct check check = {
        .number = number,
        .sends = !one_way || lane->config.initiator ? lane->layout.window : 0,
        .receives = !one_way || !lane->config.initiator ? lane->layout.window : 0,
        .from = view_open(lane->pool->kind, lane->needs.from_bytes),
        .to = view_open(lane->to_pool->kind, lane->needs.to_bytes + GUARD_BYTES),
    };

    /* The peer may still be reading or writing this rank's pool for an earlier operation. */
    lane_settle(lane);
    fill_buffers(lane, &check);
    struct walk arrived = lane->in;
    lane_settle(lane);

    lane_post_ahead(lane, 1);
    lane->run(lane, 1);
    lane_settle(lane);

    bool intact = true;
    for (size_t i = 0; intact && i < check.receives; i++) {
        struct transfer transfer = walk_next(&arrived);
        transfer.to = view_load(&check.to, transfer.to);
        intact = inspect(lane, &transfer, number, i, problem);
    }
    if (!intact)
        watchdog_witness(problem);
    free(check.from.copy);
    free(check.to.copy);
    return intact;
}
