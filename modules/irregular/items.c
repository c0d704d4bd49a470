#include "modules/irregular/items.h"

#include "modules/support/random.h"

/* Lengths vary in steps of the size over this. An item's weight is its length at this size. */
#define STEPS 256

enum lot {
    LOT_NEIGHBOR,
    LOT_DESTINATION,
    LOT_LENGTH,
    LOT_COUNT
};

static uint64_t draw(const struct workload *workload, int rank, enum lot lot, size_t number)
{
    return random_stream(random_stream(workload->seed, (uint64_t)rank * LOT_COUNT + lot), number);
}

/* The other ranks are cut into as many runs as there are neighbours, and each run gives one. */
static int neighbor(const struct workload *workload, int rank, size_t number)
{
    size_t others = workload->ranks - 1;
    size_t first = number * others / workload->neighbors;
    size_t end = (number + 1) * others / workload->neighbors;
    size_t distance = 1 + first + draw(workload, rank, LOT_NEIGHBOR, number) % (end - first);
    return (int)((rank + distance) % workload->ranks);
}

static int destination_of(const struct workload *workload, int rank, size_t number)
{
    uint64_t lot = draw(workload, rank, LOT_DESTINATION, number);
    if ((int)(lot % 100) < workload->skew_percent)
        return HOT_RANK;
    size_t choice = lot / 100 % (workload->neighbors + 1);
    return choice == 0 ? rank : neighbor(workload, rank, choice - 1);
}

/* Items vary in pairs: the second gives the first a part of its bytes. */
struct item workload_item(const struct workload *workload, int rank, size_t number, size_t bytes)
{
    struct item item = {destination_of(workload, rank, number), number * bytes, bytes};
    if (!workload->varying || (number | 1) >= workload->items)
        return item;
    size_t given = bytes * (draw(workload, rank, LOT_LENGTH, number / 2) % (STEPS + 1)) / STEPS;
    if (number % 2 == 0)
        return (struct item){item.destination, item.offset, bytes + given};
    return (struct item){item.destination, item.offset + given, bytes - given};
}

static bool may_send(const struct workload *workload, int source, int rank)
{
    if (source == rank || (rank == HOT_RANK && workload->skew_percent > 0))
        return true;
    if (workload->neighbors == 0)
        return false;
    size_t distance = (rank + workload->ranks - source) % workload->ranks;
    size_t run = (distance * workload->neighbors - 1) / (workload->ranks - 1);
    return neighbor(workload, source, run) == rank;
}

struct arrivals arrivals_start(const struct workload *workload, int rank, size_t bytes)
{
    return (struct arrivals){workload, rank, bytes, .source = -1, .next = workload->items};
}

bool arrivals_next(struct arrivals *arrivals)
{
    const struct workload *workload = arrivals->workload;
    for (;;) {
        while (arrivals->next < workload->items) {
            arrivals->item =
                workload_item(workload, arrivals->source, arrivals->next++, arrivals->bytes);
            if (arrivals->item.destination == arrivals->rank)
                return true;
        }
        if (arrivals->source + 1 == workload->ranks)
            return false;
        if (may_send(workload, ++arrivals->source, arrivals->rank))
            arrivals->next = 0;
    }
}

static void add_item(struct load *load, struct item item)
{
    load->items++;
    load->weight += item.bytes;
}

struct load workload_load(const struct workload *workload, int rank)
{
    struct load load = {0};
    for (struct arrivals at = arrivals_start(workload, rank, STEPS); arrivals_next(&at);)
        add_item(&load, at.item);
    return load;
}

void workload_loads(const struct workload *workload, struct load *loads)
{
    for (int rank = 0; rank < workload->ranks; rank++)
        for (size_t number = 0; number < workload->items; number++) {
            struct item item = workload_item(workload, rank, number, STEPS);
            add_item(&loads[item.destination], item);
        }
}

size_t load_bytes(const struct workload *workload, struct load load, size_t bytes)
{
    size_t product;
    if (__builtin_mul_overflow(load.weight, bytes, &product))
        return SIZE_MAX;
    return product / STEPS + (workload->varying ? load.items : 0);
}
