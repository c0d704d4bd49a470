/* Which of a host's adapters are the ones that MPI jobs are meant to use. A faulty one has to stay
 * among them, so neither its state nor its rate alone rules one out. */
#include <math.h>
#include <string.h>

#include "cluster/adapters/scan.h"

/* 100 Gb/s. Below it, Ethernet beside a dedicated fabric is taken to be for management. */
#define FABRIC_MB_PER_S 12500.0

static bool on_one_card(const struct found *first, const struct found *second)
{
    size_t length = strcspn(first->device, ".");
    return length > 0 && strcspn(second->device, ".") == length &&
           strncmp(first->device, second->device, length) == 0;
}

/* Of a card with no sign of a cable, the first port is presumed faulty. */
static bool is_spare(const struct scan *scan, const struct found *port)
{
    for (const struct found *other = scan->items; other < scan->items + scan->count; other++)
        if (adapter_is_rdma(&other->adapter) && on_one_card(port, other) && !port->cabled &&
            (other->cabled || other < port))
            return true;
    return false;
}

static bool is_candidate(const struct scan *scan, const struct found *found)
{
    if (adapter_is_rdma(&found->adapter))
        return !is_spare(scan, found);
    return found->cabled && !*found->adapter.parent;
}

/* In MB/s, give or take a little to break ties: a fabric before RoCE before Ethernet. */
static double merit(const struct found *found)
{
    const struct adapter *adapter = &found->adapter;
    if (!adapter_is_rdma(adapter))
        return adapter->down ? -1 : adapter->mb_per_s;
    if (adapter->kind == ADAPTER_ROCE && !adapter->down)
        return adapter->mb_per_s + 1;
    if (adapter->kind == ADAPTER_ROCE)
        return found->cabled && !found->default_route ? FABRIC_MB_PER_S - 2 : -2;
    return adapter->down ? FABRIC_MB_PER_S - 1 : fmax(adapter->mb_per_s, FABRIC_MB_PER_S) + 2;
}

static bool is_better(const struct found *first, const struct found *second)
{
    if (merit(first) != merit(second))
        return merit(first) > merit(second);
    return first->adapter.mb_per_s > second->adapter.mb_per_s;
}

/* As good as the best, or else the same model as one that is, and not the way out of the cluster.
 */
static bool is_like(const struct scan *scan, const struct found *found, const struct found *best)
{
    if (found->adapter.kind != best->adapter.kind)
        return false;
    if (!is_better(best, found))
        return true;
    for (const struct found *other = scan->items; other < scan->items + scan->count; other++)
        if (other->adapter.kind == best->adapter.kind && !is_better(best, other) &&
            strcmp(other->adapter.model, found->adapter.model) == 0)
            return !found->default_route;
    return false;
}

void scan_choose(struct scan *scan)
{
    const struct found *best = NULL;
    for (size_t i = 0; i < scan->count; i++)
        if (is_candidate(scan, &scan->items[i]) && (!best || is_better(&scan->items[i], best)))
            best = &scan->items[i];
    for (size_t i = 0; best && i < scan->count; i++)
        scan->items[i].adapter.wanted =
            is_candidate(scan, &scan->items[i]) && is_like(scan, &scan->items[i], best);
}
