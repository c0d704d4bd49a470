/* What to measure next: the planned rounds, then whatever the verdict so far has doubts about. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "accept/accept.h"
#include "base/memory.h"
#include "measure/progress.h"

#define STALLED_TRIED_MOST 16

struct leader {
    struct session *session;
    struct crew *crew;
    struct lineup lineup;
    struct progress progress;
    double launched_s;
    struct effort effort;
    struct problem *problem;
};

static int compare_hosts(const void *first, const void *second, void *context)
{
    const struct session *session = context;
    int a = *(const int *)first;
    int b = *(const int *)second;
    char *const *names = session->acceptance.readings.hosts.items;
    int order = session->leaves.leaf_of[a] - session->leaves.leaf_of[b];
    return order ? order : strverscmp(names[a], names[b]);
}

/* By name within a leaf, since hosts are numbered along the racks whatever the launcher does. */
static struct lineup line_up(struct session *session, int count)
{
    struct lineup lineup = {allocate(count, sizeof(int)), allocate(count, sizeof(int)), count};
    memcpy(lineup.hosts, session->host_of, count * sizeof(int));
    qsort_r(lineup.hosts, count, sizeof(int), compare_hosts, session);
    for (int place = 0; place < count; place++)
        lineup.leaves[place] = session->leaves.leaf_of[lineup.hosts[place]];
    return lineup;
}

static void show_progress(struct leader *leader, const char *doing, double round_s, size_t left)
{
    double elapsed_s = journal_elapsed_s(leader->session);
    double soak_s = leader->session->acceptance.run.duration_s - elapsed_s;
    progress_show(&leader->progress, soak_s > 0 ? "soak test" : doing,
                  elapsed_s - leader->launched_s, MAX(soak_s, round_s * (double)left));
}

/* Measures a schedule, and frees it. */
static bool follow(struct leader *leader, struct schedule *schedule, const char *doing)
{
    double start_s = journal_elapsed_s(leader->session);
    bool ok = true;
    for (size_t i = 0; ok && i < schedule->count; i++) {
        if (schedule->rounds[i].count == 0)
            continue;
        ok = journal_measure(leader->session, leader->crew, &schedule->rounds[i], leader->problem);
        if (i + 1 < schedule->count)
            show_progress(leader, doing,
                          (journal_elapsed_s(leader->session) - start_s) / (double)(i + 1),
                          schedule->count - i - 1);
    }
    schedule_free(schedule);
    return ok;
}

static bool was_stalled(const struct session *session, int host)
{
    return session->stalled.count <= STALLED_TRIED_MOST &&
           names_find(&session->stalled, session->acceptance.readings.hosts.items[host]) >= 0;
}

/* If one of them stalls again, it is that host and not the link between them. */
static bool try_stalled_hosts(struct leader *leader)
{
    const struct lineup *lineup = &leader->lineup;
    struct schedule schedule = {0};
    for (int place = 0; place < lineup->count; place++)
        for (int step = 1;
             was_stalled(leader->session, lineup->hosts[place]) && step < lineup->count; step++) {
            int partner = lineup->hosts[(place + step) % lineup->count];
            if (!was_stalled(leader->session, partner)) {
                schedule_one(&schedule, PHASE_RETEST, lineup->hosts[place], partner);
                break;
            }
        }
    return follow(leader, &schedule, "stalled hosts");
}

/* Drops the pairs that an earlier launch has measured, and moves those that stalled to `last`. */
static void drop_measured(const struct session *session, struct schedule *schedule,
                          struct schedule *last)
{
    const struct readings *readings = &session->acceptance.readings;
    size_t hosts = readings->hosts.count;
    uint8_t *phases = allocate(hosts * hosts, 1);
    /* A pair's rows are written together, and this is the last of them. */
    for (const struct reading *row = readings->rows; row < readings->rows + readings->count; row++)
        if (row->size == readings->size_count - 1 && row->turn == 1) {
            phases[row->src * hosts + row->dst] |= 1U << row->phase;
            phases[row->dst * hosts + row->src] |= 1U << row->phase;
        }
    for (struct round *round = schedule->rounds; round < schedule->rounds + schedule->count;
         round++) {
        size_t kept = 0;
        for (size_t i = 0; i < round->count; i++) {
            struct pair pair = round->pairs[i];
            if (phases[pair.initiator * hosts + pair.responder] & 1U << round->phase)
                continue;
            if (was_stalled(session, pair.initiator) && was_stalled(session, pair.responder))
                schedule_one(last, round->phase, pair.initiator, pair.responder);
            else
                round->pairs[kept++] = pair;
        }
        round->count = kept;
    }
    free(phases);
}

static struct schedule plan(const struct leader *leader)
{
    const struct acceptance *acceptance = &leader->session->acceptance;
    struct schedule schedule = {0};
    if (acceptance->run.scope == SCOPE_SCREEN)
        schedule_screen(&schedule, &leader->lineup, acceptance->readings.pass);
    else if (acceptance->run.scope == SCOPE_HOST)
        schedule_host(&schedule, &leader->lineup,
                      readings_find_host(&acceptance->readings, acceptance->run.focus));
    else
        schedule_all_pairs(&schedule, &leader->lineup);
    return schedule;
}

static bool settle_doubts(struct leader *leader)
{
    struct session *session = leader->session;
    const struct acceptance *acceptance = &session->acceptance;
    struct verdict_input input = {&acceptance->readings, &acceptance->run, &acceptance->criteria,
                                  .absent = session->absent};
    for (;;) {
        crew_think(leader->crew, "judging the rounds so far");
        struct verdict verdict = {0};
        if (!verdict_judge(&verdict, &input, leader->problem))
            return false;
        struct schedule schedule = {0};
        schedule_follow_up(&schedule, &verdict, session->absent, &leader->effort);
        verdict_free(&verdict);
        if (schedule.count == 0)
            return true;
        if (!follow(leader, &schedule,
                    schedule.rounds[0].phase == PHASE_UPLINK ? "uplinks" : "retests"))
            return false;
    }
}

/* A pair that stalled may do so again, so it waits until all else is done. */
static bool run_pass(struct leader *leader)
{
    crew_think(leader->crew, "planning the rounds");
    leader->effort = (struct effort){0};
    struct schedule schedule = plan(leader);
    struct schedule last = {0};
    drop_measured(leader->session, &schedule, &last);
    bool ok = follow(leader, &schedule, "pairs") && settle_doubts(leader) &&
              (last.count == 0 || (follow(leader, &last, "pairs") && settle_doubts(leader)));
    schedule_free(&last);
    return ok;
}

bool session_lead(struct session *session, struct crew *crew, struct problem *problem)
{
    struct leader leader = {
        .session = session,
        .crew = crew,
        .lineup = line_up(session, crew->control.ranks),
        .progress = {.shown = !session->request->quiet},
        .launched_s = journal_elapsed_s(session),
        .problem = problem,
    };
    bool ok = try_stalled_hosts(&leader) && run_pass(&leader);
    while (ok && journal_elapsed_s(session) < session->acceptance.run.duration_s) {
        ok = journal_next_pass(session, problem);
        if (verdict_status(&session->acceptance.verdict) == STATUS_FAILED)
            crew_note_failure(crew);
        ok = ok && run_pass(&leader);
    }
    free(leader.lineup.hosts);
    free(leader.lineup.leaves);
    crew_think(crew, "writing the verdict");
    return ok;
}
