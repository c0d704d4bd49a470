/* Where the hosts are: as the topology lists them, corrected by what their latencies show. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "fabric/hostlist.h"
#include "fabric/infer.h"
#include "verdict/pass/pass.h"

/* A leaf is numbered by its switch, or from `bound` on by a host. */
struct locator {
    struct pass *pass;
    const struct topology *topology;
    struct distances latencies;
    int bound;
    int *listed;   /* by host; -1 if it is not */
    int *measured; /* by host, as infer_leaves gives it */
    int *leaf_of;
};

static struct distances gather_latencies(const struct pass *pass)
{
    const struct readings *readings = pass->readings;
    struct distances latencies = distances_create(pass->hosts);
    int size = pass->run->shared_cores ? -1 : readings_latency_size(readings);
    for (const struct reading *row = readings->rows; row < readings->rows + readings->count; row++)
        if (row->size == size && !share_machine(pass, row->src, row->dst))
            distances_note(&latencies, row->src, row->dst, row->time_us);

    return latencies;
}

/* A host that is listed twice counts under the first switch, and its routes are unknown. A run of
 * few pairs that has no topology takes the baseline's leaves. */
static void read_listing(struct locator *locator)
{
    struct pass *pass = locator->pass;
    const struct roster *hosts = &pass->readings->hosts;
    int *attachment_of = pass->survey->attachment_of = allocate(pass->hosts, sizeof(int));
    for (int host = 0; host < pass->hosts; host++) {
        const struct baseline_host *before =
            pass->all_pairs || locator->topology->switch_count > 0
                ? NULL
                : baseline_find(pass->baseline, hosts->names.items[host]);
        locator->listed[host] = before ? before->leaf : -1;
        attachment_of[host] = -1;
    }
    int *twice = NULL;
    int count = 0;
    for (size_t i = 0; i < locator->topology->attachment_count; i++) {
        int host = roster_find(hosts, locator->topology->attachments[i].host);
        if (host >= 0 && locator->listed[host] < 0) {
            locator->listed[host] = locator->topology->attachments[i].switch_index;
            attachment_of[host] = (int)i;
        } else if (host >= 0 && attachment_of[host] >= 0) {
            attachment_of[host] = -1;
            *APPEND(twice, count) = host;
        }
    }
    char *names = roster_brief(hosts, twice, count);
    if (count > 0)
        sentence_add(&pass->verdict->remarks,
                     "The topology lists %s more than once, so latency chose the leaf%s.", names,
                     locator->topology->routed ? ", and those routes are unknown" : "");
    free(names);
    free(twice);
}

/* For each key, the value that most of its hosts have; -1 if there is none. */
static int *find_majorities(const int *keys, const int *values, int hosts, int bound)
{
    int *chosen = allocate(bound, sizeof *chosen);
    for (int key = 0; key < bound; key++)
        chosen[key] = -1;
    for (int host = 0; host < hosts; host++) {
        int lead = 0;
        for (int other = 0; keys[host] >= 0 && other < hosts; other++)
            if (keys[other] == keys[host] && values[other] >= 0)
                lead += values[other] == values[host] ? 1 : -1;
        if (lead > 0)
            chosen[keys[host]] = values[host];
    }
    return chosen;
}

/* A listed leaf keeps the hosts that measure like most of them, or all if few pairs were measured.
 * Any other host goes to the listed leaf that it measures like, or else to a leaf of those that
 * measure like it. */
static void choose_leaves(struct locator *locator)
{
    int hosts = locator->pass->hosts;
    int *home = find_majorities(locator->listed, locator->measured, hosts, locator->bound);
    int *staying = allocate(hosts, sizeof *staying);
    for (int host = 0; host < hosts; host++) {
        int listed = locator->listed[host];
        int measured = locator->measured[host];
        bool moves =
            listed < 0 || (locator->pass->all_pairs && measured >= 0 && measured != home[listed]);
        staying[host] = moves ? -1 : listed;
    }
    int *owner = find_majorities(locator->measured, staying, hosts, hosts);
    for (int leaf = 0; leaf < locator->bound; leaf++)
        if (home[leaf] >= 0 && owner[home[leaf]] != leaf)
            owner[home[leaf]] = -1; /* latency cannot tell these leaves apart */
    for (int host = 0; host < hosts; host++) {
        int measured = locator->measured[host];
        int fallback =
            locator->bound + (int)fmax(measured < 0 ? locator->measured[0] : measured, 0);
        locator->leaf_of[host] = staying[host] >= 0                      ? staying[host]
                                 : measured >= 0 && owner[measured] >= 0 ? owner[measured]
                                                                         : fallback;
    }
    free(owner);
    free(staying);
    free(home);
}

static void warn_of_file(struct pass *pass, const int *hosts, int count, char *detail)
{
    report_hosts(pass, (struct finding){SEVERITY_WARN, .metric = METRIC_TOPOLOGY, .detail = detail},
                 count == 0   ? KIND_FABRIC
                 : count == 1 ? KIND_HOST
                              : KIND_GROUP,
                 hosts, count);
}

static void warn_of_moves(const struct locator *locator)
{
    struct pass *pass = locator->pass;
    const struct network_switch *switches = locator->topology->switches;
    int *chosen[2] = {0}; /* missing, and misplaced */
    int counts[2] = {0};
    for (int host = 0; host < pass->hosts; host++) {
        bool listed = locator->listed[host] >= 0;
        if (locator->leaf_of[host] == locator->listed[host])
            continue;
        if (!listed || pass->survey->attachment_of[host] >= 0)
            *APPEND(chosen[listed], counts[listed]) = host;
        pass->survey->attachment_of[host] = -1;
    }
    if (counts[0] > 0)
        warn_of_file(pass, chosen[0], counts[0],
                     text_copy("not in the topology, so placed by latency; add to the file"));
    if (counts[1] > 0) {
        int host = chosen[1][0];
        int leaf = locator->leaf_of[host];
        warn_of_file(pass, chosen[1], counts[1],
                     text_format("the topology puts %s on leaf %s, but it measures as on %s%s%s; "
                                 "correct the file or the cabling",
                                 pass->names[host], switches[locator->listed[host]].name,
                                 leaf < locator->bound ? "leaf " : "another leaf",
                                 leaf < locator->bound ? switches[leaf].name : "",
                                 counts[1] > 1 ? ", and the others are misplaced too" : ""));
    }
    free(chosen[0]);
    free(chosen[1]);
}

/* Builds the tree with the pods that the topology's cables show, or else the latencies. */
static bool build_tree(const struct locator *locator, bool listed, struct tree *tree)
{
    int hosts = locator->pass->hosts;
    tree_begin(tree, hosts);
    tree_add_level(tree, locator->leaf_of, locator->bound + hosts);
    const int *node_of = tree->node_of[LEVEL_LEAF];
    struct distances leaves = distances_create(tree->node_count - hosts);
    int *cables = allocate(locator->bound, sizeof *cables);
    for (int host = 0, from = -1; host < hosts; host++) {
        int leaf = locator->leaf_of[host];
        if (listed ? leaf >= locator->bound : !locator->pass->all_pairs)
            continue;
        if (listed && leaf != from)
            topology_distances(locator->topology, &leaf, 1, cables);
        from = leaf;
        for (int other = 0; other < hosts; other++) {
            int far = locator->leaf_of[other];
            float value = !listed ? distance(&locator->latencies, host, other)
                          : far < locator->bound && cables[far] >= 0 ? (float)cables[far]
                                                                     : INFINITY;
            distances_note(&leaves, node_of[host] - hosts, node_of[other] - hosts, value);
        }
    }
    if (!listed)
        level_lone_hosts(tree, &leaves);
    bool fits = infer_pods(tree, &leaves);
    free(cables);
    free(leaves.values);
    return fits;
}

static bool same_pods(const struct tree *first, const struct tree *second)
{
    for (int host = 0; host < first->host_count; host++)
        if (first->node_of[LEVEL_POD][host] != second->node_of[LEVEL_POD][host])
            return false;
    return true;
}

/* ibnetdiscover has seen the switches. Slurm's file often leaves out all but the leaves. */
static void choose_pods(const struct locator *locator)
{
    struct survey *survey = locator->pass->survey;
    survey->fits = build_tree(locator, false, &survey->tree);
    if (survey->source != TREE_LISTED)
        return;
    struct tree listed;
    bool fits = build_tree(locator, true, &listed);
    bool shows_pods = survey->tree.depth > LEVEL_POD;
    if (locator->topology->cabled || (survey->fits && !shows_pods)) {
        tree_free(&survey->tree);
        survey->tree = listed;
        survey->fits = fits;
        return;
    }
    if (shows_pods && !same_pods(&survey->tree, &listed))
        warn_of_file(locator->pass, NULL, 0,
                     text_format("latency shows %d pods that the topology does not have; they were "
                                 "judged as measured",
                                 tree_count(&survey->tree, LEVEL_POD)));
    tree_free(&listed);
}

/* A leaf has its switch's name, and a pod those of its leaves. */
static void name_nodes(const struct locator *locator)
{
    struct tree *tree = &locator->pass->survey->tree;
    for (struct node *node = tree->nodes + tree->host_count; node < tree->nodes + tree->node_count;
         node++) {
        struct names names = {0};
        for (int i = 0; i < node->count; i++)
            if (locator->leaf_of[node->hosts[i]] < locator->bound)
                sentence_add(&names, "%s",
                             locator->topology->switches[locator->leaf_of[node->hosts[i]]].name);
        names_sort(&names);
        if (names.count > 0)
            node->name = hostlist_compress(&names);
        names_free(&names);
    }
}

/* Among few pairs, hosts seem to share a leaf if none happened to meet a nearer one. Real leaves
 * are several, and most hosts are then as near as the nearest are. */
static bool shows_leaves(const struct locator *locator)
{
    int hosts = locator->pass->hosts;
    float least_us = INFINITY;
    for (size_t i = 0; i < (size_t)hosts * hosts; i++)
        least_us = fminf(least_us, locator->latencies.values[i]);
    int near = 0;
    for (int host = 0; host < hosts; host++) {
        int other = 0;
        while (other < hosts &&
               !(distance(&locator->latencies, host, other) < HOP_CLASS_WIDTH * least_us))
            other++;
        near += other < hosts;
    }
    return locator->pass->tree->depth > LEVEL_LEAF && 2 * near > hosts;
}

void locate_hosts(struct pass *pass)
{
    const struct topology *topology = pass->topology;
    bool listed = topology->switch_count > 0;
    struct locator locator = {
        .pass = pass,
        .topology = topology,
        .latencies = gather_latencies(pass),
        .bound = listed ? (int)topology->switch_count : HOSTS_MAX,
        .listed = allocate(pass->hosts, sizeof(int)),
        .leaf_of = allocate(pass->hosts, sizeof(int)),
    };
    pass->survey->source = listed ? TREE_LISTED : pass->all_pairs ? TREE_INFERRED : TREE_GUESSED;
    /* Only a plain difference overrules the leaves of a topology. */
    if (pass->all_pairs && !listed)
        discount_hosts(&locator.latencies);
    locator.measured = infer_leaves(&locator.latencies);
    if (pass->all_pairs && listed)
        discount_hosts(&locator.latencies);
    read_listing(&locator);
    choose_leaves(&locator);
    choose_pods(&locator);
    if (listed) {
        warn_of_moves(&locator);
        name_nodes(&locator);
    }
    pass->leaves_known = pass->all_pairs || (listed && pass->tree->depth > LEVEL_LEAF) ||
                         topology->cabled || shows_leaves(&locator);
    free(locator.latencies.values);
    free(locator.listed);
    free(locator.measured);
    free(locator.leaf_of);
}
