/* A fabric on paper: hosts, switches and cables whose every rate and latency is known.
 *
 * Hosts are n0, n1, ... and switches leaf0.., spine0.. and core0.., numbered through all pods.
 * Rates are in MB/s and latencies in us; `now_s` is the caller's clock, from 0. */
#ifndef PIPESWEEP_PAPER_FABRIC_H
#define PIPESWEEP_PAPER_FABRIC_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum paper_shape {
    PAPER_TREE,
    PAPER_DRAGONFLY,
    PAPER_TORUS
};

enum paper_routing {
    PAPER_BY_DESTINATION, /* the destination's place in the racks, modulo the equal ways */
    PAPER_BY_HASH,        /* each switch hashes source and destination */
    PAPER_BY_OPENSM,      /* by the real OpenSM on ibsim; the program exits if they fail */
    PAPER_ADAPTIVE,       /* trees only: the cables of a cut act as one; latency is as by hash */
};

/* Only `leaf_hosts` is required. A field left at zero gets the value in brackets. */
struct paper_design {
    const int *leaf_hosts; /* ends with 0; a single leaf is a single switch */
    int leaves_per_pod;    /* [two levels]; in a dragonfly, the switches of a group [4] */
    int spines;            /* in each pod [2] */
    int cables_per_spine;  /* from each leaf [1] */
    int cores;             /* in all, dealt out among a pod's spines [as many as those] */
    int cables_per_core;   /* from each spine that it serves [1] */
    double host_rate;      /* [12500] */
    double uplink_rate;    /* [host_rate] */
    double core_rate;      /* [uplink_rate] */
    double host_us;        /* of one cable, so twice this within a leaf [0.5] */
    double uplink_us;      /* [0.25] */
    double core_us;        /* [uplink_us] */
    double variation;      /* each link is up to this share slower and later, for good */
    double dips;           /* the share of links that are slow and late for 1 to 20 ms just now */
    int old_hosts;         /* this many, from n0 on, have half of host_rate */
    bool shuffled;         /* host names do not follow the racks */
    enum paper_shape shape;
    enum paper_routing routing;
    const char *engine; /* OpenSM's: minhop, updn or [ftree] */
    uint64_t seed;
};

/* For leaf_hosts. */
#define LEAVES(...) ((const int[]){__VA_ARGS__, 0})

struct paper *paper_create(const struct paper_design *design);
void paper_free(struct paper *paper);
int paper_hosts(const struct paper *paper);
int paper_leaf_of(const struct paper *paper, int host);

/* One way, without load. */
double paper_latency_us(const struct paper *paper, int src, int dst, double now_s);

struct paper_flow {
    int src, dst;
    double mb_per_s;
};

/* Fills in the max-min fair rates of flows that run at once. */
void paper_share(struct paper *paper, struct paper_flow *flows, size_t count, double now_s);

/* Up is towards the spines, so for a host it is sending. */
enum paper_way {
    PAPER_BOTH_WAYS,
    PAPER_UP,
    PAPER_DOWN
};

/* Faults on the same link add up. */
struct paper_fault {
    double slow; /* the share of the rate that is lost */
    double late_us;
    enum paper_way way;
    double from_s, until_s; /* an end of 0 is never */
};

/* The number of a cable between two switches, named lower first; `nth` counts parallel cables from
 * 0. It is -1 if there is none. */
int paper_cable(const struct paper *paper, const char *lower, const char *upper, int nth);

struct paper_name {
    char text[64];
};

/* "leaf1 port 19 to spine2 port 2" */
struct paper_name paper_cable_name(const struct paper *paper, int cable);

void paper_harm_host(struct paper *paper, int host, struct paper_fault fault);
void paper_harm_cable(struct paper *paper, int cable, struct paper_fault fault);
/* Every cable of the spine. */
void paper_harm_spine(struct paper *paper, int spine, struct paper_fault fault);
/* Every cable that leads up from the leaf or pod. */
void paper_harm_leaf(struct paper *paper, int leaf, struct paper_fault fault);
void paper_harm_pod(struct paper *paper, int pod, struct paper_fault fault);
/* Routes the fabric anew without it. Every pair must keep a way. */
void paper_remove_cable(struct paper *paper, int cable);

/* A tree's topology.conf, as designed. A coarse one has only the leaves and one switch, "top". */
void paper_write_slurm(const struct paper *paper, FILE *file, bool coarse);
/* Shows missing cables. Slow ones keep the speed of their design. */
void paper_write_ibnetdiscover(const struct paper *paper, FILE *file);
/* As dump_fts prints them. Not for hashed or adaptive routes. */
void paper_write_routes(const struct paper *paper, FILE *file);

#endif
