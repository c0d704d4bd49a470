#include "cluster/adapters/adapters.h"

#include <stdlib.h>

bool adapters_open(struct adapters *adapters, const char *chosen, bool rank_each,
                   struct problem *problem)
{
    (void)rank_each;
    *adapters = (struct adapters){0};
    return !chosen || REFUSE(problem, "--adapter: this host shows no adapter");
}

void adapters_refresh(struct adapters *adapters)
{
    (void)adapters;
}

void adapters_free(struct adapters *adapters)
{
    free(adapters->items);
}
