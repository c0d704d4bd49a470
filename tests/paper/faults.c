/* Plants faults. Each is tried on the fabric, and taken back if nothing could tell it. */
#include "faults.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

/* The mildest faults that a verdict must find. Lateness is a share of the pair's latency. */
static const double HOST_SLOW = 0.15;
static const double CABLE_SLOW = 0.25;
static const double CUT_SHORT = 0.15;
static const double LATE = 0.3;
/* What must be left to see of these, after variation and the luck of the routes. */
static const double CUT_LEFT = 0.87;
static const double CABLE_LEFT = 0.8;

/* One attempt at a fault. */
struct attempt {
    struct planted *planted;
    struct paper *paper;
    uint64_t *state;
    int harm_count; /* the fabric's, before it */
    struct planted_fault fault;
    int cable_to_remove; /* or -1 */
};

#define DESCRIBE(attempt, ...)                                                                     \
    snprintf((attempt)->fault.text, sizeof(attempt)->fault.text, __VA_ARGS__)

static const char *const WAYS[] = {"both ways", "up", "down"};

/* Half of all faults are the mildest. */
static double severity(struct attempt *attempt, double mildest, double worst)
{
    return chance(attempt->state, 0.5) ? mildest : between(attempt->state, mildest, worst);
}

static struct paper_fault slowdown(struct attempt *attempt, double mildest)
{
    struct paper_fault fault = {.slow = severity(attempt, mildest, 0.9)};
    fault.way = random_below(attempt->state, 3);
    return fault;
}

static double longest_us(const struct paper *paper, int host)
{
    double us = 0;
    for (int other = 0; other < paper->hosts; other++)
        us = fmax(us, paper_latency_us(paper, host, other, 0));
    return us;
}

static const char *cut_name(const struct paper *paper, int cut, struct paper_name *name)
{
    bool leaf = cut < paper->leaves;
    snprintf(name->text, sizeof name->text, "%s%d", leaf ? "leaf" : "pod",
             leaf ? cut : cut - paper->leaves);
    return name->text;
}

bool is_faulty_host(const struct planted *planted, int host)
{
    return planted->paper->links[2 * host].harm_count ||
           planted->paper->links[2 * host + 1].harm_count;
}

bool stands_apart(const struct paper *paper, int host)
{
    int cut = paper_pod_cut(paper, paper->leaf_of[host]);
    return paper->cuts[cut].hosts == 1 && paper_level_size(paper, cut) == 2;
}

/* Not planted: a fault of a host that stands apart. No other pair crosses its uplinks, so they may
 * as well be long or narrow by design. */
static bool pick_host(struct attempt *attempt, const char *kind)
{
    int host = random_below(attempt->state, attempt->paper->hosts);
    attempt->fault = (struct planted_fault){kind, "", AT_HOST, host, -1, .screenable = true};
    return !is_faulty_host(attempt->planted, host) && !stands_apart(attempt->paper, host);
}

static bool slow_host(struct attempt *attempt)
{
    if (!pick_host(attempt, "slow host"))
        return false;
    struct paper_fault harm = slowdown(attempt, HOST_SLOW);
    paper_harm_host(attempt->paper, attempt->fault.number, harm);
    DESCRIBE(attempt, "n%d %.0f%% slow %s", attempt->fault.number, 100 * harm.slow, WAYS[harm.way]);
    return true;
}

/* Within a leaf of fewer than three hosts nothing shows which one is late, so there the delay is
 * large enough to show on the longest way. */
static bool late_host(struct attempt *attempt)
{
    if (!pick_host(attempt, "late host"))
        return false;
    struct paper *paper = attempt->paper;
    int host = attempt->fault.number;
    bool few = paper->cuts[paper->leaf_of[host]].hosts < 3;
    double late_us =
        severity(attempt, LATE, 5) * (few ? longest_us(paper, host) : 2 * paper->design.host_us);
    paper_harm_host(paper, host, (struct paper_fault){.late_us = late_us});
    DESCRIBE(attempt, "n%d %.3g us late", host, late_us);
    return true;
}

/* Not planted: this without a line rate, since nothing else says what the hosts should reach. */
static bool slow_hosts(struct attempt *attempt)
{
    const struct planted *planted = attempt->planted;
    if (planted->fault_count || !*planted->line_rates[0] || *planted->line_rates[1])
        return false;
    struct paper_fault harm = {.slow = severity(attempt, HOST_SLOW, 0.75)};
    for (int host = 0; host < attempt->paper->hosts; host++)
        paper_harm_host(attempt->paper, host, harm);
    attempt->fault =
        (struct planted_fault){"all hosts slow", "", AT_ALL_HOSTS, -1, -1, .screenable = true};
    DESCRIBE(attempt, "all hosts %.0f%% slow", 100 * harm.slow);
    return true;
}

/* Not planted: a fault between the switches of a dragonfly or torus; or on a level that no file
 * lists and that adds under a tenth to the latency, which variation hides. */
static bool level_shows(const struct attempt *attempt, int cut)
{
    const struct paper *paper = attempt->paper;
    const struct paper_design *design = &paper->design;
    enum planted_file file = attempt->planted->file;
    if (!paper->spines)
        return false;
    if (cut < paper->leaves)
        return file != PLANTED_NO_FILE || design->uplink_us >= 0.1 * design->host_us;
    return file == PLANTED_SLURM || file == PLANTED_ROUTES ||
           (design->core_us >= 0.1 * (design->host_us + design->uplink_us) &&
            (file == PLANTED_COARSE || design->uplink_us >= 0.1 * design->host_us));
}

/* Not planted: two faults between switches that one leaf or pod explains together, or that leave
 * the sound ones of their level no clear majority. A cut of -1 is the whole fabric. */
static bool has_room(const struct attempt *attempt, int cut)
{
    const struct paper *paper = attempt->paper;
    int faulty = 1;
    for (size_t i = 0; i < attempt->planted->fault_count; i++) {
        const struct planted_fault *other = &attempt->planted->faults[i];
        if (other->place == AT_HOST)
            continue;
        if (cut < 0 || other->cut < 0 ||
            paper_is_behind(paper, cut, paper->host_at[paper->cuts[other->cut].first_slot]) ||
            paper_is_behind(paper, other->cut, paper->host_at[paper->cuts[cut].first_slot]))
            return false;
        faulty += (other->cut < paper->leaves) == (cut < paper->leaves);
    }
    return faulty == 1 || paper_level_size(paper, cut) > 2 * faulty;
}

/* Picks a leaf or pod, and one of its cables. */
static bool pick_cable(struct attempt *attempt, const char *kind)
{
    const struct paper *paper = attempt->paper;
    int cut = random_below(attempt->state, paper->leaves);
    if (chance(attempt->state, 0.5))
        cut = paper_pod_cut(paper, cut);
    if (!level_shows(attempt, cut) || !has_room(attempt, cut))
        return false;
    int cable =
        paper->cuts[cut].first_cable + random_below(attempt->state, paper->cuts[cut].cables);
    attempt->fault = (struct planted_fault){kind, "", AT_CABLE, cable, cut};
    return true;
}

/* Whether the fault's cut now carries clearly less than `before`, and than it is known to owe.
 * Not planted: a short cut that its hosts cannot fill; or one that neither --blocking nor two
 * others of its level show to be short, as with only two leaves or two pods. */
static bool cut_shows(struct attempt *attempt, double before, enum paper_way way)
{
    struct paper *paper = attempt->paper;
    int cut = attempt->fault.cut;
    double owed = probe_cut(paper, cut, way) / CUT_LEFT;
    if (before < owed)
        return false;
    if (*attempt->planted->blocking && probe_promise(paper, cut) >= owed)
        return true;
    int first = cut < paper->leaves ? 0 : paper->leaves;
    int better = 0;
    for (int other = first; other < first + paper_level_size(paper, cut) && better < 2; other++)
        better += probe_cut(paper, other, way) >= owed;
    return better == 2;
}

static bool shorten_cut(struct attempt *attempt, struct paper_fault harm)
{
    double before = probe_cut(attempt->paper, attempt->fault.cut, harm.way);
    paper_harm_cut(attempt->paper, attempt->fault.cut, harm);
    attempt->fault.place = AT_CUT;
    attempt->fault.trace = probe_pairs(attempt->paper, attempt->harm_count, 0);
    return cut_shows(attempt, before, harm.way);
}

static bool short_cut(struct attempt *attempt)
{
    if (!pick_cable(attempt, "short cut"))
        return false;
    struct paper_fault harm = {.slow = severity(attempt, CUT_SHORT, 0.85)};
    DESCRIBE(attempt, "%s %.0f%% short",
             cut_name(attempt->paper, attempt->fault.cut, &(struct paper_name){""}),
             100 * harm.slow);
    return shorten_cut(attempt, harm);
}

/* Not planted: this without --blocking, which alone says that it is not the design; or where most
 * cuts cannot be filled, so that the others look like faults of their own. */
static bool short_cuts(struct attempt *attempt)
{
    struct paper *paper = attempt->paper;
    int first = paper->pods && chance(attempt->state, 0.5) ? paper->leaves : 0;
    if (!*attempt->planted->blocking || !level_shows(attempt, first) || !has_room(attempt, -1))
        return false;
    struct paper_fault harm = {.slow = severity(attempt, CUT_SHORT, 0.85)};
    int cuts = paper_level_size(paper, first);
    double *owed = allocate(cuts, sizeof *owed);
    for (int i = 0; i < cuts; i++)
        owed[i] = fmin(probe_cut(paper, first + i, PAPER_UP), probe_promise(paper, first + i));
    for (int i = 0; i < cuts; i++)
        paper_harm_cut(paper, first + i, harm);
    int showing = 0;
    for (int i = 0; i < cuts; i++)
        showing += probe_cut(paper, first + i, PAPER_UP) <= CUT_LEFT * owed[i];
    free(owed);
    attempt->fault = (struct planted_fault){"all cuts short", "", AT_ALL_CUTS, -1, -1};
    DESCRIBE(attempt, "all %s %.0f%% short", first ? "pods" : "leaves", 100 * harm.slow);
    return 2 * showing > cuts;
}

/* Not planted: the loss of a cut's only cable; or a loss that leaves the cut less short than a
 * verdict must find, unless ibnetdiscover's file shows it. It changes the routes, so it comes
 * before any other fault between switches. */
static bool missing_cable(struct attempt *attempt)
{
    struct planted_fault *fault = &attempt->fault;
    if (!has_room(attempt, -1) || !pick_cable(attempt, "missing cable"))
        return false;
    int cables = attempt->paper->cuts[fault->cut].cables;
    if (cables == 1)
        return false;
    bool measurable = shorten_cut(attempt, (struct paper_fault){.slow = 1.0 / cables}) &&
                      1.0 / cables >= CUT_SHORT;
    paper_undo(attempt->paper, attempt->harm_count);
    if (!measurable)
        fault->kind = "missing cable, only in the file";
    fault->apart = !measurable;
    fault->screenable = attempt->planted->file == PLANTED_ROUTES;
    attempt->cable_to_remove = fault->number;
    DESCRIBE(attempt, "%s missing", paper_cable_name(attempt->paper, fault->number).text);
    return measurable || fault->screenable;
}

/* Whether a lone pair of hosts is clearly slowed by the new fault, which leaves `rate`. */
static bool slows_a_pair(struct attempt *attempt, double rate)
{
    struct planted_fault *fault = &attempt->fault;
    fault->trace = probe_pairs(attempt->paper, attempt->harm_count, rate / CABLE_LEFT);
    fault->screenable = fault->trace.pairs && attempt->planted->file == PLANTED_ROUTES;
    return fault->trace.pairs;
}

/* Not planted: a cable that no route uses, or that its pairs cannot fill. With adaptive routes, or
 * as the only one of its cut, a cable has no like to be held against, and shows only as a short
 * cut does. */
static bool slow_cable(struct attempt *attempt)
{
    struct paper *paper = attempt->paper;
    struct planted_fault *fault = &attempt->fault;
    if (!pick_cable(attempt, "slow cable"))
        return false;
    struct paper_fault harm = slowdown(attempt, CABLE_SLOW);
    DESCRIBE(attempt, "%s %.0f%% slow %s", paper_cable_name(paper, fault->number).text,
             100 * harm.slow, WAYS[harm.way]);
    int cables = paper->cuts[fault->cut].cables;
    bool as_cut = paper->design.routing == PAPER_ADAPTIVE || cables == 1;
    double before = as_cut ? probe_cut(paper, fault->cut, harm.way) : 0;
    paper_harm_cable(paper, fault->number, harm);
    if (as_cut && (harm.slow / cables < CUT_SHORT || !cut_shows(attempt, before, harm.way)))
        return false;
    if (paper->design.routing == PAPER_ADAPTIVE && harm.way != PAPER_BOTH_WAYS)
        fault->kind = "slow cable, one way, adaptive routes";

    double rate = paper->cables[fault->number].rate * (1 - harm.slow);
    if (slows_a_pair(attempt, rate))
        return true;
    fault->kind = "slow cable, faster than a host";
    fault->apart = true;
    trace_free(&fault->trace);
    fault->trace = probe_pairs(paper, attempt->harm_count, 0);
    return rate <= CABLE_LEFT * fault->trace.fill;
}

/* Not planted: a late cable under adaptive routes, which spread its delay over all pairs; or one
 * that carries none, or over half, of its cut's pairs, so that the cut may just be far away. */
static bool late_cable(struct attempt *attempt)
{
    struct paper *paper = attempt->paper;
    struct planted_fault *fault = &attempt->fault;
    if (paper->design.routing == PAPER_ADAPTIVE || !pick_cable(attempt, "late cable"))
        return false;
    const struct paper_cut *cut = &paper->cuts[fault->cut];
    double late_us =
        severity(attempt, LATE, 5) * longest_us(paper, paper->host_at[cut->first_slot]);
    paper_harm_cable(paper, fault->number, (struct paper_fault){.late_us = late_us});
    DESCRIBE(attempt, "%s %.3g us late", paper_cable_name(paper, fault->number).text, late_us);
    return slows_a_pair(attempt, 0) &&
           fault->trace.pairs <= cut->hosts * (paper->hosts - cut->hosts);
}

/* Not planted: a spine that slows no lone pair, or that has no other beside it. All that shows of
 * it is cuts that are short alike, which is another fault. */
static bool slow_spine(struct attempt *attempt)
{
    struct paper *paper = attempt->paper;
    const struct paper_design *design = &paper->design;
    if (!paper->spines || design->spines == 1 || design->routing == PAPER_ADAPTIVE)
        return false;
    int spine = random_below(attempt->state, paper->spines);
    int cut = paper->pods ? paper->leaves + spine / design->spines : -1;
    if (!level_shows(attempt, cut) || !has_room(attempt, cut))
        return false;
    struct paper_fault harm = {.slow = severity(attempt, CABLE_SLOW, 0.9)};
    paper_harm_spine(paper, spine, harm);
    attempt->fault = (struct planted_fault){"slow spine", "", AT_SPINE, spine, cut};
    DESCRIBE(attempt, "spine%d %.0f%% slow", spine, 100 * harm.slow);
    return slows_a_pair(attempt, design->uplink_rate * (1 - harm.slow));
}

/* Not planted: whatever leaves a sound host no good reading, such as the one cable by which a lone
 * host receives. That cannot be told from a fault of the host. */
static bool spares_sound_hosts(const struct planted *planted)
{
    for (int host = 0; host < planted->paper->hosts; host++)
        if (!is_faulty_host(planted, host) && !probe_host(planted->paper, host))
            return false;
    return true;
}

typedef bool planter(struct attempt *attempt);

static bool try_fault(struct planted *planted, uint64_t *state, planter *plant)
{
    struct paper *paper = planted->paper;
    struct attempt attempt = {planted, paper, state, paper->harm_count, .cable_to_remove = -1};
    if (!plant(&attempt) || !spares_sound_hosts(planted)) {
        paper_undo(paper, attempt.harm_count);
        trace_free(&attempt.fault.trace);
        return false;
    }
    if (attempt.cable_to_remove >= 0)
        paper_remove_cable(paper, attempt.cable_to_remove);
    *APPEND(planted->faults, planted->fault_count) = attempt.fault;
    return true;
}

void plant_faults(struct planted *planted, uint64_t *state, size_t count)
{
    /* Hosts come first, since their faults change what can be seen of the others. */
    static planter *const planters[] = {
        slow_host,     slow_host,  slow_host,  late_host,  slow_hosts, missing_cable,
        missing_cable, slow_cable, slow_cable, slow_cable, slow_cable, slow_cable,
        slow_cable,    late_cable, late_cable, short_cut,  short_cut,  short_cut,
        short_cut,     slow_spine, slow_spine, short_cuts, short_cuts,
    };
    while (!planted->fault_count) {
        size_t wanted[COUNT_OF(planters)] = {0};
        for (size_t i = 0; i < count; i++)
            wanted[random_below(state, COUNT_OF(planters))]++;
        for (size_t i = 0; i < COUNT_OF(planters); i++)
            for (int tries = 0; wanted[i] && tries < 4; tries++)
                wanted[i] -= try_fault(planted, state, planters[i]);
    }
}
