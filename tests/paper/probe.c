#include "probe.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

enum {
    PARTNERS = 32
};

double probe_cut(struct paper *paper, int cut, enum paper_way way)
{
    const struct paper_cut *inside = &paper->cuts[cut];
    int others = paper->hosts - inside->hosts;
    int partners = others < PARTNERS ? others : PARTNERS;
    size_t count = inside->hosts * partners;
    struct paper_flow *flows = allocate(count, sizeof *flows);
    size_t *order = allocate(others, sizeof *order);
    for (int i = 0; i < others; i++)
        order[i] = (inside->first_slot + inside->hosts + i) % paper->hosts;
    random_shuffle(&(uint64_t){cut}, order, others);
    for (size_t i = 0; i < count; i++) {
        int near = paper->host_at[inside->first_slot + i / partners];
        int far = paper->host_at[order[i % others]];
        flows[i] =
            way == PAPER_DOWN ? (struct paper_flow){far, near} : (struct paper_flow){near, far};
    }
    paper_share(paper, flows, count, 0);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += flows[i].mb_per_s;
    free(order);
    free(flows);
    return sum;
}

/* The first leaf and the first pod of a drawn fabric have all their ports in use. */
double probe_blocking(const struct paper *paper, int cut)
{
    const struct paper_design *design = &paper->design;
    double uplinks = paper->cuts[0].cables * design->uplink_rate;
    if (cut < paper->leaves)
        return paper->cuts[0].hosts * design->host_rate / uplinks;
    return design->leaves_per_pod * uplinks / (paper->cuts[cut].cables * design->core_rate);
}

double probe_promise(const struct paper *paper, int cut)
{
    double rate = 0;
    for (int i = 0; i < paper->cuts[cut].hosts; i++)
        rate += paper->cables[paper->host_at[paper->cuts[cut].first_slot + i]].rate;
    return rate / probe_blocking(paper, 0) / (cut < paper->leaves ? 1 : probe_blocking(paper, cut));
}

/* The first link of a path that has a new fault, or -1. */
static int harmed_link(const struct paper *paper, const struct paper_path *path, int harm_count)
{
    for (int hop = 0; hop < path->hops; hop++) {
        const struct paper_link *link = &paper->links[path->links[hop]];
        if (link->harm_count && link->harms[link->harm_count - 1].number >= harm_count)
            return path->links[hop];
    }
    return -1;
}

static void count_pair(const struct paper *paper, struct trace *trace, int src, int dst,
                       const struct paper_path *path)
{
    int from = paper->leaf_of[src];
    int to = paper->leaf_of[dst];
    trace->pairs++;
    trace->ends[from]++;
    trace->ends[to]++;
    if (paper->pods) {
        trace->ends[paper_pod_cut(paper, from)]++;
        trace->ends[paper_pod_cut(paper, to)] +=
            paper_pod_cut(paper, from) != paper_pod_cut(paper, to);
    }
    for (int hop = 0; hop < path->hops; hop++)
        trace->crossings[path->links[hop]]++;
}

/* `used` has a bit for each way through the fault that a host's link serves. */
static double most_fill(const struct paper *paper, const int *used)
{
    double sums[2][2] = {{0}};
    for (int way = 0; way < 2; way++)
        for (int link = 0; link < 2 * paper->hosts; link++)
            sums[way][link % 2] += used[link] >> way & 1 ? paper_link_rate(paper, link, 0) : 0;
    return fmax(fmin(sums[0][0], sums[0][1]), fmin(sums[1][0], sums[1][1]));
}

struct trace probe_pairs(const struct paper *paper, int harm_count, double least_rate)
{
    struct trace trace = {.ends = allocate(paper->leaves + paper->pods, sizeof(int)),
                          .crossings = allocate(2 * paper->cable_count, sizeof(int))};
    int *used = allocate(2 * paper->hosts, sizeof *used);
    for (int dst = 0; dst < paper->hosts; dst++)
        for (int src = 0; src < paper->hosts; src++) {
            struct paper_path path;
            paper_follow(paper, src, dst, &path);
            int link = harmed_link(paper, &path, harm_count);
            if (link < 0 || paper_link_rate(paper, 2 * src, 0) < least_rate ||
                paper_link_rate(paper, 2 * dst + 1, 0) < least_rate)
                continue;
            count_pair(paper, &trace, src, dst, &path);
            used[2 * src] |= 1 << link % 2;
            used[2 * dst + 1] |= 1 << link % 2;
        }
    trace.fill = most_fill(paper, used);
    free(used);
    return trace;
}

void trace_free(struct trace *trace)
{
    free(trace->ends);
    free(trace->crossings);
    *trace = (struct trace){0};
}

static bool is_clear(const struct paper *paper, int src, int dst, double rate)
{
    struct paper_path path;
    paper_follow(paper, src, dst, &path);
    bool clear = true;
    for (int hop = 0; hop < path.hops; hop++) {
        const struct paper_link *link = &paper->links[path.links[hop]];
        clear &= paper_link_rate(paper, path.links[hop], 0) >= rate;
        for (size_t i = 0; i < link->harm_count; i++)
            clear &= link->harms[i].fault.late_us == 0;
    }
    return clear;
}

bool probe_host(const struct paper *paper, int host)
{
    double rate = paper->cables[host].rate * (1 - paper->design.variation);
    bool sends = false;
    bool receives = false;
    for (int step = 1; step < paper->hosts && !(sends && receives); step++) {
        int partner = (host + step) % paper->hosts;
        sends |= is_clear(paper, host, partner, rate);
        receives |= is_clear(paper, partner, host, rate);
    }
    return sends && receives;
}
