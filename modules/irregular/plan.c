#include "modules/irregular/plan.h"

#include <sched.h>
#include <stdlib.h>

#include "modules/irregular/barrier.h"
#include "modules/support/group.h"

/* The exchange has the tag 0. */
enum {
    TAG_COUNT = 1,
    TAG_LENGTHS,
    TAG_BARRIER
};

size_t plan_memory(const struct workload *workload, size_t most_items_in)
{
    size_t lengths = workload->varying ? workload->items + most_items_in : 0;
    return workload->items * sizeof(uint32_t) + lengths * sizeof(uint64_t);
}

void plan_open(struct exchange_plan *plan, const struct module_config *config,
               const struct workload *workload, size_t most_items_in)
{
    size_t ranks = config->ranks;
    bool varying = workload->varying;
    *plan = (struct exchange_plan){
        .config = config,
        .workload = workload,
        .sends = table_allocate(config, workload->neighbors + 2, sizeof *plan->sends),
        .receives = table_allocate(config, ranks, sizeof *plan->receives),
        .order = table_allocate(config, workload->items, sizeof *plan->order),
        .lengths_in = table_allocate(config, varying ? most_items_in : 0, sizeof(uint64_t)),
        .most_items_in = most_items_in,
        .lengths_out = table_allocate(config, varying ? workload->items : 0, sizeof(uint64_t)),
        .tally = table_allocate(config, ranks, sizeof *plan->tally),
        .requests = table_allocate(config, 2 * ranks, sizeof(MPI_Request)),
    };
}

void plan_close(struct exchange_plan *plan)
{
    free(plan->requests);
    free(plan->tally);
    free(plan->lengths_out);
    free(plan->lengths_in);
    free(plan->order);
    free(plan->receives);
    free(plan->sends);
}

static int compare_peers(const void *first, const void *second)
{
    return ((const struct parcel *)first)->peer - ((const struct parcel *)second)->peer;
}

/* Lists the destinations from the one after this rank round to this rank, with their counts. Takes
 * no time for the ranks that get nothing. */
static int list_destinations(struct exchange_plan *plan, const struct item *items)
{
    int rank = plan->config->rank;
    int ranks = plan->config->ranks;
    int count = 0;
    for (size_t i = 0; i < plan->workload->items; i++) {
        int peer = items[i].destination;
        if (plan->tally[peer]++ == 0)
            plan->sends[count++] = (struct parcel){.peer = peer <= rank ? peer + ranks : peer};
    }
    qsort(plan->sends, count, sizeof *plan->sends, compare_peers);
    for (int i = 0; i < count; i++) {
        plan->sends[i].peer %= ranks;
        plan->sends[i].items = plan->tally[plan->sends[i].peer];
    }
    return count;
}

static void order_sends(struct exchange_plan *plan, const struct item *items)
{
    int count = list_destinations(plan, items);
    size_t first = 0;
    for (int i = 0; i < count; first += plan->sends[i++].items)
        plan->tally[plan->sends[i].peer] = (int)(plan->sends[i].first = first);
    for (size_t i = 0; i < plan->workload->items; i++)
        plan->order[plan->tally[items[i].destination]++] = (uint32_t)i;

    size_t offset = 0;
    for (struct parcel *send = plan->sends; send < plan->sends + count; send++) {
        plan->tally[send->peer] = 0;
        send->offset = offset;
        for (size_t i = send->first; i < send->first + send->items; i++) {
            offset += items[plan->order[i]].bytes;
            if (plan->workload->varying)
                plan->lengths_out[i] = items[plan->order[i]].bytes;
        }
        send->bytes = offset - send->offset;
    }
    bool keeps = count > 0 && plan->sends[count - 1].peer == plan->config->rank;
    plan->send_count = count - keeps;
    plan->kept = keeps ? plan->sends[count - 1] : (struct parcel){0};
}

static void note_sender(struct exchange_plan *plan, int sender, int items)
{
    if (plan->receive_count == plan->config->ranks)
        plan->config->fail(MODULE_CORRUPT, "corrupt data: a surplus count came from rank %d",
                           sender);
    plan->receives[plan->receive_count++] = (struct parcel){.peer = sender, .items = items};
}

static void receive_count(struct exchange_plan *plan, int sender)
{
    int items = 0;
    MPI_Request request;
    MPI_Status status;
    MPI_Irecv(&items, 1, MPI_INT, sender, TAG_COUNT, plan->config->comm, &request);
    group_wait_any(plan->config, 1, &request, &status);
    note_sender(plan, status.MPI_SOURCE, items);
}

static void find_senders_by_reduce(struct exchange_plan *plan)
{
    MPI_Comm comm = plan->config->comm;
    for (int i = 0; i < plan->send_count; i++)
        plan->tally[plan->sends[i].peer] = 1;
    int senders;
    MPI_Reduce_scatter_block(plan->tally, &senders, 1, MPI_INT, MPI_SUM, comm);
    for (int i = 0; i < plan->send_count; i++) {
        struct parcel *send = &plan->sends[i];
        plan->tally[send->peer] = 0;
        MPI_Isend(&send->items, 1, MPI_INT, send->peer, TAG_COUNT, comm, &plan->requests[i]);
    }
    for (int i = 0; i < senders; i++)
        receive_count(plan, MPI_ANY_SOURCE);
    group_wait_all(plan->config, plan->send_count, plan->requests, MPI_STATUSES_IGNORE);
}

static void take_any_count(struct exchange_plan *plan)
{
    int found;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, TAG_COUNT, plan->config->comm, &found, &status);
    if (found)
        receive_count(plan, status.MPI_SOURCE);
    else if (plan->config->crowded)
        sched_yield();
}

/* A rank enters the barrier once its counts have been received. When it ends, all have been. */
static void find_senders_by_consensus(struct exchange_plan *plan)
{
    MPI_Comm comm = plan->config->comm;
    for (int i = 0; i < plan->send_count; i++)
        MPI_Issend(&plan->sends[i].items, 1, MPI_INT, plan->sends[i].peer, TAG_COUNT, comm,
                   &plan->requests[i]);
    for (int sent = 0, done; sent < plan->send_count; sent += done) {
        MPI_Test(&plan->requests[sent], &done, MPI_STATUS_IGNORE);
        if (!done)
            take_any_count(plan);
    }
    struct barrier barrier;
    barrier_start(&barrier, plan->config, TAG_BARRIER);
    while (!barrier_is_over(&barrier))
        take_any_count(plan);
}

static void order_receives(struct exchange_plan *plan)
{
    qsort(plan->receives, plan->receive_count, sizeof *plan->receives, compare_peers);
    size_t first = 0;
    for (int i = 0; i < plan->receive_count; i++) {
        struct parcel *receive = &plan->receives[i];
        if (receive->items <= 0 || (size_t)receive->items > plan->most_items_in - first)
            plan->config->fail(MODULE_CORRUPT,
                               "corrupt data: the plan has %d items from rank %d, which cannot be",
                               receive->items, receive->peer);
        receive->first = first;
        first += receive->items;
    }
}

static void exchange_lengths(struct exchange_plan *plan)
{
    const struct module_config *config = plan->config;
    int started = 0;
    for (int i = 0; i < plan->receive_count; i++) {
        const struct parcel *receive = &plan->receives[i];
        uint64_t *lengths = plan->lengths_in + receive->first;
        if (receive->peer == config->rank)
            memcpy(lengths, plan->lengths_out + plan->kept.first, receive->items * sizeof *lengths);
        else
            MPI_Irecv(lengths, receive->items, MPI_UINT64_T, receive->peer, TAG_LENGTHS,
                      config->comm, &plan->requests[started++]);
    }
    for (int i = 0; i < plan->send_count; i++) {
        const struct parcel *send = &plan->sends[i];
        MPI_Isend(plan->lengths_out + send->first, send->items, MPI_UINT64_T, send->peer,
                  TAG_LENGTHS, config->comm, &plan->requests[started++]);
    }
    group_wait_all(config, started, plan->requests, MPI_STATUSES_IGNORE);
}

static void place_receives(struct exchange_plan *plan, size_t bytes)
{
    plan->received_bytes = 0;
    for (int i = 0; i < plan->receive_count; i++) {
        struct parcel *receive = &plan->receives[i];
        receive->offset = plan->received_bytes;
        if (plan->workload->varying)
            for (int item = 0; item < receive->items; item++)
                receive->bytes += plan->lengths_in[receive->first + item];
        else
            receive->bytes = receive->items * bytes;
        plan->received_bytes += receive->bytes;
        if (receive->peer == plan->config->rank)
            plan->kept.offset = receive->offset;
    }
}

void plan_make(struct exchange_plan *plan, enum planner planner, const struct item *items,
               size_t bytes)
{
    order_sends(plan, items);
    plan->receive_count = 0;
    if (plan->kept.items > 0)
        note_sender(plan, plan->config->rank, plan->kept.items);
    if (planner == BY_REDUCE)
        find_senders_by_reduce(plan);
    else
        find_senders_by_consensus(plan);
    order_receives(plan);
    if (plan->workload->varying)
        exchange_lengths(plan);
    place_receives(plan, bytes);
}
