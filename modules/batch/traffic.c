#include "modules/batch/traffic.h"

#include <stdlib.h>
#include <string.h>

#include "modules/support/random.h"

static int next_distance(const struct traffic *traffic, uint64_t *lot)
{
    return 1 + (int)random_below(lot, traffic->ranks - 1);
}

/* The record of this rank that takes the first distance of the list. */
static size_t first_record(const struct traffic *traffic, int rank)
{
    return random_stream(traffic->seed, rank) % traffic->records;
}

void traffic_destinations(const struct traffic *traffic, int rank, int *destinations)
{
    uint64_t lot = traffic->seed;
    size_t record = first_record(traffic, rank);
    for (size_t i = 0; i < traffic->records; i++) {
        destinations[record] = (rank + next_distance(traffic, &lot)) % traffic->ranks;
        if (++record == traffic->records)
            record = 0;
    }
}

void traffic_by_distance(const struct traffic *traffic, size_t *records)
{
    uint64_t lot = traffic->seed;
    memset(records, 0, traffic->ranks * sizeof *records);
    for (size_t i = 0; i < traffic->records; i++)
        records[next_distance(traffic, &lot)]++;
}

static int compare_arrivals(const void *first, const void *second)
{
    const struct arrival *a = first;
    const struct arrival *b = second;
    if (a->source != b->source)
        return a->source - b->source;
    return (a->record > b->record) - (a->record < b->record);
}

void traffic_arrivals(const struct traffic *traffic, int rank, struct arrival *arrivals)
{
    uint64_t lot = traffic->seed;
    for (size_t i = 0; i < traffic->records; i++) {
        int source = (rank + traffic->ranks - next_distance(traffic, &lot)) % traffic->ranks;
        size_t record = (first_record(traffic, source) + i) % traffic->records;
        arrivals[i] = (struct arrival){source, (uint32_t)record};
    }
    qsort(arrivals, traffic->records, sizeof *arrivals, compare_arrivals);
}
