#include "folder/adapter.h"

#include <math.h>
#include <string.h>

/* Below this, a host's other traffic drowns the run's. */
#define LEAST_TELLING_BYTES 1e6
/* The run's bytes took a way if its counters show this share of them. */
#define CARRIED_SHARE 0.5
/* A port also counts its own headers around its interfaces' packets. */
#define HEADER_FACTOR 1.1

const struct adapter *adapter_find(const struct adapter *adapters, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(adapters[i].name, name) == 0)
            return &adapters[i];
    return NULL;
}

struct adapter adapter_since(const struct adapter *before, const struct adapter *after)
{
    struct adapter change = *after;
    change.full_counters |= before->full_counters;
    for (int counter = 0; counter < COUNTERS; counter++)
        if (after->counters[counter] >= before->counters[counter])
            change.counters[counter] -= before->counters[counter];
    return change;
}

static double counted_bytes(const struct adapter *adapter)
{
    return (double)adapter->counters[COUNTER_SENT] + (double)adapter->counters[COUNTER_RECEIVED];
}

double adapter_carried(const struct adapter *adapters, size_t count, const struct adapter *adapter)
{
    const struct adapter *parent = adapter_find(adapters, count, adapter->parent);
    if (parent && !adapter_is_rdma(parent))
        return 0;
    double bytes = counted_bytes(adapter);
    /* A RoCE port counts RDMA alone. */
    if (!adapter_is_rdma(adapter) || adapter->kind == ADAPTER_ROCE)
        return bytes;
    for (size_t i = 0; i < count; i++)
        if (strcmp(adapters[i].parent, adapter->name) == 0)
            bytes -= HEADER_FACTOR * counted_bytes(&adapters[i]);
    return fmax(bytes, 0);
}

struct detour adapters_detour(const struct adapter *adapters, size_t count, double least_bytes)
{
    struct detour over_ip = {DETOUR_OVER_IP};
    double rdma_bytes = 0;
    double ip_bytes = 0;
    double most_bytes = -1;
    for (size_t i = 0; i < count; i++) {
        const struct adapter *adapter = &adapters[i];
        if (adapter->wanted && !adapter_counts_bytes(adapter))
            return (struct detour){DETOUR_NONE};
        double bytes = adapter_carried(adapters, count, adapter);
        *(adapter_is_rdma(adapter) ? &rdma_bytes : &ip_bytes) += bytes;
        if (adapter_is_rdma(adapter) && adapter->wanted && (!over_ip.idle || over_ip.idle->down))
            over_ip.idle = adapter;
        if (!adapter_is_rdma(adapter) && bytes > most_bytes) {
            over_ip.carrier = adapter;
            most_bytes = bytes;
        }
    }
    double enough = CARRIED_SHARE * least_bytes;
    if (count == 0 || least_bytes < LEAST_TELLING_BYTES || rdma_bytes >= enough)
        return (struct detour){DETOUR_NONE};
    if (rdma_bytes + ip_bytes < enough)
        return (struct detour){DETOUR_NO_ADAPTER};
    return over_ip.idle ? over_ip : (struct detour){DETOUR_NONE};
}

const struct adapter *adapters_stray(const struct adapter *adapters, size_t count,
                                     double least_bytes)
{
    const struct adapter *busiest = NULL;
    double most_bytes = 0;
    double wanted_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        const struct adapter *adapter = &adapters[i];
        const struct adapter *parent = adapter_find(adapters, count, adapter->parent);
        double bytes = adapter_carried(adapters, count, adapter);
        if (adapter->wanted || (parent && parent->wanted)) {
            wanted_bytes += adapter_counts_bytes(adapter) ? bytes : INFINITY;
        } else if (bytes > most_bytes) {
            busiest = adapter;
            most_bytes = bytes;
        }
    }
    bool shown = least_bytes >= LEAST_TELLING_BYTES && wanted_bytes < CARRIED_SHARE * least_bytes;
    return shown ? busiest : NULL;
}
