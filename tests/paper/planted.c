/* Draws a fabric, and what its owner tells `accept` about it. */
#include "faults.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

#define PICK(state, ...)                                                                           \
    ((const double[]){                                                                             \
        __VA_ARGS__}[random_below(state, sizeof((double[]){__VA_ARGS__}) / sizeof(double))])

enum {
    FEWEST_HOSTS = 8,
    MOST_PORTS = 128,
    MOST_HOSTS_FOR_OPENSM = 100
};

/* The fastest link that this OpenSM knows, and the fastest that is drawn. */
static const double OPENSM_RATE = 25000;
static const double TOP_RATE = 50000;

static double log_between(uint64_t *state, double low, double high)
{
    return exp(between(state, log(low), log(high)));
}

static void draw_routing(struct paper_design *design, uint64_t *state, int hosts)
{
    static const char *const engines[] = {"ftree", "minhop", "updn"};
    design->routing = PICK(state, PAPER_BY_DESTINATION, PAPER_BY_DESTINATION, PAPER_BY_DESTINATION,
                           PAPER_BY_HASH, PAPER_BY_HASH, PAPER_ADAPTIVE);
    if (hosts <= MOST_HOSTS_FOR_OPENSM && chance(state, 0.08))
        design->routing = PAPER_BY_OPENSM;
    design->engine = engines[random_below(state, COUNT_OF(engines))];
    design->host_rate = design->routing == PAPER_BY_HASH ? PICK(state, 1250, 3125, 12500, 25000)
                                                         : PICK(state, 12500, 12500, 25000);
    double top_rate = design->routing == PAPER_BY_OPENSM ? OPENSM_RATE : TOP_RATE;
    design->uplink_rate = fmin(top_rate, design->host_rate * PICK(state, 1, 1, 1, 1, 2, 4));
    design->core_rate = fmin(top_rate, design->uplink_rate * PICK(state, 1, 1, 1, 2));
}

/* From 1 to 100 us between hosts. What is long lies in the hosts' links or in the uplinks. */
static void draw_latency(struct paper_design *design, uint64_t *state)
{
    design->host_us = between(state, 0.5, 1);
    design->uplink_us = between(state, 0.12, 0.5);
    if (chance(state, 0.2))
        design->host_us = log_between(state, 1, 49);
    else if (chance(state, 0.25))
        design->uplink_us = log_between(state, 0.5, design->leaves_per_pod ? 19 : 49);
    design->core_us = design->uplink_us * between(state, 1, 1.5);
}

/* Returns the hosts of a full leaf, or 0 if what was drawn does not suit the number of hosts. */
static int draw_tree(struct paper_design *design, uint64_t *state, int hosts, bool pods)
{
    design->spines = PICK(state, 1, 2, 2, 3, 4, 4, 6, 8, 9, 12, 16, 18);
    design->cables_per_spine = PICK(state, 1, 1, 1, 2, 2, 3, 4);
    int uplinks = design->spines * design->cables_per_spine;
    double full =
        uplinks * design->uplink_rate / design->host_rate * PICK(state, 1, 1, 1.5, 2, 2, 3, 4);
    int leaves = ceil(hosts / full);
    if (full != floor(full) || full < 2 || full > 64 || uplinks > 32 || leaves < 2 ||
        (uplinks == 1 && chance(state, 0.7)) || (leaves == 2 && chance(state, 0.6)))
        return 0;
    if (!pods)
        return leaves * design->cables_per_spine <= MOST_PORTS * 0.75 ? full : 0;

    int wanted = PICK(state, 2, 3, 3, 4, 4, 6, 8);
    design->leaves_per_pod = leaves / wanted + chance(state, 0.4);
    int cores = PICK(state, 1, 2, 3, 4, 6, 8, 12, 16);
    design->cores = cores * design->spines;
    design->cables_per_core = PICK(state, 1, 1, 2);
    int downlinks = design->leaves_per_pod * design->cables_per_spine;
    double blocking =
        downlinks * design->uplink_rate / (cores * design->cables_per_core * design->core_rate);
    bool fits = design->leaves_per_pod >= 2 && design->leaves_per_pod < leaves && downlinks <= 64 &&
                leaves <= MOST_PORTS;
    return fits && blocking >= 1 && blocking <= 4 && fmod(blocking, 0.5) == 0 ? full : 0;
}

/* Returns the hosts of a full leaf. */
static int draw_shape(struct paper_design *design, uint64_t *state, int hosts)
{
    if (hosts <= 64 && chance(state, 0.15))
        return hosts;
    if (hosts >= 16 && design->routing != PAPER_BY_OPENSM && chance(state, 0.08)) {
        design->shape = PICK(state, PAPER_DRAGONFLY, PAPER_TORUS);
        design->routing = PICK(state, PAPER_BY_DESTINATION, PAPER_BY_HASH);
        int full = fmax(PICK(state, 2, 3, 4), hosts / PICK(state, 16, 32, 64));
        design->leaves_per_pod = ceil(sqrt((double)hosts / full));
        return full;
    }
    /* Few hosts may not fill three levels, or uplinks as fast as those drawn. */
    bool pods = chance(state, 0.4);
    for (int tries = 1;; tries++) {
        struct paper_design tree = *design;
        int full = draw_tree(&tree, state, hosts, pods && tries < 500);
        if (full) {
            *design = tree;
            return full;
        }
    }
}

/* The first leaf is full, and the last has what is left. The caller frees the list. */
static int *fill_leaves(const struct paper_design *design, uint64_t *state, int hosts, int full)
{
    int *leaf_hosts = allocate(hosts + 1, sizeof *leaf_hosts);
    bool tree = design->shape == PAPER_TREE;
    double part_filled = tree && chance(state, 0.3) ? 0.25 : 0;
    for (int leaf = 0; hosts > 0; leaf++) {
        int count = full;
        if (leaf > 0 && chance(state, part_filled))
            count = chance(state, 0.3) ? 1 : 1 + random_below(state, full);
        leaf_hosts[leaf] = count < hosts ? count : hosts;
        hosts -= leaf_hosts[leaf];
    }
    return leaf_hosts;
}

static struct paper *draw_fabric(uint64_t *state, int most_hosts)
{
    struct paper_design design = {.variation = 0.02, .seed = random_next(state)};
    int hosts = fmin(most_hosts, round(log_between(state, FEWEST_HOSTS, most_hosts)));
    draw_routing(&design, state, hosts);
    int full = draw_shape(&design, state, hosts);
    if (hosts + full - hosts % full <= most_hosts && hosts % full && chance(state, 0.5))
        hosts += full - hosts % full;
    draw_latency(&design, state);
    design.shuffled = chance(state, 0.25);
    if (chance(state, 0.1))
        design.old_hosts = 4 + random_below(state, hosts - 7);
    int *leaf_hosts = fill_leaves(&design, state, hosts, full);
    design.leaf_hosts = leaf_hosts;
    struct paper *paper = paper_create(&design);
    free(leaf_hosts);
    return paper;
}

static enum planted_file draw_file(const struct paper *paper, uint64_t *state)
{
    enum paper_routing routing = paper->design.routing;
    if (paper->design.shape != PAPER_TREE)
        return PLANTED_NO_FILE;
    if ((routing == PAPER_BY_DESTINATION || routing == PAPER_BY_OPENSM) && chance(state, 0.45))
        return PLANTED_ROUTES;
    enum planted_file file = PICK(state, PLANTED_NO_FILE, PLANTED_NO_FILE, PLANTED_NO_FILE,
                                  PLANTED_SLURM, PLANTED_SLURM, PLANTED_COARSE);
    /* Without a file that shows its switch, a host that stands apart looks like a late one. */
    for (int host = 0; host < paper->hosts; host++)
        if (stands_apart(paper, host))
            return PLANTED_SLURM;
    return file;
}

/* Two generations always have their line rates, since nothing else tells old from slow. */
static void draw_line_rates(struct planted *planted, uint64_t *state)
{
    const struct paper *paper = planted->paper;
    int old = paper->design.old_hosts;
    double gbit = paper->design.host_rate / 125;
    size_t room = sizeof planted->line_rates[0];
    if (old) {
        snprintf(planted->line_rates[0], room, "n[0-%d]=%gGb/s", old - 1, gbit / 2);
        snprintf(planted->line_rates[1], room, "n[%d-%d]=%gGb/s", old, paper->hosts - 1, gbit);
    } else if (chance(state, 0.5)) {
        snprintf(planted->line_rates[0], room, "%gGb/s", gbit);
    }
}

/* Fixed routes can leave much of a cut idle. Such a fabric does not deliver its design, and would
 * rightly fail --blocking, so it is judged without. */
static bool routes_deliver(struct paper *paper)
{
    enum paper_routing routing = paper->design.routing;
    bool deliver = true;
    for (int cut = 0; cut < paper->leaves + paper->pods && deliver; cut++)
        for (enum paper_way way = PAPER_UP; way <= PAPER_DOWN; way++) {
            double carried = probe_cut(paper, cut, way) / 0.93;
            if (carried >= probe_promise(paper, cut))
                continue;
            paper->design.routing = PAPER_ADAPTIVE;
            deliver &= carried >= probe_cut(paper, cut, way);
            paper->design.routing = routing;
        }
    return deliver;
}

static void draw_blocking(struct planted *planted, uint64_t *state)
{
    struct paper *paper = planted->paper;
    if (!paper->spines || chance(state, 0.5) || !routes_deliver(paper))
        return;
    int length =
        snprintf(planted->blocking, sizeof planted->blocking, "%g:1", probe_blocking(paper, 0));
    if (paper->pods)
        snprintf(planted->blocking + length, sizeof planted->blocking - length, ",%g:1",
                 probe_blocking(paper, paper->leaves));
}

static void describe_fabric(const struct paper *paper, FILE *text)
{
    static const char *const shapes[] = {"tree", "dragonfly", "torus"};
    const struct paper_design *design = &paper->design;
    const char *routings[] = {"by destination", "by hash", design->engine, "adaptive"};
    fprintf(text, "%s of %d %shosts on %d leaves of %d", shapes[design->shape], paper->hosts,
            design->shuffled ? "shuffled " : "", paper->leaves, paper->cuts[0].hosts);
    if (paper->spines)
        fprintf(text, ", %dx%d uplinks at %g:1", design->spines, design->cables_per_spine,
                probe_blocking(paper, 0));
    if (paper->pods)
        fprintf(text, ", %d pods of %d leaves with %d uplinks at %g:1", paper->pods,
                design->leaves_per_pod, paper->cuts[paper->leaves].cables,
                probe_blocking(paper, paper->leaves));
    fprintf(text, ", %s, %g/%g/%g MB/s, %.2g/%.2g/%.2g us%s", routings[design->routing],
            design->host_rate, design->uplink_rate, design->core_rate, design->host_us,
            design->uplink_us, design->core_us, design->dips > 0 ? ", dips" : "");
}

static void describe(struct planted *planted)
{
    static const char *const files[] = {"no file", "Slurm's file", "coarse file", "routes"};
    struct text_builder builder;
    FILE *text = text_begin(&builder);
    describe_fabric(planted->paper, text);
    fprintf(text, "; %s%s%s%s", files[planted->file], *planted->blocking ? ", blocking" : "",
            *planted->line_rates[0] ? ", line rate " : "", planted->line_rates[0]);
    for (size_t i = 0; i < planted->fault_count; i++)
        fprintf(text, "; %s", planted->faults[i].text);
    char *whole = text_end(&builder);
    snprintf(planted->description, sizeof planted->description, "%s", whole);
    free(whole);
}

static void classify(struct planted *planted)
{
    planted->kind = planted->sound ? "sound" : "several faults";
    planted->only_hosts = planted->screenable = !planted->sound;
    for (size_t i = 0; i < planted->fault_count; i++) {
        const struct planted_fault *fault = &planted->faults[i];
        if (planted->fault_count == 1 || fault->apart)
            planted->kind = fault->kind;
        planted->only_hosts &= fault->place == AT_HOST || fault->place == AT_ALL_HOSTS;
        planted->screenable &= fault->screenable;
    }
}

void planted_draw(struct planted *planted, uint64_t seed, int most_hosts)
{
    uint64_t state = random_stream(seed, 0);
    *planted = (struct planted){.paper = draw_fabric(&state, most_hosts)};
    planted->file = draw_file(planted->paper, &state);
    draw_line_rates(planted, &state);
    draw_blocking(planted, &state);
    planted->sound = chance(&state, 0.5);
    if (!planted->sound)
        plant_faults(planted, &state, PICK(&state, 1, 1, 1, 1, 2, 3));
    /* Last, so that no dip bears on what was planted. */
    planted->paper->design.dips = PICK(&state, 0, 0, 0.001, 0.005);
    classify(planted);
    describe(planted);
}

void planted_free(struct planted *planted)
{
    for (size_t i = 0; i < planted->fault_count; i++)
        trace_free(&planted->faults[i].trace);
    free(planted->faults);
    paper_free(planted->paper);
}
