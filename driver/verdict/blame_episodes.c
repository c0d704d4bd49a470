/* Hosts that were slow for a while. A retest cannot bring that back, but the order of the rows
 * shows it: one partner after another was slow, while the other pairs of those rounds were not. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "verdict/grid.h"

struct streak {
    const struct reading *first;
    const struct reading *last;
    const struct reading *mildest;
    int length;
    int confirmed; /* readings that a retest found slow too */
};

struct watch {
    struct grid *grid;
    struct streak (*streaks)[2]; /* by host and end */
    int needed;
    struct episode {
        int host;
        enum end end;
        struct streak streak;
    } * episodes;
    size_t episode_count;
    const struct reading **blips; /* slow once, and fine when retested */
    size_t blip_count;
};

static bool is_slow(const struct grid *grid, const struct reading *row)
{
    return row->time_us > grid_standard(grid, row->src, row->dst)->fail_us &&
           grid_cell(grid, row->src, row->dst)->state != CELL_EXPLAINED;
}

/* Contention takes two pairs, and in a large fabric many. */
static bool is_calm(const struct grid *grid, const struct reading *first, const struct reading *end)
{
    size_t slow[2] = {0};
    for (const struct reading *row = first; row < end; row++)
        slow[row->turn] += row->size == grid->size && is_slow(grid, row);
    size_t most = 1 + (size_t)grid->hosts / 100;
    return slow[0] <= most && slow[1] <= most;
}

static void end_streak(struct watch *watch, int host, enum end end)
{
    struct streak *streak = &watch->streaks[host][end];
    if (streak->length >= watch->needed)
        *APPEND(watch->episodes, watch->episode_count) = (struct episode){host, end, *streak};
    *streak = (struct streak){0};
}

static void follow(struct watch *watch, const struct reading *row, bool calm)
{
    const struct grid *grid = watch->grid;
    enum cell_state state = grid_cell(grid, row->src, row->dst)->state;
    bool slow = is_slow(grid, row);
    bool sheltered = grid->leaves->count > 1 && same_leaf(grid->leaves, row->src, row->dst);
    if (state == CELL_EXPLAINED || (slow && !calm && !sheltered))
        return;
    if (slow && state == CELL_GOOD)
        *APPEND(watch->blips, watch->blip_count) = row;
    for (enum end end = SENDER; end <= RECEIVER; end++) {
        int host = end == SENDER ? row->src : row->dst;
        struct streak *streak = &watch->streaks[host][end];
        if (!slow) {
            end_streak(watch, host, end);
            continue;
        }
        if (streak->length++ == 0)
            streak->first = streak->mildest = row;
        if (row->time_us < streak->mildest->time_us)
            streak->mildest = row;
        streak->last = row;
        streak->confirmed += state == CELL_SLOW;
    }
}

static struct finding grade(const struct grid *grid, const struct reading *row,
                            const struct reading *first, const struct reading *last)
{
    struct finding finding = grid_grade(grid, row->src, row->dst, row->time_us);
    finding.first_s = first->elapsed_s;
    finding.last_s = last->elapsed_s;
    return finding;
}

static void report_episode(struct grid *grid, const struct episode *episode, bool widespread)
{
    const struct streak *streak = &episode->streak;
    struct finding finding = grade(grid, streak->mildest, streak->first, streak->last);
    bool soak = grid->input->run->duration_s > 0;
    bool lasting = streak->confirmed == streak->length;
    if (widespread || !(lasting || (soak && !grid->latency)))
        finding.severity = SEVERITY_WARN;
    if (widespread) {
        finding.detail = text_copy("many hosts at once, for a while");
        grid_report(grid, finding, KIND_FABRIC, NULL, 0);
        return;
    }
    finding.ways = 1U << episode->end;
    finding.detail = text_format("with %d partners in a row, but not all the time", streak->length);
    grid_report(grid, finding, KIND_HOST, &episode->host, 1);
}

static void report(struct watch *watch)
{
    struct grid *grid = watch->grid;
    bool *named = allocate(grid->hosts, sizeof *named);
    int named_count = 0;
    for (size_t i = 0; i < watch->episode_count; i++) {
        named_count += !named[watch->episodes[i].host];
        named[watch->episodes[i].host] = true;
    }
    bool widespread = named_count > 1 + grid->hosts / 5;
    for (size_t i = 0; i < watch->episode_count; i++)
        report_episode(grid, &watch->episodes[i], widespread);

    /* A few in each pass, since any real fabric has some. */
    bool wanted = grid->input->run->duration_s > 0 && !grid->latency;
    for (size_t i = 0, told = 0; wanted && i < watch->blip_count && told < 16; i++) {
        const struct reading *row = watch->blips[i];
        if (named[row->src] || named[row->dst])
            continue;
        struct finding finding = grade(grid, row, row, row);
        finding.severity = SEVERITY_WARN;
        finding.detail = text_copy("fine when retested");
        grid_report(grid, finding, KIND_LINK, (int[]){row->src, row->dst}, 2);
        told++;
    }
    free(named);
}

void blame_episodes(struct grid *grid)
{
    const struct readings *readings = grid->input->readings;
    /* The more readings there are, the longer a streak that chance can make. */
    struct watch watch = {grid, allocate(grid->hosts, sizeof *watch.streaks),
                          2 + (int)ceil(log10(grid->hosts))};
    for (size_t first = 0, end; first < readings->count; first = end) {
        end = round_end(readings, first);
        if (readings->rows[first].phase != PHASE_PAIRS)
            continue;
        bool calm = is_calm(grid, &readings->rows[first], &readings->rows[end]);
        for (size_t i = first; i < end; i++)
            if (readings->rows[i].size == grid->size)
                follow(&watch, &readings->rows[i], calm);
    }
    for (int host = 0; host < grid->hosts; host++) {
        end_streak(&watch, host, SENDER);
        end_streak(&watch, host, RECEIVER);
    }
    report(&watch);
    free(watch.streaks);
    free(watch.episodes);
    free(watch.blips);
}
