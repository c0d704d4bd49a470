/* From slow pairs to the fewest elements that explain them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "results/statistics.h"
#include "verdict/pass/pass.h"

#define SUSPECTS_MAX (2 * LEVELS + 6 * ROUTE_HOPS_MAX)

/* Elements are numbered: the tree's nodes, then the cables, then the switches. */
struct element {
    size_t *members; /* the pairs that it could have slowed, as indexes */
    size_t member_count;
    int count; /* of those, the proven ones that nothing explains yet */
    bool named;
    bool throughout; /* and not only for want of a way to choose between two of its children */
    double badness;  /* once named: that of its median pair */
    const struct slow_pair *example;
    unsigned ways;
    int twins[ROUTE_HOPS_MAX]; /* cables that explain the same pairs, itself first */
    int twin_count;
};

struct blame {
    const struct pairs *pairs;
    struct pass *pass;
    const struct topology *topology;
    const double *bounds;
    struct slow_pair *slow;
    struct element *elements;
    const struct slow_pair **links;
    size_t link_count;
    int first_cable;
    int first_switch;
    bool *cleared; /* by switch and end: a fast reading has left it, or entered it, on a cable */
};

/* A narrow element sets the time of all that cross it, and a late one adds to it. */
static double badness_of(const struct blame *blame, const struct slow_pair *pair)
{
    if (isinf(pair->time_us))
        return 1;
    return pair->time_us - (blame->pairs->latency ? pair->standard.expected_us : 0);
}

/* A round trip can cross a late element twice. */
static double clearly_worse(const struct blame *blame)
{
    return CLEARLY_WORSE * (blame->pairs->latency ? 2 : 1);
}

/* A cable with a better bound than this is not what slowed the pair. */
static double clearing_bound(const struct blame *blame, const struct slow_pair *pair)
{
    return blame->pairs->latency ? badness_of(blame, pair) / clearly_worse(blame)
                                 : (pair->time_us + pair->standard.expected_us) / 2;
}

static int add_once(int *items, int count, int item)
{
    for (int i = 0; i < count; i++)
        if (items[i] == item)
            return count;
    items[count] = item;
    return count + 1;
}

/* What could have slowed a pair, the smallest first. With routes, these are the cables that have
 * never been fast enough for it, and the switches, leaves and pods that have no other. Without, the
 * cuts that it crosses. */
static int suspects_of(const struct blame *blame, const struct slow_pair *pair,
                       int suspects[SUSPECTS_MAX])
{
    const struct tree *tree = blame->pass->tree;
    int hops[2 * ROUTE_HOPS_MAX];
    int hop_count = blame->bounds ? cables_of(blame->pairs, pair->src, pair->dst, hops) : -1;
    double needed = clearing_bound(blame, pair);
    int count = 0;
    for (int i = 0; i < hop_count; i++)
        if (blame->bounds[hops[i]] > needed)
            count = add_once(suspects, count, blame->first_cable + hops[i] / 2);
    for (int i = 0; i < hop_count; i++)
        for (enum end end = SENDER; blame->bounds[hops[i]] > needed && end <= RECEIVER; end++)
            if (!blame->cleared[2 * hop_switch(blame->topology, hops[i], end) + end] &&
                i != (end == SENDER ? 0 : hop_count - 1))
                count = add_once(suspects, count,
                                 blame->first_switch + hop_switch(blame->topology, hops[i], end));
    for (int level = LEVEL_LEAF; count > 0 && level < tree_level(tree, pair->src, pair->dst);
         level++)
        for (enum end end = SENDER; end <= RECEIVER; end++) {
            int cut = tree->node_of[level][end == SENDER ? pair->src : pair->dst];
            if (blame->bounds[2 * (blame->topology->cable_count + cut) + end] > needed)
                suspects[count++] = cut;
        }
    for (int level = 0, top = count > 0 ? 0 : tree_level(tree, pair->src, pair->dst); level < top;
         level++) {
        suspects[count++] = tree->node_of[level][pair->src];
        suspects[count++] = tree->node_of[level][pair->dst];
    }
    return count;
}

/* Adds a pair to the counts of its suspects, or takes it off. */
static void tally(struct blame *blame, const struct slow_pair *pair, int change)
{
    int suspects[SUSPECTS_MAX];
    for (int i = pair->proven ? suspects_of(blame, pair, suspects) : 0; i-- > 0;)
        blame->elements[suspects[i]].count += change;
}

static bool is_open(const struct slow_pair *pair)
{
    return pair->proven && !pair->explained;
}

/* Whether every open pair of one element could be the other's too. Members are in order. */
static bool covers(const struct blame *blame, const struct element *other,
                   const struct element *one)
{
    for (size_t i = 0, at = 0; i < one->member_count; i++) {
        while (at < other->member_count && other->members[at] < one->members[i])
            at++;
        if (is_open(&blame->slow[one->members[i]]) &&
            (at == other->member_count || other->members[at] != one->members[i]))
            return false;
    }
    return true;
}

static unsigned way_of(const struct blame *blame, const struct slow_pair *pair, int number)
{
    const struct tree *tree = blame->pass->tree;
    if (blame->pairs->latency || number >= blame->first_cable)
        return 0;
    return tree->node_of[tree->nodes[number].level][pair->src] == number ? WAY_SEND : WAY_RECEIVE;
}

/* Names `named` for the pairs of `found`, except those that are clearly worse than their median. */
static void explain(struct blame *blame, int found, int named)
{
    const struct element *source = &blame->elements[found];
    double *values = allocate(source->member_count, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < source->member_count; i++)
        if (is_open(&blame->slow[source->members[i]]))
            values[count++] = badness_of(blame, &blame->slow[source->members[i]]);
    double badness = percentile_of(values, count, 0.5);
    free(values);
    struct element *element = &blame->elements[named];
    for (size_t i = 0; i < source->member_count; i++) {
        struct slow_pair *pair = &blame->slow[source->members[i]];
        if (pair->explained || badness_of(blame, pair) > clearly_worse(blame) * badness)
            continue;
        if (pair->proven && badness_of(blame, pair) == badness && badness > element->badness)
            element->example = pair;
        element->ways |= pair->proven ? way_of(blame, pair, found) : 0;
        pair->explained = true;
        tally(blame, pair, -1);
    }
    element->named = true;
    element->throughout |= named >= blame->first_cable || named <= found ||
                           blame->pass->tree->nodes[named].children == 2;
    element->badness = fmax(element->badness, badness);
}

/* It is reported last, since a fault that is named later may stand for it. */
static void name_link(struct blame *blame, struct slow_pair *pair)
{
    *APPEND(blame->links, blame->link_count) = pair;
    pair->explained = true;
    tally(blame, pair, -1);
}

static bool is_within_fault(const struct blame *blame, const struct slow_pair *pair)
{
    const struct tree *tree = blame->pass->tree;
    bool within = false;
    for (int level = tree_level(tree, pair->src, pair->dst); level <= tree->depth; level++) {
        const struct element *above = &blame->elements[tree->node_of[level][pair->src]];
        within |=
            above->throughout && badness_of(blame, pair) <= clearly_worse(blame) * above->badness;
    }
    return within;
}

static void report_link(const struct blame *blame, const struct slow_pair *pair)
{
    char *const *names = blame->pass->names;
    struct finding finding = finding_of_time(blame->pairs, pair->time_us, pair->standard);
    if (!blame->pairs->latency)
        finding.ways = strverscmp(names[pair->src], names[pair->dst]) < 0 ? WAY_SEND : WAY_RECEIVE;
    finding.severity = severity_of_path(blame->pass, &finding);
    report_hosts(blame->pass, finding, KIND_LINK, (int[]){pair->src, pair->dst}, 2);
}

/* Takes the suspect that explains the most. If one on the pair's other side explains the same, the
 * fault is in what the two share: the link, or the node above them. */
static void blame_pair(struct blame *blame, struct slow_pair *pair)
{
    const struct tree *tree = blame->pass->tree;
    int suspects[SUSPECTS_MAX] = {0};
    int count = suspects_of(blame, pair, suspects);
    int best = 0;
    for (int i = 1; i < count; i++)
        if (blame->elements[suspects[i]].count > blame->elements[suspects[best]].count)
            best = i;
    int found = suspects[best];
    struct element *element = &blame->elements[found];
    int level = tree_level(tree, pair->src, pair->dst);
    if (suspects[0] >= blame->first_cable) {
        for (int i = best; !element->named && i < count && suspects[i] >= blame->first_cable &&
                           suspects[i] < blame->first_switch;
             i++)
            if (element->twin_count < ROUTE_HOPS_MAX &&
                covers(blame, &blame->elements[suspects[i]], element))
                element->twins[element->twin_count++] = suspects[i] - blame->first_cable;
        if (element->named && element->count <= 2)
            name_link(blame, pair);
        else
            explain(blame, found, found);
        return;
    }
    int rival = (best + 1) % 2;
    while (rival < count && !covers(blame, &blame->elements[suspects[rival]], element))
        rival += 2;
    bool is_host = found < tree->host_count;
    /* A side that has a fault already is the likelier. */
    for (int i = 2; rival < count && !(is_host && suspects[rival] < tree->host_count) && i < count;
         i++)
        if (blame->elements[suspects[i]].named) {
            found = suspects[i % 2 == best % 2 ? best : rival];
            is_host = found < tree->host_count;
            rival = count;
        }
    const struct node *shared = tree_node(tree, level, pair->src);
    if (rival >= count) /* A host that is fast within its leaf is sound, whatever its routes are. */
        explain(blame, found, is_host && level > LEVEL_LEAF ? tree->nodes[found].parent : found);
    else if (is_host && suspects[rival] < tree->host_count)
        name_link(blame, pair);
    else if (found == pair->dst && (shared->children > 2 || shared->parent >= 0))
        /* Routes by destination send all of one leaf's traffic to a host up the same cable. */
        explain(blame, suspects[rival], suspects[rival]);
    else if (tree->nodes[suspects[rival]].level > fmax(tree->nodes[found].level, LEVEL_LEAF))
        explain(blame, found, is_host ? tree->nodes[found].parent : found);
    else
        explain(blame, found, (int)(shared - tree->nodes));
}

/* A fault in most of a node's children is the node's, and it then stands for them. */
static void gather_upwards(struct blame *blame, size_t count)
{
    const struct tree *tree = blame->pass->tree;
    int *named_children = allocate(tree->node_count, sizeof *named_children);
    for (int node = 0; node < tree->node_count - 1; node++) {
        const struct element *element = &blame->elements[node];
        int parent = tree->nodes[node].parent;
        struct element *above = &blame->elements[parent];
        /* One that is named for want of a choice has a fault in one more. */
        int named = (named_children[parent] += element->named) + above->named;
        if (element->named && named > 1 && !above->throughout &&
            2 * named > tree->nodes[parent].children) {
            above->named = above->throughout = true;
            above->badness = element->badness;
            above->example = element->example;
        }
    }
    free(named_children);
    for (int node = 0; node < tree->node_count; node++)
        for (int above = tree->nodes[node].parent; above >= 0; above = tree->nodes[above].parent)
            blame->elements[node].named &=
                !blame->elements[above].throughout ||
                blame->elements[node].badness >
                    clearly_worse(blame) * blame->elements[above].badness;
    for (struct slow_pair *pair = blame->slow; pair < blame->slow + count; pair++)
        pair->explained |= is_within_fault(blame, pair);
}

/* Hosts are sound by their best readings, so those that are slow with several of their own leaf
 * make one group. Only corrupt data is a host's fault even so. */
static void report_within_leaf(struct blame *blame, const struct node *leaf)
{
    int *hosts = allocate(leaf->count, sizeof *hosts);
    int count = 0;
    struct finding finding = {0};
    for (int i = 0; i < leaf->count; i++) {
        const struct element *element = &blame->elements[leaf->hosts[i]];
        if (!element->named)
            continue;
        finding =
            finding_of_time(blame->pairs, element->example->time_us, element->example->standard);
        finding.ways = finding.metric == METRIC_DELIVERY ? element->ways : 0;
        if (finding.metric == METRIC_DELIVERY)
            report_hosts(blame->pass, finding, KIND_HOST, &leaf->hosts[i], 1);
        else
            hosts[count++] = leaf->hosts[i];
    }
    if (count > 0) {
        finding.severity = severity_of_path(blame->pass, &finding);
        finding.detail = text_copy("with several partners, and fast with others");
        report_hosts(blame->pass, finding, KIND_GROUP, hosts, count);
    }
    free(hosts);
}

static void report_element(struct blame *blame, int number)
{
    const struct element *element = &blame->elements[number];
    struct finding finding =
        finding_of_time(blame->pairs, element->example->time_us, element->example->standard);
    /* A fault between switches is no reason to keep one repaired host out. */
    bool aside = blame->pass->run->scope == SCOPE_HOST && finding.metric != METRIC_DELIVERY;
    finding.severity = aside ? SEVERITY_WARN : severity_of_path(blame->pass, &finding);
    char *const *names = blame->pass->names;
    finding.detail = text_format("%sfor example from %s to %s",
                                 number >= blame->first_cable ? ""
                                 : number == blame->pass->tree->node_count - 1
                                     ? "on some routes between switches, "
                                     : "on routes through its uplinks, ",
                                 names[element->example->src], names[element->example->dst]);
    if (number >= blame->first_switch) {
        report_switch(blame->pass, finding, number - blame->first_switch);
    } else if (number >= blame->first_cable) {
        report_cables(blame->pass, finding, element->twins, element->twin_count);
    } else {
        finding.ways = number == blame->pass->tree->node_count - 1 ? 0 : element->ways;
        report_node(blame->pass, finding, number);
    }
}

static void clear_switches(struct blame *blame, size_t count)
{
    double needed = INFINITY;
    for (size_t i = 0; i < count; i++)
        needed = fmin(needed, clearing_bound(blame, &blame->slow[i]));
    for (size_t hop = 0; blame->bounds && hop < 2 * blame->topology->cable_count; hop++)
        for (enum end end = SENDER; end <= RECEIVER; end++)
            blame->cleared[2 * hop_switch(blame->topology, (int)hop, end) + end] |=
                blame->bounds[hop] <= needed;
}

void blame_pairs(const struct pairs *pairs, struct slow_pair *slow, size_t count,
                 const double *bounds)
{
    struct pass *pass = pairs->pass;
    const struct tree *tree = pass->tree;
    const struct topology *topology = pass->topology;
    struct blame blame = {pairs, pass, topology, bounds, slow, .first_cable = tree->node_count};
    blame.first_switch = blame.first_cable + (int)topology->cable_count;
    int elements = blame.first_switch + (int)topology->switch_count;
    blame.elements = allocate(elements, sizeof *blame.elements);
    blame.cleared = allocate(2 * topology->switch_count, sizeof *blame.cleared);
    clear_switches(&blame, count);
    for (size_t index = 0; index < count; index++) {
        int suspects[SUSPECTS_MAX];
        for (int i = suspects_of(&blame, &slow[index], suspects); i-- > 0;) {
            struct element *element = &blame.elements[suspects[i]];
            *APPEND(element->members, element->member_count) = index;
            element->count += slow[index].proven;
        }
    }
    /* Near pairs first, since they have the fewest suspects. */
    for (int level = LEVEL_LEAF; level <= tree->depth; level++)
        for (struct slow_pair *pair = slow; pair < slow + count; pair++)
            while (is_open(pair) && tree_level(tree, pair->src, pair->dst) == level)
                blame_pair(&blame, pair);
    gather_upwards(&blame, count);
    for (size_t i = 0; i < blame.link_count; i++)
        if (!is_within_fault(&blame, blame.links[i]))
            report_link(&blame, blame.links[i]);
    for (int number = tree->host_count; number < elements; number++) {
        if (number < tree->node_count && tree->nodes[number].level == LEVEL_LEAF)
            report_within_leaf(&blame, &tree->nodes[number]);
        if (blame.elements[number].named)
            report_element(&blame, number);
    }
    for (int number = 0; number < elements; number++)
        free(blame.elements[number].members);
    free(blame.elements);
    free(blame.cleared);
    free(blame.links);
}
