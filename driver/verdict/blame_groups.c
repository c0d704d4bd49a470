/* Hosts that are fine among themselves and slow with the rest. They are looked for before single
 * hosts, since each of them is slow with most of its partners. */
#include <stdlib.h>

#include "base/memory.h"
#include "verdict/grid.h"

struct suspect {
    int group;
    enum end end;
    double slow_share;
    int hosts;
};

/* Only between hosts that have shown their speed, so that no slow host counts against a group.
 * False unless most members are slow, and with more than one partner. */
static bool weigh(const struct grid *grid, const struct leaves *groups, int group, enum end end,
                  struct tally *tally)
{
    int heard = 0;
    int slow = 0;
    int first_partner = -1;
    bool several_partners = false;
    for (int i = 0; i < leaf_size(groups, group); i++) {
        int host = leaf_members(groups, group)[i];
        struct tally before = *tally;
        for (int other = 0; grid->standings[host].proven[end] && other < grid->hosts; other++) {
            if (groups->leaf_of[other] == group || !grid->standings[other].proven[!end])
                continue;
            tally_add(tally, grid, host, end, other);
            if (end_cell(grid, host, end, other)->state == CELL_SLOW) {
                first_partner = first_partner < 0 ? other : first_partner;
                several_partners |= other != first_partner;
            }
        }
        heard += tally->count > before.count;
        slow += tally->slow > before.slow;
    }
    /* Half of a bare table can leave one member as the only proven end. */
    bool most = slow >= 2 || (slow == 1 && !grid->input->readings->scheduled &&
                              leaf_size(groups, group) >= 2 && tally->slow >= 2);
    return most && 2 * slow > heard && several_partners && tally->slow > (size_t)slow &&
           4 * tally->slow >= 3 * tally->count;
}

static void convict(struct grid *grid, const struct leaves *groups, struct suspect suspect,
                    struct tally *tally)
{
    struct tallied median = tally_median(tally);
    struct finding finding = grid_grade(grid, median.first, median.second, median.time_us);
    finding.ways = 1U << suspect.end;
    finding.detail = groups->names.count > 0 ? text_format("between %s and the rest",
                                                           groups->names.items[suspect.group])
                                             : text_copy("between these hosts and the rest");
    const int *members = leaf_members(groups, suspect.group);
    grid_report(grid, finding, KIND_GROUP, members, suspect.hosts);
    for (int i = 0; i < suspect.hosts; i++) {
        grid->verdict->blamed[members[i]] |= finding.severity == SEVERITY_FAIL;
        for (int other = 0; other < grid->hosts; other++)
            if (groups->leaf_of[other] != suspect.group)
                explain(grid, members[i], suspect.end, other, median.badness);
    }
}

/* The clearest case first, and of two alike the smaller. */
static int compare_suspects(const void *first, const void *second)
{
    const struct suspect *a = first;
    const struct suspect *b = second;
    if (a->slow_share != b->slow_share)
        return a->slow_share > b->slow_share ? -1 : 1;
    return a->hosts != b->hosts ? a->hosts - b->hosts : b->group - a->group;
}

static void blame_among(struct grid *grid, const struct leaves *groups, int most_hosts)
{
    struct suspect *suspects = allocate(2 * (size_t)groups->count, sizeof *suspects);
    size_t count = 0;
    for (int group = 0; groups->count > 1 && group < groups->count; group++)
        for (enum end end = SENDER; end <= RECEIVER; end++) {
            struct tally tally = {0};
            if (leaf_size(groups, group) <= most_hosts && weigh(grid, groups, group, end, &tally))
                suspects[count++] = (struct suspect){
                    group, end, (double)tally.slow / (double)tally.count, leaf_size(groups, group)};
            free(tally.readings);
        }
    qsort(suspects, count, sizeof *suspects, compare_suspects);

    /* Each conviction explains readings that counted against the next. */
    for (size_t i = 0; i < count; i++) {
        struct tally tally = {0};
        if (weigh(grid, groups, suspects[i].group, suspects[i].end, &tally))
            convict(grid, groups, suspects[i], &tally);
        free(tally.readings);
    }
    free(suspects);
}

static bool is_fine(const struct cell *cell)
{
    return cell->state == CELL_GOOD || cell->state == CELL_EMPTY;
}

void blame_groups(struct grid *grid)
{
    blame_among(grid, grid->leaves, grid->hosts);
    if (grid->latency && grid->leaves->inferred)
        return;

    /* Then the islands that good pairs form, for a switch that the leaves do not show. */
    int *sets = sets_create(grid->hosts);
    for (int host = 0; host < grid->hosts; host++)
        for (int other = 0; other < host; other++) {
            const struct cell *out = grid_cell(grid, host, other);
            const struct cell *in = grid_cell(grid, other, host);
            if (is_fine(out) && is_fine(in) && (out->state == CELL_GOOD || in->state == CELL_GOOD))
                sets_join(sets, other, host);
        }
    for (int host = 0; host < grid->hosts; host++)
        sets[host] = sets_find(sets, host);
    struct leaves islands;
    leaves_from_groups(&islands, sets, grid->hosts, grid->hosts);
    /* An island of most hosts is the sound part of the cluster. */
    blame_among(grid, &islands, grid->hosts / 2);
    leaves_free(&islands);
    free(sets);
}
