/* Hosts that are slow with most of their partners, and then the single links that are left. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "verdict/grid.h"

/* So many slow hosts that make up a whole leaf are no coincidence. */
#define WHOLE_LEAF_LEAST 4
/* More slow links than this at one size are told as one finding. */
#define LINK_FINDINGS_MOST 1000

/* A host that has shown its speed is not held to partners that have not. */
static bool testifies(const struct grid *grid, int host, enum end end, int partner)
{
    return !grid->standings[host].proven[end] || grid->standings[partner].proven[!end];
}

static struct tally hear(const struct grid *grid, int host, enum end end, bool near_only)
{
    struct tally tally = {0};
    for (int partner = 0; partner < grid->hosts; partner++)
        if (testifies(grid, host, end, partner) &&
            (!near_only || same_leaf(grid->leaves, host, partner)))
            tally_add(&tally, grid, host, end, partner);
    return tally;
}

/* A delay that fails a host within its leaf can be under the tolerance on longer ways. It is the
 * host's own if it shows there too. */
static bool shows_afar(const struct grid *grid, int host, enum end end, double near_us,
                       size_t near_count)
{
    double delay_us = near_us - grid->standards[0].expected_us;
    size_t shown = 0;
    size_t hidden = 0;
    for (int partner = 0; partner < grid->hosts; partner++) {
        const struct cell *cell = end_cell(grid, host, end, partner);
        double expected_us = grid_standard(grid, host, partner)->expected_us;
        bool telling = cell->state == CELL_GOOD || cell->state == CELL_SLOW ||
                       (cell->state == CELL_OPEN && grid->latency);
        bool narrower = !grid->latency && expected_us * warning_factor(grid) > near_us;
        if (!telling || narrower || same_leaf(grid->leaves, host, partner) ||
            !grid->standings[partner].proven[!end])
            continue;
        if (cell->time_us - expected_us >= delay_us / 2)
            shown++;
        else
            hidden++;
    }
    return near_count + shown >= 2 && (shown > hidden || hidden == 0);
}

/* A bare table can have one reading each way, with two different partners. */
static bool is_slow_both_ways(const struct grid *grid, int host, enum end end,
                              const struct tally *all)
{
    if (all->slow == 0 || all->slow < all->count || grid->input->readings->scheduled)
        return false;
    if (grid->standings[host].blamed[!end])
        return true;
    struct tally back = hear(grid, host, !end, false);
    bool slow = back.slow > 0 && back.slow == back.count &&
                (back.count > 1 || back.readings[0].second != all->readings[0].second);
    free(back.readings);
    return slow;
}

struct charge {
    int host;
    enum end end;
    bool proven;
    size_t slow; /* partners; 0 if there is no case */
    struct tallied typical;
};

static struct charge weigh(const struct grid *grid, int host, enum end end)
{
    struct charge charge = {host, end, grid->standings[host].proven[end]};
    struct tally all = hear(grid, host, end, false);
    bool most = 2 * all.slow > all.count && all.slow >= (all.slow == all.count ? 2 : 3);
    if (most || is_slow_both_ways(grid, host, end, &all)) {
        charge.slow = all.slow;
        charge.typical = tally_median(&all);
    }
    if (all.slow > 0 && grid->leaves->count > 1) {
        struct tally near = hear(grid, host, end, true);
        struct tallied typical = 2 * near.slow > near.count ? tally_median(&near) : charge.typical;
        if (typical.badness > charge.typical.badness &&
            shows_afar(grid, host, end, typical.time_us, near.slow)) {
            charge.slow = all.slow;
            charge.typical = typical;
        }
        free(near.readings);
    }
    free(all.readings);
    return charge;
}

/* Those that explain the most come first. */
static int compare_charges(const void *first, const void *second)
{
    const struct charge *a = first;
    const struct charge *b = second;
    if (a->proven != b->proven)
        return a->proven - b->proven;
    if (a->slow != b->slow)
        return a->slow > b->slow ? -1 : 1;
    return (a->typical.badness < b->typical.badness) - (a->typical.badness > b->typical.badness);
}

static void report(struct grid *grid, const struct charge *charges, size_t count)
{
    const struct leaves *leaves = grid->leaves;
    bool *failed = allocate(grid->hosts, sizeof *failed);
    int *failed_in = allocate(leaves->count, sizeof *failed_in);
    for (size_t i = 0; i < count; i++)
        if (charges[i].typical.badness > 1 && !failed[charges[i].host]) {
            failed[charges[i].host] = true;
            failed_in[leaves->leaf_of[charges[i].host]]++;
        }
    for (const struct charge *charge = charges; charge < charges + count; charge++) {
        struct tallied typical = charge->typical;
        struct finding finding = grid_grade(grid, typical.first, typical.second, typical.time_us);
        finding.ways = 1U << charge->end;
        int leaf = leaves->leaf_of[charge->host];
        if (failed_in[leaf] < WHOLE_LEAF_LEAST || failed_in[leaf] < leaf_size(leaves, leaf)) {
            grid_report(grid, finding, KIND_HOST, &charge->host, 1);
            continue;
        }
        finding.detail =
            text_format("every host of %s, also among themselves", leaves->names.items[leaf]);
        grid_report(grid, finding, KIND_GROUP, leaf_members(leaves, leaf), failed_in[leaf]);
    }
    free(failed_in);
    free(failed);
}

void blame_hosts(struct grid *grid)
{
    struct charge *charges = allocate(2 * (size_t)grid->hosts, sizeof *charges);
    size_t count = 0;
    for (int host = 0; host < grid->hosts; host++)
        for (enum end end = SENDER; end <= RECEIVER; end++) {
            charges[count] = weigh(grid, host, end);
            count += charges[count].slow > 0;
        }
    qsort(charges, count, sizeof *charges, compare_charges);

    /* Each conviction explains readings that counted against its partners. */
    size_t convicted = 0;
    for (size_t i = 0; i < count; i++) {
        struct charge charge = weigh(grid, charges[i].host, charges[i].end);
        if (charge.slow == 0)
            continue;
        charges[convicted++] = charge;
        grid->standings[charge.host].blamed[charge.end] = true;
        grid->verdict->blamed[charge.host] = true;
        for (int partner = 0; partner < grid->hosts; partner++)
            explain(grid, charge.host, charge.end, partner, charge.typical.badness);
    }
    report(grid, charges, convicted);
    free(charges);
}

static void report_link(const struct grid *grid, struct tallied reading)
{
    char *const *names = grid->input->readings->hosts.items;
    struct finding finding = grid_grade(grid, reading.first, reading.second, reading.time_us);
    finding.ways =
        strverscmp(names[reading.first], names[reading.second]) < 0 ? WAY_SEND : WAY_RECEIVE;
    grid_report(grid, finding, KIND_LINK, (int[]){reading.first, reading.second}, 2);
}

static void report_links(const struct grid *grid, struct tally *tally)
{
    if (tally->count <= LINK_FINDINGS_MOST) {
        for (size_t i = 0; i < tally->count; i++)
            report_link(grid, tally->readings[i]);
    } else {
        struct tallied median = tally_median(tally);
        struct finding finding = grid_grade(grid, median.first, median.second, median.time_us);
        finding.detail = text_format("the median of %zu slow links that no host or switch explains",
                                     tally->count);
        grid_report(grid, finding, KIND_FABRIC, NULL, 0);
    }
    free(tally->readings);
}

void blame_links(struct grid *grid)
{
    struct tally failed = {0};
    struct tally warned = {0};
    for (int src = 0; src < grid->hosts; src++)
        for (int dst = 0; dst < grid->hosts; dst++) {
            const struct cell *cell = grid_cell(grid, src, dst);
            if (cell->state != CELL_SLOW)
                continue;
            if (cell->time_us > grid_standard(grid, src, dst)->fail_us)
                tally_add(&failed, grid, src, SENDER, dst);
            else if (!grid->latency)
                tally_add(&warned, grid, src, SENDER, dst);
        }
    report_links(grid, &failed);
    report_links(grid, &warned);
}
