#include "fabric/neighbours.h"

#include <stdlib.h>

#include "base/memory.h"

struct neighbours neighbours_of(const struct topology *topology)
{
    int *first = allocate(topology->switch_count + 1, sizeof *first);
    int *switches = allocate(2 * topology->cable_count, sizeof *switches);
    for (size_t i = 0; i < topology->cable_count; i++)
        for (int end = 0; end < 2; end++)
            first[topology->cables[i].switches[end]]++;
    /* Each switch's share is filled from its end, which leaves `first` at its start. */
    for (size_t i = 0; i < topology->switch_count; i++)
        first[i + 1] += first[i];
    for (size_t i = 0; i < topology->cable_count; i++) {
        const int *ends = topology->cables[i].switches;
        for (int end = 0; end < 2; end++)
            switches[--first[ends[end]]] = ends[!end];
    }
    return (struct neighbours){first, switches};
}

void neighbours_free(struct neighbours *neighbours)
{
    free(neighbours->first);
    free(neighbours->switches);
}
