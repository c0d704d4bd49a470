/* Gives findings their subjects and elements. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "verdict/pass/pass.h"

void report_hosts(struct pass *pass, struct finding finding, enum kind kind, const int *hosts,
                  int count)
{
    const struct run *run = pass->run;
    finding.kind = kind;
    finding.subject = roster_list(pass->roster, hosts, count);
    /* With --host, the others are only there to compare with. */
    bool concerned = kind == KIND_FABRIC || run->scope != SCOPE_HOST;
    for (int i = 0; !concerned && i < count; i++)
        concerned = hosts[i] == roster_find(pass->roster, run->focus);
    if (!concerned && finding.metric != METRIC_DELIVERY)
        finding.severity = SEVERITY_WARN;
    findings_add(&pass->verdict->findings, finding);
}

void report_node(struct pass *pass, struct finding finding, int number)
{
    const struct node *node = &pass->tree->nodes[number];
    pass->blamed[number] |= finding.severity == SEVERITY_FAIL && finding.metric != METRIC_LATENCY;
    if (node->parent < 0) {
        report_hosts(pass, finding, KIND_FABRIC, NULL, 0);
        return;
    }
    bool real = node->name && node->level == LEVEL_LEAF && pass->topology->cabled;
    finding.element = node->name ? text_copy(node->name) : NULL;
    report_hosts(pass, finding, real ? KIND_SWITCH : KIND_GROUP, node->hosts, node->count);
}

bool is_behind_fault(const struct pass *pass, int node)
{
    while (node >= 0 && !pass->blamed[node])
        node = pass->tree->nodes[node].parent;
    return node >= 0;
}

/* The hosts that are nearest to a switch, and how many cables away. The caller frees them. */
struct reach {
    int *hosts;
    int count;
    int cables;
    bool has_other_hosts; /* on its own ports */
};

static struct reach reach_of(const struct pass *pass, int switch_index)
{
    const struct topology *topology = pass->topology;
    int *cables = allocate(topology->switch_count, sizeof *cables);
    topology_distances(topology, &switch_index, 1, cables);
    struct reach reach = {allocate(pass->hosts, sizeof(int)), 0, INT32_MAX};
    for (size_t i = 0; i < topology->attachment_count; i++) {
        int host = roster_find(pass->roster, topology->attachments[i].host);
        int away = cables[topology->attachments[i].switch_index];
        reach.has_other_hosts |= host < 0 && away == 0;
        if (host < 0 || away < 0 || away > reach.cables)
            continue;
        reach.count = away < reach.cables ? 0 : reach.count;
        reach.cables = away;
        int at = 0;
        while (at < reach.count && reach.hosts[at] != host)
            at++;
        reach.hosts[at] = host;
        reach.count += at == reach.count;
    }
    free(cables);
    return reach;
}

/* The cut that those hosts are behind has its explanation. */
static void blame_cut(struct pass *pass, const struct finding *finding, struct reach reach)
{
    if (reach.count == 0 || finding->severity != SEVERITY_FAIL || finding->metric == METRIC_LATENCY)
        return;
    for (int level = LEVEL_LEAF; level <= pass->tree->depth; level++)
        if (tree_node(pass->tree, level, reach.hosts[0])->count == reach.count)
            pass->blamed[pass->tree->node_of[level][reach.hosts[0]]] = true;
}

void report_switch(struct pass *pass, struct finding finding, int switch_index)
{
    struct reach reach = reach_of(pass, switch_index);
    finding.element = text_copy(pass->topology->switches[switch_index].name);
    blame_cut(pass, &finding, reach);
    pass->blamed_switches[switch_index] |= finding.metric == METRIC_BANDWIDTH;
    report_hosts(pass, finding, KIND_SWITCH, reach.hosts, reach.count);
    free(reach.hosts);
}

void report_cables(struct pass *pass, struct finding finding, const int *cables, int count)
{
    const struct topology *topology = pass->topology;
    struct names names = {0};
    bool *below = allocate(pass->hosts, sizeof *below);
    for (int i = 0; i < count; i++) {
        const struct cable *cable = &topology->cables[cables[i]];
        struct reach reaches[] = {reach_of(pass, cable->switches[0]),
                                  reach_of(pass, cable->switches[1])};
        int low = reaches[1].cables < reaches[0].cables;
        /* ibnetdiscover also shows cables that lead only to hosts outside the job. */
        if (finding.metric == METRIC_CABLING && pass->survey->fits && reaches[!low].cables > 0 &&
            (reaches[!low].cables >= pass->tree->depth || reaches[!low].has_other_hosts))
            finding.severity = SEVERITY_WARN;
        sentence_add(&names, "%s port %d to %s port %d",
                     topology->switches[cable->switches[low]].name, cable->ports[low],
                     topology->switches[cable->switches[!low]].name, cable->ports[!low]);
        blame_cut(pass, &finding, reaches[low]);
        pass->blamed_cables[cables[i]] |= finding.metric == METRIC_BANDWIDTH;
        for (int at = 0; at < reaches[low].count; at++)
            below[reaches[low].hosts[at]] = true;
        free(reaches[0].hosts);
        free(reaches[1].hosts);
    }
    int *hosts = allocate(pass->hosts, sizeof *hosts);
    int host_count = 0;
    for (int host = 0; host < pass->hosts; host++)
        if (below[host])
            hosts[host_count++] = host;
    names_sort(&names);
    finding.element = names_join(&names, " or ");
    report_hosts(pass, finding, KIND_CABLE, hosts, host_count);
    names_free(&names);
    free(hosts);
    free(below);
}

enum severity severity_of_path(const struct pass *pass, const struct finding *finding)
{
    bool judged = pass->survey->fits || pass->topology->routed ||
                  finding->metric == METRIC_DELIVERY || finding->criterion == CRITERION_LIMITS;
    return judged ? SEVERITY_FAIL : SEVERITY_WARN;
}

void plan_retest(struct pass *pass, struct retest retest, bool gap)
{
    char *const *names = pass->names;
    if (gap && !pass->retests_lacking)
        sentence_add(&pass->verdict->gaps,
                     "some pairs have yet to be tried on quiet cables, such as %s and %s",
                     names[retest.src], names[retest.dst]);
    pass->retests_lacking |= gap;
    if (is_present(pass, retest.src) && is_present(pass, retest.dst))
        *APPEND(pass->plan->retests, pass->plan->retest_count) = retest;
}
