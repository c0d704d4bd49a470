/* The library's own collectives, blocking and non-blocking. Its broadcasts are in bcast. */
#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "modules/collective/latecomer.h"
#include "modules/collective/sums.h"
#include "modules/module.h"
#include "modules/support/group.h"
#include "modules/support/platform.h"
#include "modules/traffic.h"

/* An operation is two variants: the blocking ones come first. */
#define ANY_GROUP (MODULE_GROUP | MODULE_ALONE | MODULE_ANY_MEMORY)
#define BOTH(operation, name, description, flags)                                                  \
    [operation] = {name, description, ANY_GROUP | (flags), name},                                  \
    [OPERATIONS + (operation)] = {"i" name, "as " name ", started and then waited for",            \
                                  ANY_GROUP | MODULE_NONBLOCKING, name}
#define BITS(operation) (1U << (operation) | 1U << (OPERATIONS + (operation)))
#define SUMMING (BITS(ALLREDUCE) | BITS(REDUCE) | BITS(REDUCE_SCATTER))

static const struct module_variant variants[2 * OPERATIONS + 1] = {
    BOTH(ALLREDUCE, "allreduce", "every rank gets the sum of the ranks' vectors", 0),
    BOTH(REDUCE, "reduce", "the root gets the sum", MODULE_MAIN),
    BOTH(REDUCE_SCATTER, "reduce-scatter", "every rank gets a part of the sum", 0),
    BOTH(ALLGATHER, "allgather", "every rank gets every rank's block", MODULE_MAIN),
    BOTH(ALLTOALL, "alltoall", "every rank has a different block for every rank", MODULE_MAIN),
    BOTH(GATHER, "gather", "the root gets every rank's block", 0),
    BOTH(SCATTER, "scatter", "the root has a different block for every rank", 0),
    BOTH(BARRIER, "barrier", "no rank leaves before all have entered", MODULE_MAIN),
};

enum {
    SUMMED_TYPE,
    MOVED_TYPE,
    ROOT
};

static const struct module_option options[] = {
    [SUMMED_TYPE] = {"datatype", "of the items that the reductions add up", MODULE_OPTION_CHOICE,
                     "float", .choices = DATATYPE_CHOICES, .variants = SUMMING},
    [MOVED_TYPE] = {"datatype", "of the items in the other collectives", MODULE_OPTION_CHOICE,
                    "byte", .choices = DATATYPE_CHOICES, .variants = ~(SUMMING | BITS(BARRIER))},
    [ROOT] = {"root", "the root of reduce, gather and scatter", MODULE_OPTION_COUNT, "0",
              .variants = BITS(REDUCE) | BITS(GATHER) | BITS(SCATTER)},
    {0},
};

struct state {
    const struct module_config *config;
    enum operation operation;
    bool nonblocking;
    int root;
    struct sums sums;
    MPI_Datatype type;
    int count;  /* of the items in the size */
    int *parts; /* and in each rank's part of it, for reduce-scatter */
    MPI_Request request;
};

static bool is_summing(const struct module_config *config)
{
    return SUMMING >> config->variant & 1;
}

static enum datatype datatype_of(const struct module_config *config)
{
    return (enum datatype)config->options[is_summing(config) ? SUMMED_TYPE : MOVED_TYPE].number;
}

static size_t Round(const struct module_config *config, size_t bytes)
{
    size_t item_bytes = datatype_bytes(datatype_of(config));
    if (bytes == 0 || config->variant % OPERATIONS == BARRIER)
        return 0;
    return MAX(bytes / item_bytes, 1) * item_bytes;
}

static const char *Refuse(const struct module_config *config)
{
    if (config->options[ROOT].number >= (uint64_t)config->ranks)
        return "--root is not a rank of this job; ranks count from 0";
    if (config->max_bytes / datatype_bytes(datatype_of(config)) > INT_MAX)
        return "MPI 3.1 counts fewer than 2^31 items; lower --sizes, or give a wider --datatype";
    if (config->variant == OPERATIONS + BARRIER && !platform.ibarrier)
        return "the simulator's MPI_Ibarrier does not wait for every rank";
    return NULL;
}

/* A library allocates work space in every call. Left alone, malloc returns that to the kernel or
 * keeps it according to what was freed before, so a size's time would depend on the other sizes. */
static void keep_freed_memory(void)
{
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
}

static void Setup(void *state, const struct module_config *config)
{
    keep_freed_memory();
    /* MPI defines no sum of MPI_BYTE or of MPI_CHAR, so those are added up as small integers. */
    const MPI_Datatype types[][2] = {
        [TYPE_BYTE] = {MPI_BYTE, MPI_UNSIGNED_CHAR},
        [TYPE_CHAR] = {MPI_CHAR, MPI_SIGNED_CHAR},
        [TYPE_INT] = {MPI_INT, MPI_INT},
        [TYPE_LONG] = {MPI_LONG, MPI_LONG},
        [TYPE_FLOAT] = {MPI_FLOAT, MPI_FLOAT},
        [TYPE_DOUBLE] = {MPI_DOUBLE, MPI_DOUBLE},
    };
    *(struct state *)state = (struct state){
        .config = config,
        .operation = config->variant % OPERATIONS,
        .nonblocking = config->variant >= OPERATIONS,
        .root = (int)config->options[ROOT].number,
        .sums = {datatype_of(config), config->ranks},
        .type = types[datatype_of(config)][is_summing(config)],
        .parts = table_allocate(config, config->ranks, sizeof(int)),
    };
}

/* Where a rank's part of a reduce-scatter begins. As in OSU and IMB, the first ranks have the items
 * that are left over. */
static size_t part_offset(const struct state *self, size_t bytes, size_t rank)
{
    size_t item_bytes = datatype_bytes(self->sums.datatype);
    size_t items = bytes / item_bytes;
    size_t ranks = self->config->ranks;
    return (items / ranks * rank + MIN(rank, items % ranks)) * item_bytes;
}

static size_t part_bytes(const struct state *self, size_t bytes, size_t rank)
{
    return part_offset(self, bytes, rank + 1) - part_offset(self, bytes, rank);
}

/* What an operation is on this rank: its two buffers. */
struct shape {
    size_t from_bytes;
    size_t to_bytes;
};

static struct shape shape_of(const struct state *self, size_t bytes)
{
    const struct module_config *config = self->config;
    bool at_root = config->rank == self->root;
    size_t blocks = size_product(bytes, config->ranks);
    const struct shape shapes[] = {
        [ALLREDUCE] = {bytes, bytes},
        [REDUCE] = {bytes, at_root ? bytes : 0},
        [REDUCE_SCATTER] = {bytes, part_bytes(self, bytes, config->rank)},
        [ALLGATHER] = {bytes, blocks},
        [ALLTOALL] = {blocks, blocks},
        [GATHER] = {bytes, at_root ? blocks : 0},
        [SCATTER] = {at_root ? blocks : 0, bytes},
        [BARRIER] = {0, 0},
    };
    return shapes[self->operation];
}

static void Needs(void *state, size_t bytes, struct module_needs *needs)
{
    const struct state *self = state;
    struct shape shape = shape_of(self, bytes);
    struct traffic traffic = traffic_of(self->operation, self->config->ranks);
    needs->from_bytes = shape.from_bytes;
    needs->to_bytes = shape.to_bytes;
    needs->payload_bytes = traffic.blocks * (double)bytes;
    needs->bus_bytes = needs->payload_bytes * traffic.bus_factor;
}

static void Prepare(void *state, size_t bytes, void *scratch)
{
    (void)scratch;
    struct state *self = state;
    size_t item_bytes = datatype_bytes(self->sums.datatype);
    self->count = (int)(bytes / item_bytes);
    for (int rank = 0; self->operation == REDUCE_SCATTER && rank < self->config->ranks; rank++)
        self->parts[rank] = (int)(part_bytes(self, bytes, rank) / item_bytes);
}

#define CALL(blocking, started, ...)                                                               \
    (self->nonblocking ? started(__VA_ARGS__, &self->request) : blocking(__VA_ARGS__))

static int start(struct state *self, const char *from, char *to)
{
    MPI_Comm comm = self->config->comm;
    MPI_Datatype type = self->type;
    int count = self->count;
    switch (self->operation) {
    case ALLREDUCE:
        return CALL(MPI_Allreduce, MPI_Iallreduce, from, to, count, type, MPI_SUM, comm);
    case REDUCE:
        return CALL(MPI_Reduce, MPI_Ireduce, from, to, count, type, MPI_SUM, self->root, comm);
    case REDUCE_SCATTER:
        return CALL(MPI_Reduce_scatter, MPI_Ireduce_scatter, from, to, self->parts, type, MPI_SUM,
                    comm);
    case ALLGATHER:
        return CALL(MPI_Allgather, MPI_Iallgather, from, count, type, to, count, type, comm);
    case ALLTOALL:
        return CALL(MPI_Alltoall, MPI_Ialltoall, from, count, type, to, count, type, comm);
    case GATHER:
        return CALL(MPI_Gather, MPI_Igather, from, count, type, to, count, type, self->root, comm);
    case SCATTER:
        return CALL(MPI_Scatter, MPI_Iscatter, from, count, type, to, count, type, self->root,
                    comm);
    default:
        return CALL(MPI_Barrier, MPI_Ibarrier, comm);
    }
}

static void SendData(void *state, const struct transfer *transfer)
{
    start(state, transfer->from, transfer->to);
}

static void RecvData(void *state, const struct transfer *transfer)
{
    (void)transfer;
    struct state *self = state;
    if (self->nonblocking)
        group_wait_all(self->config, 1, &self->request, MPI_STATUSES_IGNORE);
}

static void Fill(void *state, const struct transfer *transfer, uint64_t check)
{
    struct state *self = state;
    self->sums.check = check;
    if (is_summing(self->config))
        sums_write_shares(self->sums, self->config->rank, transfer->from, self->count);
}

/* `bytes` of the sum have arrived, from its `offset` on. */
static void expect_sum(struct sums sums, size_t offset, size_t bytes, struct receipt *receipt)
{
    char what[40];
    snprintf(what, sizeof what, "the sum over %d ranks", sums.ranks);
    size_t item_bytes = datatype_bytes(sums.datatype);
    char expected[4096];
    for (size_t done = 0; done < bytes; done += sizeof expected) {
        size_t length = MIN(bytes - done, sizeof expected);
        sums_write_totals(sums, (offset + done) / item_bytes, expected, length / item_bytes);
        receipt->computed(receipt, done, length, expected, what);
    }
}

static void pass_barrier(void *state)
{
    start(state, NULL, NULL);
    RecvData(state, NULL);
}

static void Expect(void *state, const struct transfer *transfer, struct receipt *receipt)
{
    struct state *self = state;
    size_t rank = self->config->rank;
    size_t bytes = transfer->bytes;
    size_t arrived = shape_of(self, bytes).to_bytes;
    if (self->operation == BARRIER)
        latecomer_check(self->config, self->sums.check, pass_barrier, self);
    else if (is_summing(self->config))
        expect_sum(self->sums,
                   self->operation == REDUCE_SCATTER ? part_offset(self, bytes, rank) : 0, arrived,
                   receipt);
    else if (self->operation == SCATTER)
        receipt->piece(receipt, 0, bytes, self->root, rank * bytes);
    else
        for (int sender = 0; sender * bytes < arrived; sender++)
            receipt->piece(receipt, sender * bytes, bytes, sender,
                           self->operation == ALLTOALL ? rank * bytes : 0);
}

static const char *Describe(void *state)
{
    (void)state;
    return "has malloc keep freed memory, for every curve of the run";
}

static void Cleanup(void *state)
{
    free(((struct state *)state)->parts);
}

const struct module collective_module = {
    .name = "collective",
    .description = "the MPI library's collectives; for its broadcasts, see bcast",
    .variants = variants,
    .options = options,
    .default_sizes = "1:4M",
    .state_bytes = sizeof(struct state),
    .Round = Round,
    .Refuse = Refuse,
    .Setup = Setup,
    .Needs = Needs,
    .Prepare = Prepare,
    .SendData = SendData,
    .RecvData = RecvData,
    .Fill = Fill,
    .Expect = Expect,
    .Describe = Describe,
    .Cleanup = Cleanup,
};
