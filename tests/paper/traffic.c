/* What links carry at a given time, with their faults and dips, and how flows share them. */
#include "wiring.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

static const double SHORTEST_DIP_S = 0.001;
static const double LONGEST_DIP_S = 0.020;

void paper_harm_cable(struct paper *paper, int cable, struct paper_fault fault)
{
    for (int end = 0; end < 2; end++) {
        struct paper_link *link = &paper->links[2 * cable + end];
        if (fault.way != (end ? PAPER_UP : PAPER_DOWN))
            *APPEND(link->harms, link->harm_count) = (struct paper_harm){fault, paper->harm_count};
    }
    paper->harm_count++;
}

void paper_harm_host(struct paper *paper, int host, struct paper_fault fault)
{
    paper_harm_cable(paper, host, fault);
}

void paper_harm_spine(struct paper *paper, int spine, struct paper_fault fault)
{
    const struct paper_node *node = &paper->nodes[paper->hosts + paper->leaves + spine];
    for (size_t port = 0; port < node->ports; port++)
        paper_harm_cable(paper, node->links[port] / 2, fault);
}

void paper_harm_cut(struct paper *paper, int cut, struct paper_fault fault)
{
    for (int i = 0; i < paper->cuts[cut].cables; i++)
        paper_harm_cable(paper, paper->cuts[cut].first_cable + i, fault);
}

void paper_harm_leaf(struct paper *paper, int leaf, struct paper_fault fault)
{
    paper_harm_cut(paper, leaf, fault);
}

void paper_harm_pod(struct paper *paper, int pod, struct paper_fault fault)
{
    paper_harm_cut(paper, paper->leaves + pod, fault);
}

void paper_undo(struct paper *paper, int harm_count)
{
    for (size_t i = 0; i < 2 * paper->cable_count; i++) {
        struct paper_link *link = &paper->links[i];
        while (link->harm_count && link->harms[link->harm_count - 1].number >= harm_count)
            link->harm_count--;
    }
    paper->harm_count = harm_count;
}

/* The share of its rate that a dip leaves a link: from 0.2 to 0.8, or 1. Each link's time is cut
 * into periods, out of step with the others', and a period may begin with a dip. */
static double dip(const struct paper *paper, int link, double now_s)
{
    if (paper->design.dips == 0)
        return 1;
    double periods = now_s / LONGEST_DIP_S + link * M_SQRT2;
    uint64_t period = (int64_t)periods;
    uint64_t state = random_stream(paper->design.seed, (period + 1) << 24 | link);
    double mean_s = (SHORTEST_DIP_S + LONGEST_DIP_S) / 2;
    if (paper_random(&state) >= paper->design.dips * LONGEST_DIP_S / mean_s)
        return 1;
    double length_s = SHORTEST_DIP_S + (LONGEST_DIP_S - SHORTEST_DIP_S) * paper_random(&state);
    return (periods - period) * LONGEST_DIP_S < length_s ? 0.2 + 0.6 * paper_random(&state) : 1;
}

struct condition {
    double rate, us;
};

static struct condition condition_of(const struct paper *paper, int number, double now_s)
{
    const struct paper_link *link = &paper->links[number];
    double left = dip(paper, number, now_s);
    struct condition now = {link->rate * left, link->us / left};
    for (size_t i = 0; i < link->harm_count; i++) {
        const struct paper_fault *fault = &link->harms[i].fault;
        if (now_s >= fault->from_s && (fault->until_s == 0 || now_s < fault->until_s)) {
            now.rate *= 1 - fault->slow;
            now.us += fault->late_us;
        }
    }
    return now;
}

double paper_link_rate(const struct paper *paper, int link, double now_s)
{
    return paper_is_plugged(paper, link) ? condition_of(paper, link, now_s).rate : 0;
}

double paper_latency_us(const struct paper *paper, int src, int dst, double now_s)
{
    struct paper_path path;
    paper_follow(paper, src, dst, &path);
    double us = 0;
    for (int hop = 0; hop < path.hops; hop++)
        us += condition_of(paper, path.links[hop], now_s).us;
    return us;
}

/* A link, while its rate is being shared out. Between calls none has flows. */
struct paper_load {
    double left, fair; /* the rate not yet given away, and that for each of `flows` */
    int flows;
    int spared; /* the last pass in which one of its flows had less elsewhere */
};

struct waiting {
    struct paper_flow *flow;
    struct paper_load *tightest;
    struct paper_path path;
};

/* What a cut carries one way when traffic spreads over all its cables. */
static double cut_rate(const struct paper *paper, int link, double now_s)
{
    const struct paper_cut *cut = &paper->cuts[paper->cables[link / 2].cut];
    double rate = 0;
    for (int i = 0; i < cut->cables; i++)
        rate += paper_link_rate(paper, 2 * (cut->first_cable + i) + link % 2, now_s);
    return rate;
}

static void put_on_links(struct paper *paper, struct paper_path *path, double now_s)
{
    for (int hop = 0; hop < path->hops; hop++) {
        int *link = &path->links[hop];
        int cut = paper->design.routing == PAPER_ADAPTIVE ? paper->cables[*link / 2].cut : -1;
        /* A cut's first cable stands for all of them. */
        if (cut >= 0)
            *link = 2 * paper->cuts[cut].first_cable + *link % 2;
        struct paper_load *load = &paper->loads[*link];
        if (load->flows++ == 0) {
            load->left =
                cut >= 0 ? cut_rate(paper, *link, now_s) : condition_of(paper, *link, now_s).rate;
            load->spared = 0;
        }
        load->fair = load->left / load->flows;
    }
}

static void find_tightest(struct paper_load *loads, struct waiting *one, int pass)
{
    const struct paper_path *path = &one->path;
    struct paper_load *tightest = &loads[path->links[0]];
    for (int hop = 1; hop < path->hops; hop++) {
        struct paper_load *load = &loads[path->links[hop]];
        tightest = load->fair < tightest->fair ? load : tightest;
    }
    for (int hop = 0; hop < path->hops; hop++) {
        struct paper_load *load = &loads[path->links[hop]];
        load->spared = load->fair > tightest->fair ? pass : load->spared;
    }
    one->tightest = tightest;
    one->flow->mb_per_s = tightest->fair;
}

static void settle(struct paper_load *loads, const struct waiting *one)
{
    for (int hop = 0; hop < one->path.hops; hop++) {
        struct paper_load *load = &loads[one->path.links[hop]];
        load->left -= one->flow->mb_per_s;
        if (--load->flows)
            load->fair = load->left / load->flows;
    }
}

/* A link is a bottleneck if none of its flows has less on another link. Each pass gives the flows
 * of all bottlenecks their fair part, which leaves more for the rest. */
void paper_share(struct paper *paper, struct paper_flow *flows, size_t count, double now_s)
{
    if (!paper->loads)
        paper->loads = allocate(2 * paper->cable_count, sizeof *paper->loads);
    struct waiting *waiting = allocate(count, sizeof *waiting);
    for (size_t i = 0; i < count; i++) {
        waiting[i].flow = &flows[i];
        paper_follow(paper, flows[i].src, flows[i].dst, &waiting[i].path);
        put_on_links(paper, &waiting[i].path, now_s);
    }
    for (int pass = 1; count > 0; pass++) {
        for (size_t i = 0; i < count; i++)
            find_tightest(paper->loads, &waiting[i], pass);
        for (size_t i = count; i-- > 0;)
            if (waiting[i].tightest->spared != pass) {
                settle(paper->loads, &waiting[i]);
                waiting[i] = waiting[--count];
            }
    }
    free(waiting);
}
