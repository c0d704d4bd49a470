#include "cluster/adapters/adapters.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/memory.h"
#include "cluster/adapters/hold.h"
#include "cluster/adapters/scan.h"
#include "modules/support/platform.h"

static struct adapters read_host(bool again)
{
    struct adapters adapters = {0};
    if (!platform.real_hosts)
        return adapters;
    struct names addressed = interfaces_with_addresses();
    adapters.items = scan_host("", &addressed, again, &adapters.count);
    names_free(&addressed);
    return adapters;
}

bool adapters_open(struct adapters *adapters, const char *chosen, bool rank_each,
                   struct problem *problem)
{
    *adapters = read_host(false);
    if (adapters_hold(adapters, chosen, rank_each, local_rank_detect(), problem))
        return true;
    struct utsname system = {0};
    uname(&system);
    problem_prefix(problem, "--adapter on %s", system.nodename);
    return false;
}

void adapters_refresh(struct adapters *adapters)
{
    if (!platform.real_hosts)
        return;
    struct adapters now = read_host(true);
    for (size_t i = 0; i < adapters->count; i++) {
        struct adapter *adapter = &adapters->items[i];
        const struct adapter *seen = adapter_find(now.items, now.count, adapter->name);
        adapter->down = !seen || seen->down;
        if (!seen)
            continue;
        if (!seen->down)
            adapter->mb_per_s = seen->mb_per_s;
        adapter->pcie = seen->pcie;
        memcpy(adapter->counters, seen->counters, sizeof seen->counters);
        adapter->full_counters = seen->full_counters;
    }
    adapters_free(&now);
}

void adapters_free(struct adapters *adapters)
{
    free(adapters->items);
}
