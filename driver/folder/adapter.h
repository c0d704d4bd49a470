/* A port of a network adapter, as its host shows it. Plain data, which ranks send as bytes. */
#ifndef PIPESWEEP_ADAPTER_H
#define PIPESWEEP_ADAPTER_H

#include <stdbool.h>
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

/* What the host does not show is 0 or empty, unless it says otherwise. */
struct adapter {
    char name[32];   /* mlx5_0, mlx5_0:2 for a further port, cxi0, eth1 */
    char parent[32]; /* of an IPoIB or Ethernet interface: the RDMA port that it runs on */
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
    int numa_node; /* -1 if unknown */
    unsigned lid;
    uint64_t counters[COUNTERS];
    unsigned full_counters; /* a bit for each that has stopped at its maximum */
    /* One of the host's fastest kind, whether up or down; not a management port, nor an interface
     * with a `parent`. With --adapter, one of those named. */
    bool wanted;
};

static inline bool adapter_is_rdma(const struct adapter *adapter)
{
    return adapter->kind >= ADAPTER_INFINIBAND;
}

#endif
