/* Many small records, gathered by destination into few messages. */
#include <stdlib.h>
#include <sys/param.h>

#include "modules/batch/mailbox.h"
#include "modules/batch/traffic.h"
#include "modules/module.h"
#include "modules/support/group.h"
#include "modules/support/platform.h"

/* Unless told, a rank emits as many records as make DEFAULT_BYTES, from this up to the platform's
 * most. */
#define DEFAULT_BYTES (2 << 20)
#define DEFAULT_RECORDS_LEAST 4

/* A window of long messages is shortened to about this, but keeps some overlap. */
#define WINDOW_BYTES (256 << 10)
#define WINDOW_LEAST 2

#define LINE_BYTES 64

enum {
    BATCHED,
    ROUTED,
    DIRECT
};

static const struct module_variant variants[] = {
    [BATCHED] = {"batched", "a buffer per destination, sent when it is full", MODULE_GROUP},
    [ROUTED] = {"routed", "a batch for another host goes by way of that host's first rank",
                MODULE_GROUP},
    [DIRECT] = {"direct", "one message per record, windowed", MODULE_GROUP},
    {0},
};

enum {
    BATCH_SIZE,
    RECORDS
};

static const struct module_option options[] = {
    [BATCH_SIZE] = {"batch-size", "the buffer for each destination", MODULE_OPTION_SIZE, "8K",
                    .minimum = 1, .maximum = 1 << 30, .variants = 1 << BATCHED | 1 << ROUTED,
                    .tuning = true},
    [RECORDS] = {"records",
                 "that each rank emits in an operation. Without it: as many as make 2M, from 4 to "
                 "16384",
                 MODULE_OPTION_COUNT, .minimum = 1, .maximum = UINT32_MAX},
    {0},
};

struct state {
    const struct module_config *config;
    struct mailbox mailbox;
    size_t *by_distance;
    struct shelf *batches;               /* by destination */
    char *in_flight[MAILBOX_WINDOW_MAX]; /* a full batch is swapped for one that has left */

    struct traffic traffic;
    const int *destinations; /* by record */
};

static size_t clamp(size_t value, size_t least, size_t most)
{
    return MIN(MAX(value, least), most);
}

static struct traffic traffic_for(const struct module_config *config, size_t bytes)
{
    size_t records = config->options[RECORDS].number;
    if (records == 0)
        records =
            clamp(DEFAULT_BYTES / MAX(bytes, 1), DEFAULT_RECORDS_LEAST, platform.most_records);
    return (struct traffic){config->seed, config->ranks, records};
}

/* `direct` has no batch size. Empty records travel alone, since a batch could not count them. */
static struct message_shape shape_for(const struct module_config *config, size_t bytes)
{
    size_t fitting = bytes ? config->options[BATCH_SIZE].number / bytes : 0;
    size_t records = clamp(fitting, 1, traffic_for(config, bytes).records);
    size_t window = clamp(WINDOW_BYTES / MAX(records * bytes, 1), WINDOW_LEAST, MAILBOX_WINDOW_MAX);
    return (struct message_shape){bytes, records, window};
}

static size_t destinations_bytes(size_t records)
{
    return roundup(records * sizeof(int), LINE_BYTES);
}

static void Setup(void *state, const struct module_config *config)
{
    struct state *self = state;
    self->config = config;
    self->by_distance = table_allocate(config, config->ranks, sizeof *self->by_distance);
    self->batches = table_allocate(config, config->ranks, sizeof *self->batches);
    mailbox_open(&self->mailbox, config, config->variant == ROUTED);
}

/* Scratch holds the destinations, the inbox, and the batches. */
static void Needs(void *state, size_t bytes, struct module_needs *needs)
{
    struct state *self = state;
    const struct module_config *config = self->config;
    size_t records = traffic_for(config, bytes).records;
    struct message_shape shape = shape_for(config, bytes);
    size_t buffers = mailbox_inbox_slots(&self->mailbox, shape);
    if (shape.records > 1)
        buffers += shape.window + MIN((size_t)config->ranks - 1, records);

    needs->from_bytes = needs->to_bytes = size_product(records, bytes);
    needs->scratch_bytes =
        size_sum(destinations_bytes(records), size_product(buffers, shape.records * bytes));
    needs->own_bytes = records * sizeof(struct arrival);
    needs->shrink =
        shape.records > 1 ? "--records, --batch-size or --sizes" : "--records or --sizes";
    needs->units = (double)records;
    needs->messages = (double)records * config->ranks;
    needs->payload_bytes = needs->messages * (double)bytes;
}

static void deal_out_batches(struct state *self, char *memory)
{
    const struct module_config *config = self->config;
    size_t batch_bytes = self->mailbox.full.bytes;
    for (size_t i = 0; i < self->mailbox.shape.window; i++, memory += batch_bytes)
        self->in_flight[i] = memory;
    for (int distance = 1; distance < config->ranks; distance++) {
        char *end = self->by_distance[distance] ? memory + batch_bytes : memory;
        self->batches[(config->rank + distance) % config->ranks] = (struct shelf){memory, end};
        memory = end;
    }
}

static void Prepare(void *state, size_t bytes, void *scratch)
{
    struct state *self = state;
    struct message_shape shape = shape_for(self->config, bytes);
    self->traffic = traffic_for(self->config, bytes);
    traffic_by_distance(&self->traffic, self->by_distance);
    traffic_destinations(&self->traffic, self->config->rank, scratch);
    self->destinations = scratch;

    char *inbox = (char *)scratch + destinations_bytes(self->traffic.records);
    mailbox_prepare(&self->mailbox, shape, self->by_distance, inbox);
    if (shape.records > 1)
        deal_out_batches(self, inbox + self->mailbox.inbox_slots * self->mailbox.full.bytes);
}

static void flush(struct state *self, int destination)
{
    struct shelf *batch = &self->batches[destination];
    size_t batch_bytes = self->mailbox.full.bytes;
    char *begin = batch->end - batch_bytes;
    if (batch->at == begin)
        return;
    size_t place = mailbox_send(&self->mailbox, destination, begin, batch->at - begin);
    *batch = (struct shelf){self->in_flight[place], self->in_flight[place] + batch_bytes};
    self->in_flight[place] = begin;
}

static void emit_in_batches(struct state *self, const char *record, size_t bytes)
{
    const struct module_config *config = self->config;
    struct shelf *batches = self->batches;
    const int *end = self->destinations + self->traffic.records;
    for (const int *destination = self->destinations; destination < end; destination++) {
        struct shelf *batch = &batches[*destination];
        char *at = batch->at;
        batch->at = at + bytes;
        copy_record(at, record, bytes);
        record += bytes;
        if (at + bytes == batch->end)
            flush(self, *destination);
    }
    /* Each rank begins with the next, so that they do not all turn to the same one. */
    for (int distance = 1; distance < config->ranks; distance++)
        if (self->by_distance[distance])
            flush(self, (config->rank + distance) % config->ranks);
}

static void SendData(void *state, const struct transfer *transfer)
{
    struct state *self = state;
    size_t bytes = transfer->bytes;
    mailbox_start(&self->mailbox, transfer->to);
    if (self->mailbox.shape.records > 1)
        emit_in_batches(self, transfer->from, bytes);
    else
        for (size_t i = 0; i < self->traffic.records; i++)
            mailbox_send(&self->mailbox, self->destinations[i], transfer->from + i * bytes, bytes);
}

static void RecvData(void *state, const struct transfer *transfer)
{
    (void)transfer;
    struct state *self = state;
    mailbox_finish(&self->mailbox);
}

static void Expect(void *state, const struct transfer *transfer, struct receipt *receipt)
{
    struct state *self = state;
    size_t bytes = transfer->bytes;
    group_expect_no_more(self->config);
    struct arrival *arrivals =
        table_allocate(self->config, self->traffic.records, sizeof *arrivals);
    traffic_arrivals(&self->traffic, self->config->rank, arrivals);
    for (size_t i = 0; i < self->traffic.records; i++)
        receipt->piece(receipt, i * bytes, bytes, arrivals[i].source, arrivals[i].record * bytes);
    free(arrivals);
}

static void Cleanup(void *state)
{
    struct state *self = state;
    mailbox_close(&self->mailbox);
    free(self->batches);
    free(self->by_distance);
}

const struct module batch_module = {
    .name = "batch",
    .description = "many small records, gathered into few messages",
    .variants = variants,
    .options = options,
    .default_sizes = "8:16K",
    .state_bytes = sizeof(struct state),
    .Setup = Setup,
    .Needs = Needs,
    .Prepare = Prepare,
    .SendData = SendData,
    .RecvData = RecvData,
    .Expect = Expect,
    .Cleanup = Cleanup,
};
