/* The way from host to host. Apart from OpenSM's, every route is a shortest one. */
#include "wiring.h"

#include <assert.h>
#include <stdlib.h>

#include "base/memory.h"

/* For each node, 1 more than its hops from `start`. The caller frees them. */
static int *distances_from(const struct paper *paper, int start)
{
    int *distances = allocate(paper->node_count, sizeof *distances);
    int *queue = allocate(paper->node_count, sizeof *queue);
    distances[start] = 1;
    queue[0] = start;
    for (int done = 0, queued = 1; done < queued; done++) {
        const struct paper_node *node = &paper->nodes[queue[done]];
        for (size_t port = 0; port < node->ports; port++) {
            if (!paper_is_plugged(paper, node->links[port]))
                continue;
            int far = paper_far_node(paper, node->links[port]);
            if (!distances[far]) {
                distances[far] = distances[queue[done]] + 1;
                queue[queued++] = far;
            }
        }
    }
    free(queue);
    return distances;
}

static void find_shortest_ways(struct paper *paper)
{
    free(paper->ways);
    free(paper->first_way);
    paper->ways = NULL;
    paper->first_way =
        allocate(paper->leaves * (paper->node_count - paper->hosts) + 1, sizeof(size_t));
    size_t count = 0;
    size_t entry = 0;
    for (int leaf = 0; leaf < paper->leaves; leaf++) {
        int *distances = distances_from(paper, paper->hosts + leaf);
        for (int node = paper->hosts; node < paper->node_count; node++) {
            for (size_t port = 0; port < paper->nodes[node].ports; port++) {
                int link = paper->nodes[node].links[port];
                if (paper_is_plugged(paper, link) &&
                    distances[paper_far_node(paper, link)] < distances[node])
                    *APPEND(paper->ways, count) = link;
            }
            paper->first_way[++entry] = count;
        }
        free(distances);
    }
}

void paper_route(struct paper *paper)
{
    if (paper->design.routing == PAPER_BY_OPENSM)
        paper_route_by_opensm(paper);
    else
        find_shortest_ways(paper);
}

void paper_remove_cable(struct paper *paper, int cable)
{
    paper->cables[cable].missing = true;
    paper_route(paper);
}

int paper_next_link(const struct paper *paper, int node, int src, int dst)
{
    int at = node - paper->hosts;
    int leaf = paper->leaf_of[dst];
    if (paper->forwarding)
        return paper->forwarding[at * paper->hosts + dst];
    if (at == leaf)
        return 2 * dst + 1;

    const size_t *first = &paper->first_way[leaf * (paper->node_count - paper->hosts) + at];
    uint32_t count = first[1] - first[0];
    assert(count > 0);
    if (count == 1)
        return paper->ways[*first];
    uint64_t flow = (uint64_t)node << 40 | (uint64_t)src << 20 | dst;
    uint32_t pick = paper->design.routing == PAPER_BY_DESTINATION
                        ? (uint32_t)(paper->slot_of[dst] / paper->nodes[node].stride)
                        : (uint32_t)random_stream(paper->design.seed, flow);
    return paper->ways[*first + pick % count];
}

void paper_follow(const struct paper *paper, int src, int dst, struct paper_path *path)
{
    path->hops = 1;
    path->links[0] = 2 * src;
    for (int node = paper->hosts + paper->leaf_of[src]; node != dst;) {
        int link = paper_next_link(paper, node, src, dst);
        assert(link >= 0 && path->hops < PAPER_MOST_HOPS);
        path->links[path->hops++] = link;
        node = paper_far_node(paper, link);
    }
}
