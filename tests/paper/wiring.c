/* Cables a fabric after its design. */
#include "wiring.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define DEFAULT(field, value) ((field) = (field) ? (field) : (value))

static struct paper_design with_defaults(struct paper_design design)
{
    DEFAULT(design.leaves_per_pod, design.shape == PAPER_DRAGONFLY ? 4 : 0);
    DEFAULT(design.spines, 2);
    DEFAULT(design.cables_per_spine, 1);
    DEFAULT(design.cores, design.spines);
    DEFAULT(design.cables_per_core, 1);
    DEFAULT(design.host_rate, 12500);
    DEFAULT(design.uplink_rate, design.host_rate);
    DEFAULT(design.core_rate, design.uplink_rate);
    DEFAULT(design.host_us, 0.5);
    DEFAULT(design.uplink_us, 0.25);
    DEFAULT(design.core_us, design.uplink_us);
    DEFAULT(design.engine, "ftree");
    design.leaf_hosts = NULL;
    return design;
}

static void name_nodes(struct paper *paper, const char *prefix, int count, int stride)
{
    for (int i = 0; i < count; i++) {
        struct paper_node *node = APPEND(paper->nodes, paper->node_count);
        snprintf(node->name, sizeof node->name, "%s%d", prefix, i);
        node->stride = stride;
    }
}

static void add_nodes(struct paper *paper)
{
    const struct paper_design *design = &paper->design;
    if (design->shape == PAPER_TREE && paper->leaves > 1) {
        if (design->leaves_per_pod && paper->leaves > design->leaves_per_pod)
            paper->pods = (paper->leaves - 1) / design->leaves_per_pod + 1;
        paper->spines = design->spines * (paper->pods ? paper->pods : 1);
    }
    name_nodes(paper, "n", paper->hosts, 1);
    name_nodes(paper, "leaf", paper->leaves, 1);
    name_nodes(paper, "spine", paper->spines, design->spines);
    name_nodes(paper, "core", paper->pods ? design->cores : 0, design->cores);
}

static void rack_hosts(struct paper *paper, const int *leaf_hosts)
{
    size_t *order = allocate(paper->hosts, sizeof *order);
    for (int host = 0; host < paper->hosts; host++)
        order[host] = host;
    uint64_t state = paper->design.seed;
    random_shuffle(&state, order, paper->design.shuffled ? paper->hosts : 0);

    paper->slot_of = allocate(paper->hosts, sizeof(int));
    paper->host_at = allocate(paper->hosts, sizeof(int));
    paper->leaf_of = allocate(paper->hosts, sizeof(int));
    paper->cuts = allocate(paper->leaves + paper->pods, sizeof *paper->cuts);
    for (int leaf = 0, slot = 0; leaf < paper->leaves; leaf++) {
        struct paper_cut *pod = &paper->cuts[paper_pod_cut(paper, leaf)];
        if (!pod->hosts)
            pod->first_slot = slot;
        pod->hosts += leaf_hosts[leaf];
        paper->cuts[leaf] = (struct paper_cut){slot, leaf_hosts[leaf]};
        for (int i = 0; i < leaf_hosts[leaf]; i++, slot++) {
            paper->host_at[slot] = order[slot];
            paper->slot_of[order[slot]] = slot;
            paper->leaf_of[order[slot]] = leaf;
        }
    }
    free(order);
}

static void add_cable(struct paper *paper, int lower, int upper, int cut, double rate, double us)
{
    int number = paper->cable_count;
    struct paper_cable *cable = APPEND(paper->cables, paper->cable_count);
    *cable = (struct paper_cable){.node = {lower, upper}, .cut = cut, .rate = rate};
    if (cut >= 0 && paper->cuts[cut].cables++ == 0)
        paper->cuts[cut].first_cable = number;
    for (int end = 0; end < 2; end++) {
        struct paper_node *node = &paper->nodes[cable->node[end]];
        int link = 2 * number + end;
        *APPEND(node->links, node->ports) = link;
        cable->port[end] = node->ports;

        uint64_t state = random_stream(paper->design.seed, link);
        paper->links = grow(paper->links, link, sizeof *paper->links);
        paper->links[link].rate = rate * (1 - paper->design.variation * paper_random(&state));
        paper->links[link].us = us * (1 + paper->design.variation * paper_random(&state));
    }
}

/* A part-filled leaf has empty ports, so that uplinks have the same ports on every leaf. */
static void cable_hosts(struct paper *paper, size_t fullest)
{
    const struct paper_design *design = &paper->design;
    for (int host = 0; host < paper->hosts; host++)
        add_cable(paper, host, paper->hosts + paper->leaf_of[host], -1,
                  design->host_rate / (host < design->old_hosts ? 2 : 1), design->host_us);
    for (int leaf = 0; leaf < paper->leaves; leaf++) {
        struct paper_node *node = &paper->nodes[paper->hosts + leaf];
        while (node->ports < fullest)
            *APPEND(node->links, node->ports) = -1;
    }
}

static void cable_tree(struct paper *paper)
{
    const struct paper_design *design = &paper->design;
    int spines = design->spines;
    int first_spine = paper->hosts + paper->leaves;
    for (int leaf = 0; paper->spines && leaf < paper->leaves; leaf++) {
        int pod = paper->pods ? leaf / design->leaves_per_pod : 0;
        for (int i = 0; i < spines * design->cables_per_spine; i++)
            add_cable(paper, paper->hosts + leaf, first_spine + pod * spines + i % spines, leaf,
                      design->uplink_rate, design->uplink_us);
    }
    int planes = spines < design->cores ? spines : design->cores;
    for (int spine = 0; paper->pods && spine < paper->spines; spine++)
        for (int i = 0; i < design->cores * design->cables_per_core; i++) {
            int core = i % design->cores;
            if (core % planes == spine % spines % planes)
                add_cable(paper, first_spine + spine, first_spine + paper->spines + core,
                          paper->leaves + spine / spines, design->core_rate, design->core_us);
        }
}

static void join_leaves(struct paper *paper, int one, int other, double rate, double us)
{
    add_cable(paper, paper->hosts + one, paper->hosts + other, -1, rate, us);
}

/* Every two switches of a group share a cable, and so do every two groups. */
static void cable_dragonfly(struct paper *paper)
{
    const struct paper_design *design = &paper->design;
    int size = design->leaves_per_pod;
    for (int high = 0; high < paper->leaves; high++)
        for (int low = high - high % size; low < high; low++)
            join_leaves(paper, low, high, design->uplink_rate, design->uplink_us);
    for (int high = 0; high * size < paper->leaves; high++) {
        int filled = fmin(size, paper->leaves - high * size);
        for (int low = 0; low < high; low++)
            join_leaves(paper, low * size + (high - 1) % size, high * size + low % filled,
                        design->core_rate, design->core_us);
    }
}

/* Rings in three dimensions, as near to a cube as the number of switches allows. */
static void cable_torus(struct paper *paper)
{
    int side = ceil(cbrt(paper->leaves) - 1e-9);
    for (int step = 1; step < paper->leaves; step *= side)
        for (int leaf = 0; leaf < paper->leaves; leaf++) {
            int place = leaf / step % side;
            bool last = place == side - 1 || leaf + step >= paper->leaves;
            if (!last || place > 1)
                join_leaves(paper, leaf, last ? leaf - place * step : leaf + step,
                            paper->design.uplink_rate, paper->design.uplink_us);
        }
}

struct paper *paper_create(const struct paper_design *design)
{
    static void (*const cable_switches[])(struct paper *) = {
        [PAPER_TREE] = cable_tree,
        [PAPER_DRAGONFLY] = cable_dragonfly,
        [PAPER_TORUS] = cable_torus,
    };
    struct paper *paper = allocate(1, sizeof *paper);
    paper->design = with_defaults(*design);
    int fullest = 0;
    for (const int *hosts = design->leaf_hosts; *hosts; hosts++, paper->leaves++) {
        paper->hosts += *hosts;
        fullest = *hosts > fullest ? *hosts : fullest;
    }
    add_nodes(paper);
    rack_hosts(paper, design->leaf_hosts);
    cable_hosts(paper, fullest);
    cable_switches[design->shape](paper);
    paper_route(paper);
    return paper;
}

void paper_free(struct paper *paper)
{
    for (int node = 0; node < paper->node_count; node++)
        free(paper->nodes[node].links);
    for (size_t link = 0; link < 2 * paper->cable_count; link++)
        free(paper->links[link].harms);
    void *parts[] = {paper->slot_of,    paper->host_at, paper->leaf_of,
                     paper->nodes,      paper->cables,  paper->links,
                     paper->cuts,       paper->ways,    paper->first_way,
                     paper->forwarding, paper->loads,   paper->dumped,
                     paper->discovered, paper};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        free(parts[i]);
}

int paper_hosts(const struct paper *paper)
{
    return paper->hosts;
}

int paper_leaf_of(const struct paper *paper, int host)
{
    return paper->leaf_of[host];
}

int paper_find_switch(const struct paper *paper, const char *name)
{
    for (int node = paper->hosts; node < paper->node_count; node++)
        if (strcmp(paper->nodes[node].name, name) == 0)
            return node;
    return -1;
}

int paper_cable(const struct paper *paper, const char *lower, const char *upper, int nth)
{
    int ends[2] = {paper_find_switch(paper, lower), paper_find_switch(paper, upper)};
    for (size_t cable = 0; cable < paper->cable_count; cable++)
        if (memcmp(paper->cables[cable].node, ends, sizeof ends) == 0 && nth-- == 0)
            return cable;
    return -1;
}

struct paper_name paper_cable_name(const struct paper *paper, int cable)
{
    const struct paper_cable *ends = &paper->cables[cable];
    struct paper_name name;
    snprintf(name.text, sizeof name.text, "%s port %hhu to %s port %hhu",
             paper->nodes[ends->node[0]].name, ends->port[0], paper->nodes[ends->node[1]].name,
             ends->port[1]);
    return name;
}
