/* Broadcasts: a binomial scatter and an allgather, against the plain tree and the library's own.
 *
 * As in MPI_Bcast each rank has one buffer: the root its send buffer, the others their receive
 * buffers.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "modules/bcast/schedule.h"
#include "modules/module.h"
#include "modules/support/group.h"

/* The variants before these are the algorithms of schedule.h. */
enum {
    NATIVE = BINOMIAL + 1,
    NATIVE_NONBLOCKING
};

#define PLAIN (MODULE_GROUP | MODULE_ANY_MEMORY)

static const struct module_variant variants[] = {
    [SCATTER_RING] = {"scatter-ring", "binomial scatter, then an allgather around a ring", PLAIN},
    [SCATTER_DOUBLING] = {"scatter-doubling",
                          "binomial scatter, then an allgather by recursive doubling", PLAIN},
    [SCATTER] = {"scatter", "the binomial scatter alone", PLAIN | MODULE_PARTIAL},
    [BINOMIAL] = {"binomial", "the whole buffer down a binomial tree", PLAIN},
    [NATIVE] = {"native", "MPI_Bcast", PLAIN},
    [NATIVE_NONBLOCKING] = {"native-nonblocking", "MPI_Ibcast", PLAIN | MODULE_NONBLOCKING},
    {0},
};

enum {
    ROOT
};

static const struct module_option options[] = {
    [ROOT] = {"root", "the rank that broadcasts", MODULE_OPTION_COUNT, "0"},
    {0},
};

struct step_extents {
    struct extent send;
    struct extent receive;
};

struct state {
    const struct module_config *config;
    int root;
    struct extent whole;
    MPI_Request request;
    struct step *steps;
    struct step_extents *extents;
    size_t step_count;
};

static const char *Refuse(const struct module_config *config)
{
    if (config->options[ROOT].number >= (uint64_t)config->ranks)
        return "--root is not a rank of this job; ranks count from 0";
    return NULL;
}

static void Setup(void *state, const struct module_config *config)
{
    struct state *self = state;
    self->config = config;
    self->root = (int)config->options[ROOT].number;
    size_t most = schedule_most_steps(config->ranks);
    self->steps = table_allocate(config, most, sizeof *self->steps);
    self->extents = table_allocate(config, most, sizeof *self->extents);
}

static size_t piece_bytes(const struct module_config *config, size_t bytes)
{
    return howmany(bytes, (size_t)config->ranks);
}

static void Needs(void *state, size_t bytes, struct module_needs *needs)
{
    struct state *self = state;
    bool is_root = self->config->rank == self->root;
    needs->from_bytes = is_root ? bytes : 0;
    needs->to_bytes = is_root ? 0 : bytes;
    /* The root's own piece never moves, and would put the rate above the wire's. */
    if (self->config->variant == SCATTER)
        needs->payload_bytes = (double)(bytes - piece_bytes(self->config, bytes));
}

static void Prepare(void *state, size_t bytes, void *scratch)
{
    (void)scratch;
    struct state *self = state;
    const struct module_config *config = self->config;
    extent_set(&self->whole, bytes);
    if (config->variant >= NATIVE)
        return;
    struct broadcast broadcast = {config->variant, config->ranks, self->root, bytes};
    self->step_count = schedule_steps(&broadcast, config->rank, self->steps);
    for (size_t i = 0; i < self->step_count; i++) {
        extent_set(&self->extents[i].send, self->steps[i].send.bytes);
        extent_set(&self->extents[i].receive, self->steps[i].receive.bytes);
    }
}

static void check_length(const struct module_config *config, const struct move *receive,
                         const struct extent *extent, const MPI_Status *status)
{
    int count;
    MPI_Get_count(status, extent->type, &count);
    if (count != extent->count)
        config->fail(MODULE_CORRUPT,
                     "corrupt data: rank %d sent fewer than the %zu bytes due at offset %zu",
                     receive->peer, receive->bytes, receive->offset);
}

static void run_step(const struct module_config *config, char *buffer, const struct step *step,
                     const struct step_extents *extents)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int started = 0;
    if (step->receive.bytes)
        MPI_Irecv(buffer + step->receive.offset, extents->receive.count, extents->receive.type,
                  step->receive.peer, 0, config->comm, &requests[started++]);
    if (step->send.bytes)
        MPI_Isend(buffer + step->send.offset, extents->send.count, extents->send.type,
                  step->send.peer, 0, config->comm, &requests[started++]);
    group_wait_all(config, started, requests, statuses);
    if (step->receive.bytes)
        check_length(config, &step->receive, &extents->receive, &statuses[0]);
}

static void SendData(void *state, const struct transfer *transfer)
{
    struct state *self = state;
    const struct module_config *config = self->config;
    char *buffer = config->rank == self->root ? transfer->from : transfer->to;
    if (config->variant == NATIVE)
        MPI_Bcast(buffer, self->whole.count, self->whole.type, self->root, config->comm);
    else if (config->variant == NATIVE_NONBLOCKING)
        MPI_Ibcast(buffer, self->whole.count, self->whole.type, self->root, config->comm,
                   &self->request);
    else
        for (size_t i = 0; i < self->step_count; i++)
            run_step(config, buffer, &self->steps[i], &self->extents[i]);
}

static void RecvData(void *state, const struct transfer *transfer)
{
    (void)transfer;
    struct state *self = state;
    if (self->config->variant == NATIVE_NONBLOCKING)
        group_wait_all(self->config, 1, &self->request, MPI_STATUSES_IGNORE);
}

/* From the definition, and not from the steps, so that it checks them too. */
static void Expect(void *state, const struct transfer *transfer, struct receipt *receipt)
{
    struct state *self = state;
    const struct module_config *config = self->config;
    group_expect_no_more(config);
    size_t ranks = config->ranks;
    size_t place = (config->rank + ranks - self->root) % ranks;
    if (place == 0)
        return;
    size_t begin = 0;
    size_t end = transfer->bytes;
    if (config->variant == SCATTER) {
        /* A rank is left with its own piece and those that it passed on. */
        size_t piece = piece_bytes(config, transfer->bytes);
        end = MIN(end, ((place | (place - 1)) + 1) * piece);
        begin = MIN(end, place * piece);
    }
    receipt->piece(receipt, begin, end - begin, self->root, begin);
}

static void Cleanup(void *state)
{
    struct state *self = state;
    extent_set(&self->whole, 0);
    for (size_t i = 0; i < schedule_most_steps(self->config->ranks); i++) {
        extent_set(&self->extents[i].send, 0);
        extent_set(&self->extents[i].receive, 0);
    }
    free(self->extents);
    free(self->steps);
}

const struct module bcast_module = {
    .name = "bcast",
    .description = "binomial scatter, and the broadcasts built on it",
    .variants = variants,
    .options = options,
    .default_sizes = "8:4M",
    .state_bytes = sizeof(struct state),
    .Refuse = Refuse,
    .Setup = Setup,
    .Needs = Needs,
    .Prepare = Prepare,
    .SendData = SendData,
    .RecvData = RecvData,
    .Expect = Expect,
    .Cleanup = Cleanup,
};
