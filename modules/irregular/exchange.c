#include "modules/irregular/exchange.h"

#include <stdlib.h>

#include "modules/support/group.h"

static struct direction direction_open(const struct module_config *config)
{
    return (struct direction){
        table_allocate(config, config->ranks, sizeof(struct extent)),
        table_allocate(config, config->ranks, sizeof(int)),
        table_allocate(config, config->ranks, sizeof(int)),
    };
}

static void direction_close(struct direction *direction, int ranks)
{
    for (int i = 0; i < ranks; i++)
        extent_set(&direction->extents[i], 0);
    free(direction->offsets);
    free(direction->counts);
    free(direction->extents);
}

void exchange_open(struct exchange *exchange, const struct exchange_plan *plan,
                   const struct item *items, enum carrier carrier, bool barrier)
{
    *exchange = (struct exchange){
        .plan = plan,
        .items = items,
        .carrier = carrier,
        .barrier = barrier,
        .out = direction_open(plan->config),
        .in = direction_open(plan->config),
        .graph = MPI_COMM_NULL,
    };
}

void exchange_close(struct exchange *exchange)
{
    if (exchange->graph != MPI_COMM_NULL)
        MPI_Comm_free(&exchange->graph);
    direction_close(&exchange->in, exchange->plan->config->ranks);
    direction_close(&exchange->out, exchange->plan->config->ranks);
}

static void describe(const struct exchange *exchange, struct direction *direction,
                     const struct parcel *parcels, int count)
{
    for (int i = 0, others = 0; i < count; i++) {
        const struct parcel *parcel = &parcels[i];
        if (parcel->peer == exchange->plan->config->rank)
            continue;
        if (exchange->carrier == PLANNED) {
            extent_set(&direction->extents[i], parcel->bytes);
            continue;
        }
        int entry = exchange->carrier == ALLTOALLV ? parcel->peer : others++;
        direction->counts[entry] = (int)parcel->bytes;
        direction->offsets[entry] = (int)parcel->offset;
    }
}

static int list_others(const struct parcel *parcels, int count, int rank, int *peers)
{
    int others = 0;
    for (int i = 0; i < count; i++)
        if (parcels[i].peer != rank)
            peers[others++] = parcels[i].peer;
    return others;
}

static void create_graph(struct exchange *exchange)
{
    const struct exchange_plan *plan = exchange->plan;
    const struct module_config *config = plan->config;
    int *sources = table_allocate(config, plan->receive_count, sizeof *sources);
    int *destinations = table_allocate(config, plan->send_count, sizeof *destinations);
    int in = list_others(plan->receives, plan->receive_count, config->rank, sources);
    int out = list_others(plan->sends, plan->send_count, config->rank, destinations);
    MPI_Dist_graph_create_adjacent(config->comm, in, sources, MPI_UNWEIGHTED, out, destinations,
                                   MPI_UNWEIGHTED, MPI_INFO_NULL, false, &exchange->graph);
    free(destinations);
    free(sources);
}

void exchange_prepare(struct exchange *exchange, char *packed)
{
    const struct exchange_plan *plan = exchange->plan;
    exchange->packed = packed;
    describe(exchange, &exchange->out, plan->sends, plan->send_count);
    describe(exchange, &exchange->in, plan->receives, plan->receive_count);
    if (exchange->carrier == NEIGHBOR && exchange->graph == MPI_COMM_NULL)
        create_graph(exchange);
}

/* Writes the parcel at its offset in `to`. */
static void pack(const struct exchange *exchange, const struct parcel *parcel, const char *from,
                 char *to)
{
    const struct item *items = exchange->items;
    const uint32_t *numbers = exchange->plan->order + parcel->first;
    to += parcel->offset;
    for (int i = 0, count = parcel->items; i < count; i++) {
        struct item item = items[numbers[i]];
        copy_record(to, from + item.offset, item.bytes);
        to += item.bytes;
    }
}

static void start_planned(struct exchange *exchange, const struct transfer *transfer)
{
    const struct exchange_plan *plan = exchange->plan;
    const struct module_config *config = plan->config;
    MPI_Request *request = plan->requests;
    for (int i = 0; i < plan->receive_count; i++) {
        const struct extent *extent = &exchange->in.extents[i];
        if (extent->bytes)
            MPI_Irecv(transfer->to + plan->receives[i].offset, extent->count, extent->type,
                      plan->receives[i].peer, 0, config->comm, request++);
    }
    if (exchange->barrier)
        MPI_Barrier(config->comm);
    for (int i = 0; i < plan->send_count; i++) {
        const struct extent *extent = &exchange->out.extents[i];
        pack(exchange, &plan->sends[i], transfer->from, exchange->packed);
        if (extent->bytes)
            MPI_Isend(exchange->packed + plan->sends[i].offset, extent->count, extent->type,
                      plan->sends[i].peer, 0, config->comm, request++);
    }
    exchange->started = (int)(request - plan->requests);
}

void exchange_start(struct exchange *exchange, const struct transfer *transfer)
{
    const struct exchange_plan *plan = exchange->plan;
    if (exchange->carrier == PLANNED)
        start_planned(exchange, transfer);
    else
        for (int i = 0; i < plan->send_count; i++)
            pack(exchange, &plan->sends[i], transfer->from, exchange->packed);
    pack(exchange, &plan->kept, transfer->from, transfer->to);
}

void exchange_finish(struct exchange *exchange, const struct transfer *transfer)
{
    const struct exchange_plan *plan = exchange->plan;
    const struct direction *out = &exchange->out;
    const struct direction *in = &exchange->in;
    if (exchange->carrier == PLANNED)
        group_wait_all(plan->config, exchange->started, plan->requests, MPI_STATUSES_IGNORE);
    else if (exchange->carrier == ALLTOALLV)
        MPI_Alltoallv(exchange->packed, out->counts, out->offsets, MPI_BYTE, transfer->to,
                      in->counts, in->offsets, MPI_BYTE, plan->config->comm);
    else
        MPI_Neighbor_alltoallv(exchange->packed, out->counts, out->offsets, MPI_BYTE, transfer->to,
                               in->counts, in->offsets, MPI_BYTE, exchange->graph);
}
