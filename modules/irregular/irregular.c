/* Irregular exchange: each rank has items for a few others, and none knows who will send to it. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "modules/irregular/exchange.h"
#include "modules/module.h"
#include "modules/support/group.h"
#include "modules/support/platform.h"

/* The variants before these are the carriers of exchange.h. */
enum {
    PLAN_REDUCE = NEIGHBOR + 1,
    PLAN_CONSENSUS
};

static const struct module_variant variants[] = {
    [PLANNED] = {"planned", "posts the plan's receives, then packs and sends per destination",
                 MODULE_GROUP},
    [ALLTOALLV] = {"alltoallv", "the same packing, then MPI_Alltoallv", MODULE_GROUP},
    [NEIGHBOR] = {"neighbor", "the same packing, then MPI_Neighbor_alltoallv", MODULE_GROUP},
    [PLAN_REDUCE] = {"plan-reduce", "planning alone, by reduce-scatter",
                     MODULE_GROUP | MODULE_PARTIAL},
    [PLAN_CONSENSUS] = {"plan-consensus",
                        "planning alone, by synchronous sends and a non-blocking barrier",
                        MODULE_GROUP | MODULE_PARTIAL},
    {0},
};

enum {
    ITEMS,
    NEIGHBORS,
    SKEW,
    ITEM_SIZES,
    BARRIER
};

static const struct module_option options[] = {
    [ITEMS] = {"items", "of each rank", MODULE_OPTION_COUNT, "64", .maximum = 10000000},
    [NEIGHBORS] = {"neighbors", "the most other ranks that a rank's items go to",
                   MODULE_OPTION_COUNT, "6"},
    [SKEW] = {"skew", "the items in a hundred that go to rank 0 instead", MODULE_OPTION_COUNT, "0",
              .maximum = 100},
    [ITEM_SIZES] = {"item-sizes", "all of the size measured, or from none to twice that",
                    MODULE_OPTION_CHOICE, "same", .choices = "same|varying"},
    [BARRIER] = {"barrier", "between posting the receives and sending", MODULE_OPTION_CHOICE, "off",
                 .choices = "off|on", .variants = 1 << PLANNED, .tuning = true},
    {0},
};

struct state {
    const struct module_config *config;
    struct workload workload;
    struct load load;
    struct item *items; /* NULL until the first Prepare, when the memory has been checked */
    struct exchange_plan plan;
    struct exchange exchange;
};

static bool exchanges(const struct module_config *config)
{
    return config->variant < PLAN_REDUCE;
}

static struct workload workload_of(const struct module_config *config)
{
    return (struct workload){
        .seed = config->seed,
        .ranks = config->ranks,
        .neighbors = (int)MIN(config->options[NEIGHBORS].number, (uint64_t)config->ranks - 1),
        .skew_percent = (int)config->options[SKEW].number,
        .items = config->options[ITEMS].number,
        .varying = config->options[ITEM_SIZES].number,
    };
}

/* The collectives' offsets are ints. */
static bool fits_a_collective(const struct module_config *config)
{
    struct workload workload = workload_of(config);
    size_t sent_bytes = size_product(workload.items, config->max_bytes);
    if (sent_bytes > INT_MAX || sent_bytes * config->ranks <= INT_MAX)
        return sent_bytes <= INT_MAX;
    struct load *loads = calloc(config->ranks, sizeof *loads);
    bool fits = loads != NULL;
    if (loads)
        workload_loads(&workload, loads);
    for (int rank = 0; fits && rank < config->ranks; rank++)
        fits = load_bytes(&workload, loads[rank], config->max_bytes) <= INT_MAX;
    free(loads);
    return fits;
}

static const char *Refuse(const struct module_config *config)
{
    if (config->variant == NEIGHBOR && !platform.graph_communicators)
        return "SimGrid has no graph communicators";
    if ((config->variant == ALLTOALLV || config->variant == NEIGHBOR) && !fits_a_collective(config))
        return "a rank would send or receive 2 GiB or more, which this collective cannot address; "
               "lower --items or --sizes";
    return NULL;
}

static void Setup(void *state, const struct module_config *config)
{
    struct state *self = state;
    self->config = config;
    self->workload = workload_of(config);
    self->load = workload_load(&self->workload, config->rank);
}

static void Needs(void *state, size_t bytes, struct module_needs *needs)
{
    struct state *self = state;
    const struct workload *workload = &self->workload;
    needs->own_bytes =
        workload->items * sizeof(struct item) + plan_memory(workload, self->load.items);
    needs->messages = (double)workload->items * workload->ranks;
    if (!exchanges(self->config)) {
        needs->from_bytes = needs->to_bytes = 0;
        needs->payload_bytes = NAN;
        needs->shrink = "--items";
        return;
    }
    needs->from_bytes = needs->scratch_bytes = size_product(workload->items, bytes);
    needs->to_bytes = load_bytes(workload, self->load, bytes);
    needs->payload_bytes = needs->messages * (double)bytes;
    needs->shrink = workload->skew_percent ? "--items, --skew or --sizes" : "--items or --sizes";
}

static void open_tables(struct state *self)
{
    const struct module_config *config = self->config;
    self->items = table_allocate(config, self->workload.items, sizeof *self->items);
    plan_open(&self->plan, config, &self->workload, self->load.items);
    if (exchanges(config))
        exchange_open(&self->exchange, &self->plan, self->items, config->variant,
                      config->options[BARRIER].number);
}

static void Prepare(void *state, size_t bytes, void *scratch)
{
    struct state *self = state;
    if (!self->items)
        open_tables(self);
    for (size_t i = 0; i < self->workload.items; i++)
        self->items[i] = workload_item(&self->workload, self->config->rank, i, bytes);
    if (!exchanges(self->config))
        return;
    plan_make(&self->plan, BY_REDUCE, self->items, bytes);
    if (self->plan.received_bytes > load_bytes(&self->workload, self->load, bytes))
        self->config->fail(MODULE_CORRUPT, "corrupt data: the plan has more bytes than were sent");
    exchange_prepare(&self->exchange, scratch);
}

static void SendData(void *state, const struct transfer *transfer)
{
    struct state *self = state;
    int variant = self->config->variant;
    if (exchanges(self->config))
        exchange_start(&self->exchange, transfer);
    else
        plan_make(&self->plan, variant == PLAN_REDUCE ? BY_REDUCE : BY_CONSENSUS, self->items,
                  transfer->bytes);
}

static void RecvData(void *state, const struct transfer *transfer)
{
    struct state *self = state;
    if (exchanges(self->config))
        exchange_finish(&self->exchange, transfer);
}

/* Holds the plan against what the other ranks really have for this one. */
static void check_plan(const struct state *self, size_t bytes)
{
    const struct module_config *config = self->config;
    const struct exchange_plan *plan = &self->plan;
    struct arrivals due = arrivals_start(&self->workload, config->rank, bytes);
    for (int i = 0; i < plan->receive_count; i++) {
        const struct parcel *receive = &plan->receives[i];
        for (size_t item = receive->first; item < receive->first + receive->items; item++)
            if (!arrivals_next(&due) || due.source != receive->peer ||
                (self->workload.varying && due.item.bytes != plan->lengths_in[item]))
                config->fail(MODULE_CORRUPT,
                             "corrupt data: the plan is wrong about the items of rank %d",
                             MIN(due.source, receive->peer));
    }
    if (arrivals_next(&due))
        config->fail(MODULE_CORRUPT, "corrupt data: the plan lacks items of rank %d", due.source);
}

static void Expect(void *state, const struct transfer *transfer, struct receipt *receipt)
{
    struct state *self = state;
    group_expect_no_more(self->config);
    check_plan(self, transfer->bytes);
    if (!exchanges(self->config))
        return;
    struct arrivals due = arrivals_start(&self->workload, self->config->rank, transfer->bytes);
    for (size_t offset = 0; arrivals_next(&due); offset += due.item.bytes)
        receipt->piece(receipt, offset, due.item.bytes, due.source, due.item.offset);
}

static void Cleanup(void *state)
{
    struct state *self = state;
    if (!self->items)
        return;
    if (exchanges(self->config))
        exchange_close(&self->exchange);
    plan_close(&self->plan);
    free(self->items);
}

const struct module irregular_module = {
    .name = "irregular",
    .description = "irregular exchange by a plan",
    .variants = variants,
    .options = options,
    .default_sizes = "8:64K",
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
