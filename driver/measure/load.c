#include "measure/load.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "cluster/watchdog.h"
#include "modules/support/polling.h"

/* The first waits for the connection, and another can be disturbed. */
#define ROUND_TRIPS 3
/* Its multiples' fractions are spread evenly, however many are taken. */
#define GOLDEN_RATIO 0.6180339887

enum {
    DATA_TAG = 1,
    PING_TAG, /* plus 1 from the sender, since two ranks can have a flow each way */
};

struct slot {
    struct flow_end *end;
    int pings; /* that have arrived */
    bool closing;
    struct arrivals arrivals;
};

/* One request for each slot. */
struct slots {
    const struct load *load;
    struct slot *items;
    MPI_Request *requests;
    int count;
};

static struct slots slots_create(const struct load *load, bool deep)
{
    struct slots slots = {load};
    for (size_t i = 0; i < load->count; i++)
        slots.count += deep ? load->ends[i].depth : 1;
    struct slot *slot = slots.items = allocate(slots.count, sizeof *slots.items);
    for (size_t i = 0; i < load->count; i++)
        for (int j = 0; j < (deep ? load->ends[i].depth : 1); j++)
            slot++->end = &load->ends[i];
    slots.requests = allocate(slots.count, sizeof(MPI_Request));
    return slots;
}

static void slots_free(struct slots *slots)
{
    free(slots->items);
    free(slots->requests);
}

/* The slots that are left in a stall are those that stalled. */
static void tell_watchdog(const struct slots *slots)
{
    for (int i = 0; i < slots->count; i++)
        if (slots->requests[i] != MPI_REQUEST_NULL) {
            int peer = slots->items[i].end->peer;
            watchdog_doing("with rank %d on %s, in a load of many flows", peer,
                           job_host(slots->load->job, peer));
            return;
        }
}

/* Waits for a slot's request to finish; false once none is left. */
static bool next_finished(const struct slots *slots, int *index, MPI_Status *status)
{
    int done = 0;
    if (!slots->load->job->oversubscribed)
        MPI_Waitany(slots->count, slots->requests, index, status);
    else
        for (unsigned polls = 0;
             MPI_Testany(slots->count, slots->requests, index, &done, status), !done;)
            polling_pause(&polls);
    watchdog_pulse();
    return *index != MPI_UNDEFINED;
}

static void ping(const struct load *load, const struct flow_end *end)
{
    MPI_Send(NULL, 0, MPI_BYTE, end->peer, PING_TAG + end->sending, load->comm);
}

static void await_ping(const struct slots *slots, int index)
{
    const struct flow_end *end = slots->items[index].end;
    MPI_Irecv(NULL, 0, MPI_BYTE, end->peer, PING_TAG + !end->sending, slots->load->comm,
              &slots->requests[index]);
}

void load_find_latencies(const struct load *load)
{
    struct slots slots = slots_create(load, false);
    int64_t start_ns = clock_ns();
    for (int i = 0; i < slots.count; i++) {
        load->ends[i].result.latency_s = INFINITY;
        await_ping(&slots, i);
    }
    tell_watchdog(&slots);
    for (int i = 0; i < slots.count; i++)
        if (!load->ends[i].sending)
            ping(load, &load->ends[i]);
    for (int i; next_finished(&slots, &i, MPI_STATUS_IGNORE);) {
        struct slot *slot = &slots.items[i];
        struct flow_result *result = &slot->end->result;
        double now_s = seconds_since(start_ns);
        if (!slot->end->sending)
            result->latency_s = fmin(result->latency_s, (now_s - slot->arrivals.last_s) / 2);
        slot->arrivals.last_s = now_s;
        bool more = ++slot->pings < ROUND_TRIPS;
        if (more)
            await_ping(&slots, i);
        if (more || slot->end->sending)
            ping(load, slot->end);
        if (!more)
            tell_watchdog(&slots);
    }
    slots_free(&slots);
}

/* A synchronous send finishes only once it is being received, so small ones cannot pile up. */
static void start_send(const struct slots *slots, int index, size_t bytes)
{
    const struct load *load = slots->load;
    slots->items[index].closing = bytes == 0;
    MPI_Issend(load->from, (int)bytes, MPI_BYTE, slots->items[index].end->peer, DATA_TAG,
               load->comm, &slots->requests[index]);
}

/* Slots share the buffers that there are: all messages carry the same bytes, which nothing reads.
 */
static void start_receive(const struct slots *slots, int index)
{
    const struct load *load = slots->load;
    size_t buffer = 1 + (size_t)index % (load->memory_bytes / load->bytes - 1);
    MPI_Irecv(load->memory + buffer * load->bytes, (int)load->bytes, MPI_BYTE,
              slots->items[index].end->peer, DATA_TAG, load->comm, &slots->requests[index]);
}

/* First messages differ in length. Slots that kept in step would all wait for the latency at once,
 * and leave the wire idle. */
static size_t first_bytes(const struct slots *slots, int index)
{
    double turn = (double)(slots->items[index].end->number * 8 + (size_t)index) * GOLDEN_RATIO;
    return (size_t)ceil((double)slots->load->bytes * (1 - fmod(turn, 1) / 2));
}

static void sum_up(const struct slots *slots, double wait_s)
{
    const struct slot *slot = slots->items;
    for (size_t i = 0; i < slots->load->count; i++) {
        struct flow_end *end = &slots->load->ends[i];
        end->result = (struct flow_result){end->result.latency_s, .wait_s = wait_s};
        for (int j = 0; j < end->depth; j++, slot++) {
            end->result.bytes_per_s += slot->arrivals.bytes_per_s;
            end->result.rough_bytes_per_s +=
                slot->arrivals.bytes / fmax(slot->arrivals.last_s, 1e-9);
        }
    }
}

/* A slot ends with an empty message. No rank left the barrier before this one entered it, so none
 * stops sending before `duration_s - wait_s` on this one's clock. */
void load_run(const struct load *load, double duration_s, double wait_s)
{
    int64_t start_ns = clock_ns();
    struct slots slots = slots_create(load, true);
    for (int i = 0; i < slots.count; i++) {
        slots.items[i].arrivals =
            (struct arrivals){LOAD_SETTLING_SHARE * duration_s, duration_s - wait_s};
        if (slots.items[i].end->sending)
            start_send(&slots, i, first_bytes(&slots, i));
        else
            start_receive(&slots, i);
    }
    tell_watchdog(&slots);
    MPI_Status status;
    for (int i; next_finished(&slots, &i, &status);) {
        struct slot *slot = &slots.items[i];
        double now_s = seconds_since(start_ns);
        int bytes = 0;
        if (!slot->end->sending)
            MPI_Get_count(&status, MPI_BYTE, &bytes);
        if (bytes > 0) {
            start_receive(&slots, i);
            arrivals_add(&slot->arrivals, now_s, bytes);
        } else if (slot->end->sending && !slot->closing) {
            start_send(&slots, i, now_s < duration_s ? load->bytes : 0);
        } else {
            tell_watchdog(&slots);
        }
    }
    sum_up(&slots, wait_s);
    slots_free(&slots);
}
