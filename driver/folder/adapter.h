/* A port of a network adapter, as its host shows it. Plain data, which ranks send as bytes. */
#ifndef PIPESWEEP_ADAPTER_H
#define PIPESWEEP_ADAPTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The like adapters of a host that can be judged. */
#define RAILS_MAX 16

enum adapter_kind {
    ADAPTER_ETHERNET,
    ADAPTER_IPOIB,
    /* The rest are RDMA ports. */
    ADAPTER_INFINIBAND,
    ADAPTER_ROCE,
    ADAPTER_OMNI_PATH,
    ADAPTER_SLINGSHOT,
    ADAPTER_EFA,
    ADAPTER_KINDS,
};

enum counter {
    COUNTER_SENT, /* bytes */
    COUNTER_RECEIVED,
    COUNTER_LINK_DOWNS,
    /* The rest are errors. */
    COUNTER_SYMBOL_ERRORS,
    COUNTER_LINK_RECOVERIES,
    COUNTER_RECEIVE_ERRORS,
    COUNTER_SEND_ERRORS,
    COUNTERS,
};

#define BYTE_COUNTERS (1U << COUNTER_SENT | 1U << COUNTER_RECEIVED)

/* What the host does not show is 0 or empty, unless it says otherwise. */
struct adapter {
    char name[32];   /* mlx5_0, mlx5_0:2 for a further port, cxi0, eth1 */
    char parent[32]; /* of an IPoIB or Ethernet interface: its RDMA port, or else its bond */
    char model[32];
    char firmware[32];
    enum adapter_kind kind;
    bool down;
    double mb_per_s; /* the port's rate */
    int mtu;
    struct pcie {
        double gt_per_s;
        int lanes;
    } pcie, pcie_most;
    char address[16]; /* on the PCI bus */
    int numa_node;    /* -1 if unknown */
    unsigned lid;
    uint64_t counters[COUNTERS];
    /* A bit for each that has stopped at its maximum, and for a byte counter that is not shown. */
    unsigned full_counters;
    /* One of the host's fastest kind, whether up or down; not a management port, nor an interface
     * with a `parent`. With --adapter, one of those named. */
    bool wanted;
    char interface[16]; /* that has its IP address: its own, or a VLAN, bond or bridge on it */
};

static inline bool adapter_is_rdma(const struct adapter *adapter)
{
    return adapter->kind >= ADAPTER_INFINIBAND;
}

static inline bool adapter_counts_bytes(const struct adapter *adapter)
{
    return !(adapter->full_counters & BYTE_COUNTERS);
}

/* NULL if there is none of that name. */
const struct adapter *adapter_find(const struct adapter *adapters, size_t count, const char *name);
/* `after`, with what its counters have gained. One that was reset meanwhile counts from 0. */
struct adapter adapter_since(const struct adapter *before, const struct adapter *after);

/* The rest takes all adapters of one host, with what their counters have gained. */

/* Bytes sent and received by one of them, each counted once: IPoIB's are not also its port's, and a
 * bond's not also its members'. */
double adapter_carried(const struct adapter *adapters, size_t count, const struct adapter *adapter);

struct detour {
    enum {
        DETOUR_NONE,       /* or the counters cannot tell */
        DETOUR_OVER_IP,    /* Ethernet or IPoIB, while the wanted RDMA ports stood idle */
        DETOUR_NO_ADAPTER, /* as between containers that share memory */
    } kind;
    const struct adapter *carrier, *idle; /* for DETOUR_OVER_IP; `idle` is up if any is */
};

/* Whether the host's traffic avoided the adapters that it should have taken. It sent to other
 * hosts, and received from them, at least `least_bytes` in all. */
struct detour adapters_detour(const struct adapter *adapters, size_t count, double least_bytes);
/* The busiest of the others, if the wanted adapters are shown not to have carried them; or NULL. */
const struct adapter *adapters_stray(const struct adapter *adapters, size_t count,
                                     double least_bytes);

#endif
