/* Sections of arrays, copied by active message or as an MPI datatype. */
#include "modules/module.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

#include "modules/strided/copier.h"
#include "modules/strided/datatype.h"
#include "modules/support/table.h"

enum {
    AM_PUT = COPIER_PUT,
    AM_GET = COPIER_GET,
    AM_FASTGET = COPIER_FASTGET,
    DATATYPE
};

#define PATTERNS (MODULE_PINGPONG | MODULE_WINDOWS)

static const struct module_variant variants[] = {
    [AM_PUT] = {"am-put", "descriptor and packed data travel together", PATTERNS},
    [AM_GET] = {"am-get", "a request carries the descriptor; the packed data comes back",
                PATTERNS | MODULE_ONEWAY},
    [AM_FASTGET] = {"am-fastget", "the target packs into a window, from which the origin gets",
                    PATTERNS | MODULE_ONEWAY | MODULE_REAL | MODULE_IN_TURN},
    [DATATYPE] = {"datatype", "baseline: the section as an MPI derived datatype", PATTERNS},
    {0},
};

enum {
    BLOCK,
    STRIDE,
    DIMENSIONS,
    CHUNK
};

static const struct module_option options[] = {
    [BLOCK] = {"block", "the length of the section's blocks", MODULE_OPTION_SIZE, "8", 1, 1 << 30},
    [STRIDE] = {"stride", "from the start of one block to the start of the next",
                MODULE_OPTION_SIZE, "64", 1, 1 << 30},
    [DIMENSIONS] = {"dimensions", "of the array, 1 to 3", MODULE_OPTION_COUNT, "1", 1, 3},
    [CHUNK] = {"chunk",
               "the most that is packed before it is sent. Without it: a few KiB inside a host, 1M "
               "between hosts",
               MODULE_OPTION_SIZE, NULL, 64, 16 << 20, .variants = ~(1U << DATATYPE),
               .tuning = true},
    {0},
};

/* What the library sends through shared memory at once, without a handshake, less our header. */
#ifdef OPEN_MPI
#define EAGER_BYTES 3968
#else
#define EAGER_BYTES 8192
#endif

struct state {
    const struct module_config *config;
    bool by_datatype;
    struct copier copier;
    MPI_Datatype type;
    MPI_Request *requests;
    int started;
};

static const char *Refuse(const struct module_config *config)
{
    uint64_t block = config->options[BLOCK].number;
    if (block > config->options[STRIDE].number)
        return "blocks would overlap; --stride must be at least --block";
    if (config->variant == DATATYPE && config->max_bytes / block > INT_MAX)
        return "an MPI datatype counts at most 2^31 - 1 blocks; raise --block or lower --sizes";
    return NULL;
}

static struct section shape(const struct state *self, size_t bytes)
{
    const struct module_value *values = self->config->options;
    return section_shape(bytes, (uint32_t)values[BLOCK].number, (uint32_t)values[STRIDE].number,
                         (int)values[DIMENSIONS].number);
}

/* A piece that costs a round trip has to be long to pay for it. */
static size_t chunk_bytes(const struct module_config *config)
{
    if (config->options[CHUNK].number)
        return config->options[CHUNK].number;
    if (config->host_of[config->rank] != config->host_of[config->peer])
        return 1 << 20;
    return config->variant == AM_FASTGET ? 64 << 10 : EAGER_BYTES;
}

static void Setup(void *state, const struct module_config *config)
{
    struct state *self = state;
    self->config = config;
    self->by_datatype = config->variant == DATATYPE;
    self->type = MPI_DATATYPE_NULL;
    self->requests = table_allocate(config, 2 * config->in_flight, sizeof(MPI_Request));
    if (!self->by_datatype)
        copier_open(&self->copier, config, (enum copier_protocol)config->variant,
                    (int)config->options[DIMENSIONS].number, chunk_bytes(config));
}

static void Needs(void *state, size_t bytes, struct module_needs *needs)
{
    struct state *self = state;
    struct section section = shape(self, bytes);
    needs->from_bytes = needs->to_bytes = section_span(&section);
    needs->own_bytes = self->by_datatype ? 0 : copier_memory(&self->copier);
    needs->shrink = "--sizes or --stride";
}

static void forget_type(struct state *self)
{
    if (self->type != MPI_DATATYPE_NULL)
        MPI_Type_free(&self->type);
}

static void Prepare(void *state, size_t bytes, void *scratch)
{
    (void)scratch;
    struct state *self = state;
    struct section section = shape(self, bytes);
    forget_type(self);
    if (self->by_datatype)
        self->type = section_datatype(&section);
    else
        copier_prepare(&self->copier, &section);
}

static void SendData(void *state, const struct transfer *transfer)
{
    struct state *self = state;
    if (self->by_datatype)
        MPI_Send(transfer->from, 1, self->type, self->config->peer, 0, self->config->comm);
    else
        copier_send(&self->copier, transfer->from);
}

static void RecvData(void *state, const struct transfer *transfer)
{
    struct state *self = state;
    if (self->by_datatype)
        MPI_Recv(transfer->to, 1, self->type, self->config->peer, 0, self->config->comm,
                 MPI_STATUS_IGNORE);
    else
        copier_receive(&self->copier, transfer->to);
}

static void StartSend(void *state, const struct transfer *transfer)
{
    struct state *self = state;
    if (self->by_datatype)
        MPI_Isend(transfer->from, 1, self->type, self->config->peer, 0, self->config->comm,
                  &self->requests[self->started++]);
    else
        copier_offer(&self->copier, transfer->from);
}

static void StartRecv(void *state, const struct transfer *transfer)
{
    struct state *self = state;
    if (self->by_datatype)
        MPI_Irecv(transfer->to, 1, self->type, self->config->peer, 0, self->config->comm,
                  &self->requests[self->started++]);
    else
        copier_accept(&self->copier, transfer->to);
}

static void Complete(void *state)
{
    struct state *self = state;
    if (self->by_datatype)
        MPI_Waitall(self->started, self->requests, MPI_STATUSES_IGNORE);
    else
        copier_finish(&self->copier);
    self->started = 0;
}

static void Expect(void *state, const struct transfer *transfer, struct receipt *receipt)
{
    const struct state *self = state;
    struct section section = shape(self, transfer->bytes);
    for (size_t position = 0; position < section.bytes; position += section.block) {
        size_t offset = section_offset(&section, position);
        receipt->piece(receipt, offset, MIN(section.block, section.bytes - position),
                       self->config->peer, offset);
    }
}

static void Cleanup(void *state)
{
    struct state *self = state;
    if (!self->by_datatype)
        copier_close(&self->copier);
    forget_type(self);
    free(self->requests);
}

const struct module strided_module = {
    .name = "strided",
    .description = "sections of arrays, copied by active message or as an MPI datatype",
    .variants = variants,
    .options = options,
    .state_bytes = sizeof(struct state),
    .Refuse = Refuse,
    .Setup = Setup,
    .Needs = Needs,
    .Prepare = Prepare,
    .SendData = SendData,
    .RecvData = RecvData,
    .StartSend = StartSend,
    .StartRecv = StartRecv,
    .Complete = Complete,
    .Expect = Expect,
    .Cleanup = Cleanup,
};
