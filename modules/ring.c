/* Every rank sends to its neighbours at once, as in IMB's Sendrecv and Exchange. */
#include "modules/module.h"

#include "modules/support/group.h"

enum {
    SENDRECV,
    EXCHANGE
};

#define PLAIN (MODULE_RING | MODULE_ANY_MEMORY)

static const struct module_variant variants[] = {
    [SENDRECV] = {"sendrecv", "MPI_Sendrecv to the right and from the left", PLAIN,
                  "one way round"},
    [EXCHANGE] = {"exchange", "a message to and from each of the two neighbours", PLAIN,
                  "both ways round"},
    {0},
};

/* Also the tags, since on two ranks both neighbours are the same rank. */
enum way {
    RIGHTWARD,
    LEFTWARD,
    WAYS
};

#define LINE_BYTES 64

struct state {
    const struct module_config *config;
    int ways;
    int towards[WAYS]; /* what goes one way comes from the rank towards the other */
    struct extent message;
    MPI_Request sends[WAYS];
};

/* Both messages have the same alignment, and a gap between them shows an overrun. */
static size_t offset_of(int way, size_t bytes)
{
    return way == RIGHTWARD ? 0 : size_product(bytes / LINE_BYTES + 2, LINE_BYTES);
}

static void Setup(void *state, const struct module_config *config)
{
    struct state *self = state;
    self->config = config;
    self->ways = config->variant == EXCHANGE ? WAYS : 1;
    self->towards[RIGHTWARD] = (config->rank + 1) % config->ranks;
    self->towards[LEFTWARD] = (config->rank + config->ranks - 1) % config->ranks;
}

static void Needs(void *state, size_t bytes, struct module_needs *needs)
{
    struct state *self = state;
    needs->from_bytes = needs->to_bytes = size_sum(offset_of(self->ways - 1, bytes), bytes);
    needs->messages = (double)self->ways * self->config->ranks;
    needs->payload_bytes = needs->messages * (double)bytes;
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
    const struct extent *message = &self->message;
    if (self->config->variant == SENDRECV) {
        MPI_Sendrecv(transfer->from, message->count, message->type, self->towards[RIGHTWARD],
                     RIGHTWARD, transfer->to, message->count, message->type,
                     self->towards[LEFTWARD], RIGHTWARD, self->config->comm, MPI_STATUS_IGNORE);
        return;
    }
    for (int way = 0; way < WAYS; way++)
        MPI_Isend(transfer->from + offset_of(way, transfer->bytes), message->count, message->type,
                  self->towards[way], way, self->config->comm, &self->sends[way]);
}

static void RecvData(void *state, const struct transfer *transfer)
{
    struct state *self = state;
    if (self->config->variant == SENDRECV)
        return;
    for (int way = 0; way < WAYS; way++)
        MPI_Recv(transfer->to + offset_of(way, transfer->bytes), self->message.count,
                 self->message.type, self->towards[!way], way, self->config->comm,
                 MPI_STATUS_IGNORE);
    group_wait_all(self->config, WAYS, self->sends, MPI_STATUSES_IGNORE);
}

static void Expect(void *state, const struct transfer *transfer, struct receipt *receipt)
{
    struct state *self = state;
    group_expect_no_more(self->config);
    for (int way = 0; way < self->ways; way++) {
        size_t offset = offset_of(way, transfer->bytes);
        receipt->piece(receipt, offset, transfer->bytes, self->towards[!way], offset);
    }
}

static void Cleanup(void *state)
{
    struct state *self = state;
    extent_set(&self->message, 0);
}

const struct module ring_module = {
    .name = "ring",
    .description = "all ranks send to their neighbours at once",
    .variants = variants,
    .default_sizes = "1:4M",
    .state_bytes = sizeof(struct state),
    .Setup = Setup,
    .Needs = Needs,
    .Prepare = Prepare,
    .SendData = SendData,
    .RecvData = RecvData,
    .Expect = Expect,
    .Cleanup = Cleanup,
};
