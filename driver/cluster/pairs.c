#include "cluster/pairs.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"

/* How many of each host's ranks can be paired with ranks elsewhere; gives their sum. */
static int pairable(int *kept, int hosts, int ranks)
{
    int largest = 0;
    for (int host = 0; host < hosts; host++)
        if (kept[host] >= kept[largest])
            largest = host;
    int others = ranks - kept[largest];
    kept[largest] = MIN(kept[largest], others);
    kept[largest] -= (kept[largest] + others) % 2;
    return kept[largest] + others;
}

struct matching pairs_match(const int *host_of, int ranks)
{
    struct matching matching = {allocate(ranks / 2, sizeof *matching.pairs), 0};
    int *kept = allocate(ranks, sizeof *kept);
    int hosts = 0;
    for (int rank = 0; rank < ranks; rank++) {
        kept[host_of[rank]]++;
        hosts = MAX(hosts, host_of[rank] + 1);
    }
    if (hosts == 1) {
        for (int rank = 0; rank + 1 < ranks; rank += 2)
            matching.pairs[matching.count++] = (struct pair){rank, rank + 1};
        free(kept);
        return matching;
    }

    /* Lined up by host, no host has more than half of the places, so the first half of the line
     * faces other hosts in the second half. */
    int half = pairable(kept, hosts, ranks) / 2;
    int *next_place = allocate(hosts, sizeof *next_place);
    for (int host = 1; host < hosts; host++)
        next_place[host] = next_place[host - 1] + kept[host - 1];
    for (int rank = 0; rank < ranks; rank++) {
        if (kept[host_of[rank]]-- <= 0)
            continue;
        int place = next_place[host_of[rank]]++;
        if (place < half)
            matching.pairs[place].initiator = rank;
        else
            matching.pairs[place - half].responder = rank;
    }
    matching.count = half;
    free(next_place);
    free(kept);
    return matching;
}

const struct pair *pairs_find(const struct matching *matching, int rank)
{
    for (size_t i = 0; i < matching->count; i++)
        if (matching->pairs[i].initiator == rank || matching->pairs[i].responder == rank)
            return &matching->pairs[i];
    return NULL;
}
