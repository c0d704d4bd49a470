/* The inside of a paper fabric, for the files of this folder. */
#ifndef PIPESWEEP_PAPER_WIRING_H
#define PIPESWEEP_PAPER_WIRING_H

#include "fabric.h"
#include "modules/support/random.h"

/* The hosts come first, then the leaves, spines and cores. */
struct paper_node {
    char name[20];
    int *links; /* the link that leaves by each port, from port 1; -1 for an empty port */
    size_t ports;
    int stride; /* routes by destination send this many neighbours the same way */
};

/* Cable h is host h's. Link 2c leads up cable c, from end 0 to end 1, and link 2c + 1 down. */
struct paper_cable {
    int node[2], port[2];
    int cut;     /* the one that it crosses, or -1 */
    double rate; /* by design */
    bool missing;
};

struct paper_harm {
    struct paper_fault fault;
    int number; /* in the order in which they were done */
};

struct paper_link {
    double rate, us;
    struct paper_harm *harms;
    size_t harm_count;
};

/* A leaf or pod against the rest. The leaves come first. A slot is a host's place in the racks. */
struct paper_cut {
    int first_slot, hosts;
    int first_cable, cables;
};

struct paper {
    struct paper_design design; /* with its defaults, and without leaf_hosts */
    int hosts, leaves, pods, spines, node_count;
    int *slot_of, *host_at, *leaf_of;
    struct paper_node *nodes;
    struct paper_cable *cables;
    size_t cable_count;
    struct paper_link *links;
    struct paper_cut *cuts;
    int harm_count;

    /* The links that start a shortest way, for each leaf and switch in turn. */
    int *ways;
    size_t *first_way;
    /* From OpenSM: the link for each switch and host, and what the real tools printed. */
    int *forwarding;
    char *discovered, *dumped;

    struct paper_load *loads; /* room for paper_share */
};

enum {
    PAPER_MOST_HOPS = 23
};

struct paper_path {
    int hops;
    int links[PAPER_MOST_HOPS];
};

/* From 0 up to, but without, 1. */
static inline double paper_random(uint64_t *state)
{
    return (double)(random_next(state) >> 11) * 0x1p-53;
}

static inline int paper_far_node(const struct paper *paper, int link)
{
    return paper->cables[link / 2].node[1 - link % 2];
}

static inline int paper_far_port(const struct paper *paper, int link)
{
    return paper->cables[link / 2].port[1 - link % 2];
}

static inline bool paper_is_plugged(const struct paper *paper, int link)
{
    return link >= 0 && !paper->cables[link / 2].missing;
}

static inline bool paper_is_behind(const struct paper *paper, int cut, int host)
{
    int place = paper->slot_of[host] - paper->cuts[cut].first_slot;
    return place >= 0 && place < paper->cuts[cut].hosts;
}

/* The cut of a leaf's pod. Without pods, the leaf's own. */
static inline int paper_pod_cut(const struct paper *paper, int leaf)
{
    return paper->pods ? paper->leaves + leaf / paper->design.leaves_per_pod : leaf;
}

/* The number of cuts on the level of `cut`. */
static inline int paper_level_size(const struct paper *paper, int cut)
{
    return cut < paper->leaves ? paper->leaves : paper->pods;
}

/* The node, or -1. */
int paper_find_switch(const struct paper *paper, const char *name);

/* Computes the routes for the cables that are there. */
void paper_route(struct paper *paper);
void paper_route_by_opensm(struct paper *paper);
/* The link by which a switch forwards from host `src` to host `dst`. */
int paper_next_link(const struct paper *paper, int node, int src, int dst);
void paper_follow(const struct paper *paper, int src, int dst, struct paper_path *path);

double paper_link_rate(const struct paper *paper, int link, double now_s);
void paper_harm_cut(struct paper *paper, int cut, struct paper_fault fault);
/* Takes back the faults done since `harm_count` had this value. */
void paper_undo(struct paper *paper, int harm_count);

/* An adapter's port has the GUID after its node's. */
unsigned paper_guid(const struct paper *paper, int node);

/* The slowest kind of InfiniBand link that carries a rate, as ibnetdiscover and ibsim name it. */
struct paper_speed {
    double rate;
    const char *name, *for_ibsim;
};

const struct paper_speed *paper_speed(double rate);

#endif
