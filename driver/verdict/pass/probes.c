/* The flows of the probes that collisions.c reads: one for each host, to partners drawn by lot. */
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "modules/support/random.h"
#include "verdict/pass/pass.h"

/* Sound hosts offer from three quarters to one and a half times what the cut can carry. Every other
 * probe stays as near as it can, where no narrower cut is in the way. */
static struct load_order draw_probe(const struct pass *pass, int cut, uint64_t number)
{
    const struct node *node = &pass->tree->nodes[cut];
    size_t *order = allocate(pass->hosts, sizeof *order);
    size_t count = 0;
    for (int host = 0; host < pass->hosts; host++)
        if (pass->plan->sound[host])
            order[count++] = host;
    uint64_t state = random_stream(number, cut);
    random_shuffle(&state, order, count);
    double wanted =
        pass->survey->cuts[cut].mb_per_s[SENDER] * (0.75 + 0.25 * (double)(number / 2 % 4));
    struct load_order probe = {PHASE_PROBE};
    size_t inside = 0;
    for (int level = node->level + 1; level <= pass->tree->depth; level++)
        for (size_t i = 0; i < count && wanted > 0; i++) {
            int meeting = tree_level(pass->tree, node->hosts[0], (int)order[i]);
            if (number % 2 ? meeting != level : meeting <= node->level || level > node->level + 1)
                continue;
            while (inside < count && pass->tree->node_of[node->level][order[inside]] != cut)
                inside++;
            if (inside == count)
                break;
            wanted -= pair_mb_per_s(pass, (int)order[inside], (int)order[i]);
            *APPEND(probe.flows, probe.count) = (struct retest){order[inside++], order[i]};
        }
    free(order);
    return probe;
}

bool plan_probes(struct pass *pass, int level, int count, uint64_t first_number, size_t *measured)
{
    const struct tree *tree = pass->tree;
    int *cuts = allocate(tree->node_count, sizeof *cuts);
    int cut_count = 0;
    bool possible = false;
    for (int node = tree->host_count; node < tree->node_count - 1; node++)
        if (tree->nodes[node].level == level && tree->nodes[node].count > 1 &&
            pass->survey->cuts[node].attempts > 0)
            cuts[cut_count++] = node;
    for (int i = 0; cut_count > 0 && i < count; i++) {
        /* Fewer probes than cuts are spread over them. */
        int cut = cuts[i * MAX(cut_count, count) / count % cut_count];
        struct load_order probe =
            draw_probe(pass, cut, first_number + i / cut_count + i % cut_count);
        bool due = probe.count > 1 && *measured == 0;
        *measured -= probe.count > 1 && !due;
        possible |= probe.count > 1;
        if (due)
            *APPEND(pass->plan->loads, pass->plan->load_count) = probe;
        else
            free(probe.flows);
    }
    free(cuts);
    return possible;
}
