/* Two-sided MPI: sends and receives. */
#include "modules/module.h"

#include <stdlib.h>

#include "modules/support/polling.h"
#include "modules/support/table.h"

enum {
    SEND,
    PREPOST,
    BURST,
    SSEND,
    ANYSOURCE
};

#define PLAIN (MODULE_PINGPONG | MODULE_WINDOWS | MODULE_SLIDING | MODULE_ANY_MEMORY)

static const struct module_variant variants[] = {
    [SEND] = {"send", "blocking send and receive", PLAIN},
    [PREPOST] = {"prepost", "the receive is posted before the message is sent",
                 MODULE_PINGPONG | MODULE_WINDOWS | MODULE_PREPOST | MODULE_ANY_MEMORY},
    [BURST] = {"burst", "all of a sample's receives are posted beforehand",
               MODULE_PINGPONG | MODULE_BURST | MODULE_ANY_MEMORY},
    [SSEND] = {"ssend", "synchronous send", PLAIN},
    [ANYSOURCE] = {"anysource", "receives from MPI_ANY_SOURCE", PLAIN},
    {0},
};

enum {
    SEND_MODE,
    SOURCE
};

/* For combining what the variants do one at a time. */
static const struct module_option options[] = {
    [SEND_MODE] = {"send-mode", "add synchronous sends to prepost, burst or anysource",
                   MODULE_OPTION_CHOICE, .choices = "standard|synchronous",
                   .variants = 1 << PREPOST | 1 << BURST | 1 << ANYSOURCE, .tuning = true},
    [SOURCE] = {"source", "add receiving from any source to prepost, burst or ssend",
                MODULE_OPTION_CHOICE, .choices = "peer|any",
                .variants = 1 << PREPOST | 1 << BURST | 1 << SSEND, .tuning = true},
    {0},
};

struct state {
    MPI_Comm comm;
    int peer;
    int source;
    bool synchronous;
    bool crowded;
    struct extent message;
    MPI_Request *receives; /* a ring, of which `started` are pending, from `oldest` on */
    size_t capacity;
    size_t oldest;
    size_t started;
    MPI_Request *sends;
    size_t send_count;
};

static void Setup(void *state, const struct module_config *config)
{
    struct state *self = state;
    self->comm = config->comm;
    self->peer = config->peer;
    bool any = config->variant == ANYSOURCE || config->options[SOURCE].number;
    self->source = any ? MPI_ANY_SOURCE : config->peer;
    self->synchronous = config->variant == SSEND || config->options[SEND_MODE].number;
    self->crowded = config->crowded;
    self->capacity = config->in_flight;
    self->receives = table_allocate(config, self->capacity, sizeof(MPI_Request));
    self->sends = table_allocate(config, self->capacity, sizeof(MPI_Request));
}

static void Prepare(void *state, size_t bytes, void *scratch)
{
    (void)scratch;
    struct state *self = state;
    extent_set(&self->message, bytes);
}

static void SendData(void *state, const struct transfer *transfer)
{
    struct state *self = state;
    (self->synchronous ? MPI_Ssend : MPI_Send)(transfer->from, self->message.count,
                                               self->message.type, self->peer, 0, self->comm);
}

static void RecvData(void *state, const struct transfer *transfer)
{
    struct state *self = state;
    if (self->started == 0) {
        MPI_Recv(transfer->to, self->message.count, self->message.type, self->source, 0, self->comm,
                 MPI_STATUS_IGNORE);
        return;
    }
    MPI_Wait(&self->receives[self->oldest], MPI_STATUS_IGNORE);
    if (++self->oldest == self->capacity)
        self->oldest = 0;
    self->started--;
}

static void StartSend(void *state, const struct transfer *transfer)
{
    struct state *self = state;
    (self->synchronous ? MPI_Issend : MPI_Isend)(transfer->from, self->message.count,
                                                 self->message.type, self->peer, 0, self->comm,
                                                 &self->sends[self->send_count++]);
}

static void StartRecv(void *state, const struct transfer *transfer)
{
    struct state *self = state;
    size_t slot = self->oldest + self->started++;
    MPI_Irecv(transfer->to, self->message.count, self->message.type, self->source, 0, self->comm,
              &self->receives[slot < self->capacity ? slot : slot - self->capacity]);
}

static void wait_for_all(const struct state *self, MPI_Request *requests, size_t count)
{
    unsigned polls = 0;
    for (int done = !self->crowded; !done; polling_pause(&polls))
        MPI_Testall((int)count, requests, &done, MPI_STATUSES_IGNORE);
    if (count == 1)
        MPI_Wait(requests, MPI_STATUS_IGNORE);
    else if (count > 1)
        MPI_Waitall((int)count, requests, MPI_STATUSES_IGNORE);
}

/* A window starts at the front of the ring, and is no longer than that. */
static void Complete(void *state)
{
    struct state *self = state;
    wait_for_all(self, self->receives + self->oldest, self->started);
    wait_for_all(self, self->sends, self->send_count);
    self->oldest = self->started = self->send_count = 0;
}

static void Cleanup(void *state)
{
    struct state *self = state;
    extent_set(&self->message, 0);
    free(self->receives);
    free(self->sends);
}

const struct module mpi_module = {
    .name = "mpi",
    .description = "two-sided MPI: sends and receives",
    .variants = variants,
    .options = options,
    .state_bytes = sizeof(struct state),
    .Setup = Setup,
    .Prepare = Prepare,
    .SendData = SendData,
    .RecvData = RecvData,
    .StartSend = StartSend,
    .StartRecv = StartRecv,
    .Complete = Complete,
    .Cleanup = Cleanup,
};
