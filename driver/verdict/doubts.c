/* Which pairs to measure again, so that no open reading that matters stays open. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "results/statistics.h"
#include "verdict/grid.h"

#define WITNESSES 3
#define HEARING_MOST 10
/* Where this many of the pairs between two leaves are slow, and this share of them, it is
 * contention if the worst few come clear. */
#define CROWD_LEAST 8
#define CROWD_SHARE 0.05
#define CROWD_SAMPLES 6

static bool is_present(const struct grid *grid, int host)
{
    return !grid->input->absent || !grid->input->absent[host];
}

static void add_doubt(const struct grid *grid, struct doubt doubt)
{
    if (is_present(grid, doubt.src) && is_present(grid, doubt.dst))
        *APPEND(grid->verdict->doubts, grid->verdict->doubt_count) = doubt;
}

static bool is_known_good(const struct grid *grid, int host)
{
    const struct standing *standing = &grid->standings[host];
    return standing->proven[SENDER] && standing->proven[RECEIVER] && !standing->blamed[SENDER] &&
           !standing->blamed[RECEIVER] && is_present(grid, host);
}

struct suspicion {
    bool open;    /* it has not shown its speed at an end, and has open readings there */
    bool failing; /* none of them is within the tolerance */
    bool sampled;
    enum end end;
};

static struct suspicion suspect(const struct grid *grid, int host)
{
    struct suspicion suspicion = {0};
    for (enum end end = SENDER; end <= RECEIVER && !suspicion.failing; end++) {
        if (grid->standings[host].proven[end] || grid->standings[host].blamed[end])
            continue;
        bool open = false;
        bool failing = true;
        for (int partner = 0; partner < grid->hosts; partner++) {
            const struct cell *cell = end_cell(grid, host, end, partner);
            suspicion.sampled |= cell->sampled || is_quiet(cell);
            open |= cell->state == CELL_OPEN;
            failing &=
                cell->time_us == 0 || cell->time_us > grid_standard(grid, host, partner)->fail_us;
        }
        if (open)
            suspicion = (struct suspicion){true, failing, suspicion.sampled, end};
    }
    return suspicion;
}

/* Known-good partners, from its own leaf if it has any. Gives their number. */
static int call_witnesses(const struct grid *grid, int host, struct suspicion suspicion)
{
    int called = 0;
    for (int near = 1; near >= 0; near--)
        for (int step = 1; step < grid->hosts && called < WITNESSES; step++) {
            int partner = (host + step) % grid->hosts;
            const struct cell *cell = end_cell(grid, host, suspicion.end, partner);
            if (same_leaf(grid->leaves, host, partner) != near || !is_known_good(grid, partner) ||
                (cell->state != CELL_OPEN && cell->state != CELL_EMPTY))
                continue;
            add_doubt(grid, (struct doubt){host, partner, true, true, suspicion.failing});
            called++;
        }
    return called;
}

/* Where a host has met only a few others, one slow link may be the first sign of a slow host. */
static void widen_inquiry(const struct grid *grid, int host)
{
    for (enum end end = SENDER; end <= RECEIVER; end++) {
        int heard = 0;
        bool slow = false;
        for (int partner = 0; partner < grid->hosts; partner++) {
            const struct cell *cell = end_cell(grid, host, end, partner);
            heard += cell->state == CELL_GOOD || cell->state == CELL_SLOW;
            slow |= cell->state == CELL_SLOW &&
                    cell->time_us > grid_standard(grid, host, partner)->fail_us;
        }
        if (slow && heard < HEARING_MOST)
            call_witnesses(grid, host, (struct suspicion){.end = end});
    }
}

/* Marks the hosts that will be tried, whose links can wait until then. */
static void doubt_hosts(const struct grid *grid, bool *pending)
{
    struct suspicion *suspicions = allocate(grid->hosts, sizeof *suspicions);
    int fresh = 0;
    for (int host = 0; host < grid->hosts; host++) {
        if (is_present(grid, host))
            suspicions[host] = suspect(grid, host);
        fresh += suspicions[host].open && !suspicions[host].sampled;
    }
    /* So many have only met contention, and a lighter load clears them sooner than retests. */
    bool contended = fresh > 8 + grid->hosts / 4;
    for (int host = 0, waiting = -1; host < grid->hosts; host++) {
        if (!suspicions[host].open) {
            widen_inquiry(grid, host);
            continue;
        }
        if (!contended || suspicions[host].sampled) {
            pending[host] = call_witnesses(grid, host, suspicions[host]) > 0;
            continue;
        }
        pending[host] = true;
        if (waiting >= 0)
            add_doubt(grid, (struct doubt){waiting, host, false, true, true});
        waiting = waiting < 0 ? host : -1;
    }
    free(suspicions);
}

/* By load, how much longer than expected the pairs between leaves typically took. */
static double *find_load_factors(const struct grid *grid)
{
    struct {
        double *factors;
        size_t count;
    } *loads = allocate(HOSTS_MAX + 1, sizeof *loads);
    for (int src = 0; src < grid->hosts; src++)
        for (int dst = 0; dst < grid->hosts; dst++) {
            const struct cell *cell = grid_cell(grid, src, dst);
            if (cell->load > 1 && cell->state != CELL_EXPLAINED)
                *APPEND(loads[cell->load].factors, loads[cell->load].count) =
                    cell->loaded_us / grid_standard(grid, src, dst)->expected_us;
        }
    double *factors = allocate(HOSTS_MAX + 1, sizeof *factors);
    for (int load = 0; load <= HOSTS_MAX; load++) {
        bool enough = loads[load].count > 4;
        factors[load] = enough ? fmax(1, median_of(loads[load].factors, loads[load].count)) : 1;
        free(loads[load].factors);
    }
    free(loads);
    return factors;
}

/* The pairs between two leaves, or within one. */
struct block {
    struct open_link {
        double excess; /* above 1 if slow even for its load */
        uint16_t src;
        uint16_t dst;
        bool failing;
    } * open;
    size_t open_count;
    size_t outliers;
    size_t measured;
    size_t cleared; /* slow in their round and good in a retest */
};

static void survey(const struct grid *grid, int src, int dst, const double *load_factors,
                   struct block *block)
{
    const struct cell *cell = grid_cell(grid, src, dst);
    const struct standard *standard = grid_standard(grid, src, dst);
    bool failing = cell->time_us > standard->fail_us;
    block->measured += cell->state != CELL_EMPTY;
    block->cleared += cell->state == CELL_GOOD && cell->loaded_us > standard->slow_us;
    /* One quiet reading can be a hiccup, so a link gets three. */
    if (cell->state == CELL_SLOW && failing && cell->retests > 0 && cell->retests < 3 &&
        isfinite(cell->time_us))
        add_doubt(grid, (struct doubt){src, dst, .alone = true});
    if (cell->state != CELL_OPEN || (grid->latency && !failing))
        return;
    if (cell->sampled) {
        add_doubt(grid, (struct doubt){src, dst, .alone = true, .required = failing});
        return;
    }
    double excess = cell->time_us / standard->slow_us / load_factors[cell->load];
    block->outliers += excess > 1;
    *APPEND(block->open, block->open_count) = (struct open_link){excess, src, dst, failing};
}

static int compare_open_links(const void *first, const void *second)
{
    double a = ((const struct open_link *)first)->excess;
    double b = ((const struct open_link *)second)->excess;
    return (a < b) - (a > b);
}

static void doubt_block(const struct grid *grid, struct block *block)
{
    size_t wanted = block->outliers;
    if (wanted >= CROWD_LEAST && (double)wanted >= CROWD_SHARE * (double)block->measured)
        wanted = block->cleared < CROWD_SAMPLES ? CROWD_SAMPLES - block->cleared : 0;
    /* A screen says that it leaves the uplinks out. */
    if (wanted == 0 && block->cleared == 0 && grid->input->run->scope != SCOPE_SCREEN)
        wanted = 1;
    if (block->open_count == 0 || wanted == 0)
        return;
    qsort(block->open, block->open_count, sizeof *block->open, compare_open_links);
    for (const struct open_link *link = block->open; link < block->open + wanted; link++)
        add_doubt(grid, (struct doubt){link->src, link->dst, .required = link->failing});
}

static void doubt_links(const struct grid *grid, const bool *pending)
{
    const struct leaves *leaves = grid->leaves;
    double *load_factors = find_load_factors(grid);
    for (int leaf = 0; leaf < leaves->count; leaf++)
        for (int other = 0; other <= leaf; other++) {
            struct block block = {0};
            for (int i = 0; i < leaf_size(leaves, leaf); i++)
                for (int j = 0; j < (other == leaf ? i : leaf_size(leaves, other)); j++) {
                    int first = leaf_members(leaves, leaf)[i];
                    int second = leaf_members(leaves, other)[j];
                    if (pending[first] || pending[second] || !is_present(grid, first) ||
                        !is_present(grid, second))
                        continue;
                    survey(grid, first, second, load_factors, &block);
                    survey(grid, second, first, load_factors, &block);
                }
            doubt_block(grid, &block);
            free(block.open);
        }
    free(load_factors);
}

void raise_doubts(struct grid *grid)
{
    if (!grid->input->readings->scheduled)
        return;
    bool *pending = allocate(grid->hosts, sizeof *pending);
    doubt_hosts(grid, pending);
    doubt_links(grid, pending);
    free(pending);
}
