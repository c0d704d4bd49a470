/* Who takes part in the pass over all adapters, and who meets whom. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "verdict/together.h"

/* A ring takes two rounds, or three if it is odd. */
#define LAP_ROUNDS 3

static int compare_groups(const struct member *a, const struct member *b)
{
    if (a->rails != b->rails)
        return a->rails < b->rails ? -1 : 1;
    return (a->line_mb_per_s > b->line_mb_per_s) - (a->line_mb_per_s < b->line_mb_per_s);
}

static int compare_members(const void *first, const void *second)
{
    const struct member *a = first;
    const struct member *b = second;
    int order = compare_groups(a, b);
    return order ? order : a->leaf != b->leaf ? a->leaf - b->leaf : strverscmp(a->name, b->name);
}

static bool has_failed(const struct findings *findings, const char *host)
{
    for (const struct finding *at = findings->items; at < findings->items + findings->count; at++)
        if (at->severity == SEVERITY_FAIL && at->kind == KIND_HOST && at->rail &&
            strcmp(at->rail, ALL_RAILS) != 0 && strcmp(at->subject, host) == 0)
            return true;
    return false;
}

/* Its rails are those on which it has sent and received. */
static struct member member_for(const struct acceptance *acceptance, int host)
{
    struct member member = {host, acceptance->readings.hosts.names.items[host]};
    for (int rail = RAILS_MAX - 1; rail >= 0; rail--) {
        const struct survey *survey = &acceptance->rails[rail].survey;
        if (host >= survey->tree.host_count || survey->hosts[host].mb_per_s[SENDER] == 0 ||
            survey->hosts[host].mb_per_s[RECEIVER] == 0)
            continue;
        member.rails |= 1U << rail;
        member.leaf = survey->tree.node_of[LEVEL_LEAF][host];
        member.line_mb_per_s += survey->hosts[host].line_mb_per_s;
        for (enum end end = SENDER; end <= RECEIVER; end++)
            member.ends[end].apart_mb_per_s += survey->hosts[host].mb_per_s[end];
    }
    return member;
}

void gather_members(struct together *all, const bool *absent)
{
    const struct acceptance *acceptance = all->acceptance;
    int hosts = (int)acceptance->readings.hosts.names.count;
    all->members = allocate(hosts, sizeof *all->members);
    struct member **member_of = all->member_of = allocate(hosts, sizeof(struct member *));
    for (int host = 0; host < hosts; host++) {
        struct member member = member_for(acceptance, host);
        member.present = !absent || !absent[host];
        if (__builtin_popcount(member.rails) > 1 &&
            !has_failed(&acceptance->verdict.findings, member.name))
            all->members[all->count++] = member;
    }
    qsort(all->members, all->count, sizeof *all->members, compare_members);
    for (struct member *member = all->members; member < all->members + all->count; member++)
        member_of[member->host] = member;

    const struct readings *readings = &acceptance->readings;
    for (size_t i = 0; i < readings->flow_count; i++) {
        const struct reading *row = &readings->flows[i].row;
        all->bytes = readings->flows[i].bytes;
        struct member *ends[] = {member_of[row->src], member_of[row->dst]};
        for (enum end end = SENDER; ends[SENDER] && ends[RECEIVER] && end <= RECEIVER; end++) {
            struct side *side = &ends[end]->ends[end];
            side->mb_per_s = fmax(side->mb_per_s, (double)all->bytes / row->time_us);
            ends[end]->rounds += end == SENDER;
        }
    }
}

struct group group_at(const struct together *all, struct member *first)
{
    struct group group = {first, 1};
    while (first + group.count < all->members + all->count &&
           compare_groups(first, first + group.count) == 0)
        group.count++;
    return group;
}

static struct load_order *plan_round(struct retest_plan *plan)
{
    struct load_order *round = APPEND(plan->loads, plan->load_count);
    round->phase = PHASE_LOAD;
    return round;
}

bool plan_lap(struct together *all, struct group group, int laps)
{
    int *hosts = allocate(2 * (size_t)group.count, sizeof *hosts);
    int *busy = hosts + group.count; /* a bit for each round */
    int count = 0;
    int done = laps;
    for (const struct member *at = group.members; at < group.members + group.count; at++)
        if (at->present) {
            hosts[count++] = at->host;
            done = MIN(done, at->rounds / 2);
        }
    bool due = count > 1 && done < laps;
    struct retest_plan *plan = &all->judgement->plan;
    size_t first = plan->load_count;
    for (int round = 0; due && round < LAP_ROUNDS; round++)
        plan_round(plan);
    for (int place = 0; due && place < count; place++) {
        int other = (place + 1 + done % (count - 1)) % count;
        int round = __builtin_ctz(~(busy[place] | busy[other]));
        busy[place] |= 1 << round;
        busy[other] |= 1 << round;
        struct load_order *load = &plan->loads[first + round];
        *APPEND(load->flows, load->count) = (struct retest){hosts[place], hosts[other]};
    }
    plan->repeats_load |= due && done > 0;
    free(hosts);
    return due;
}

void plan_meeting(struct together *all, const struct member *first, const struct member *second)
{
    all->judgement->plan.repeats_load = true;
    if (!first->present || !second->present)
        return;
    struct load_order *load = plan_round(&all->judgement->plan);
    *APPEND(load->flows, load->count) = (struct retest){first->host, second->host};
}

int count_meetings(const struct together *all, const struct member *first,
                   const struct member *second)
{
    const struct flow_reading *flows = all->acceptance->readings.flows;
    size_t count = all->acceptance->readings.flow_count;
    int met = 0;
    for (size_t i = 0; i < count; i++) {
        const struct reading *row = &flows[i].row;
        /* Then the round has two rows, and any other has at least four. */
        bool alone = (i < 2 || flows[i - 2].row.round != row->round) &&
                     (i + 2 >= count || flows[i + 2].row.round != row->round);
        met += alone && row->src == first->host && row->dst == second->host;
    }
    return met;
}
