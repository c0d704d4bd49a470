/* What to measure next: the planned rounds, then whatever is not yet known. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "accept/session.h"
#include "base/memory.h"
#include "measure/progress.h"

#define STALLED_TRIED_MOST 16
/* What a pass may spend on retests and loads. Anything still unknown then leaves it incomplete. */
#define WAVES_MOST 200
#define RETEST_ROUNDS_A_HOST 32
#define RETEST_ROUNDS_MORE 256

struct leader {
    struct session *session;
    struct lineup lineup;
    struct progress progress;
    double launched_s;
    size_t retest_rounds; /* of this pass */
    struct problem *problem;
};

struct places {
    char *const *names;
    const int *leaf_of;
};

static int compare_hosts(const void *first, const void *second, void *context)
{
    const struct places *places = context;
    int a = *(const int *)first;
    int b = *(const int *)second;
    int order = places->leaf_of[a] - places->leaf_of[b];
    return order ? order : strverscmp(places->names[a], places->names[b]);
}

/* By the leaves that are known before measuring, and then by name, since hosts are numbered along
 * the racks whatever the launcher does. */
static bool line_up(struct leader *leader)
{
    const struct session *session = leader->session;
    struct acceptance unmeasured = session->acceptance;
    unmeasured.readings.count = unmeasured.readings.flow_count = 0;
    struct judgement judgement;
    bool ok = acceptance_judge(&unmeasured, false, NULL, &judgement, leader->problem);
    const struct tree *tree = &judgement.survey.tree;
    struct lineup *lineup = &leader->lineup;
    free(lineup->hosts);
    free(lineup->leaves);
    *lineup = (struct lineup){0};
    int *first_places = allocate(tree->host_count, sizeof *first_places);
    for (int host = 0; host < tree->host_count; host++) {
        first_places[host] = (int)(tree_node(tree, LEVEL_LEAF, host)->hosts - tree->order);
        if (!session->absent[host])
            *APPEND(lineup->hosts, lineup->count) = host;
    }
    struct places places = {unmeasured.readings.hosts.names.items, first_places};
    lineup->leaves = allocate(lineup->count, sizeof(int));
    if (lineup->count > 0)
        qsort_r(lineup->hosts, lineup->count, sizeof(int), compare_hosts, &places);
    for (int place = 0; place < lineup->count; place++)
        lineup->leaves[place] = first_places[lineup->hosts[place]];
    free(first_places);
    judgement_free(&judgement);
    return ok;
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
        ok = journal_measure(leader->session, &schedule->rounds[i], leader->problem);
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
           names_find(&session->stalled, session->acceptance.readings.hosts.names.items[host]) >= 0;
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

/* By host: an earlier launch ended before its counters were read, so it has to meet a partner again
 * to show where its bytes go. The caller frees them. */
static bool *find_uncounted(const struct acceptance *acceptance)
{
    const struct names *hosts = &acceptance->readings.hosts.names;
    bool *uncounted = allocate(hosts->count, sizeof *uncounted);
    for (size_t host = 0; host < hosts->count; host++) {
        struct host_ports ports = inventory_find(&acceptance->inventory, hosts->items[host]);
        for (const struct port *port = ports.items; port < ports.items + ports.count; port++)
            uncounted[host] |= port->rail == acceptance->readings.rail && port->rail_bytes == 0 &&
                               adapter_counts_bytes(&port->adapter);
    }
    return uncounted;
}

/* Drops the pairs that an earlier launch has measured, and moves those that stalled to `last`. */
static void drop_measured(const struct session *session, struct schedule *schedule,
                          struct schedule *last)
{
    const struct readings *readings = &session->acceptance.readings;
    size_t hosts = readings->hosts.names.count;
    uint8_t *phases = allocate(hosts * hosts, 1);
    bool *uncounted = find_uncounted(&session->acceptance);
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
            if (phases[pair.initiator * hosts + pair.responder] & 1U << round->phase &&
                !uncounted[pair.initiator] && !uncounted[pair.responder])
                continue;
            uncounted[pair.initiator] = uncounted[pair.responder] = false;
            if (was_stalled(session, pair.initiator) && was_stalled(session, pair.responder))
                schedule_one(last, round->phase, pair.initiator, pair.responder);
            else
                round->pairs[kept++] = pair;
        }
        round->count = kept;
    }
    free(uncounted);
    free(phases);
}

static struct schedule plan(const struct leader *leader)
{
    const struct acceptance *acceptance = &leader->session->acceptance;
    const char *name = acceptance->run.focus;
    int focus = name ? roster_find(&acceptance->readings.hosts, name) : -1;
    struct schedule schedule = {0};
    if (leader->lineup.count < 2)
        return schedule;
    if (acceptance->run.scope == SCOPE_SCREEN)
        schedule_screen(&schedule, &leader->lineup, acceptance->readings.pass);
    else if (focus < 0)
        schedule_all_pairs(&schedule, &leader->lineup);
    else if (!leader->session->absent[focus])
        schedule_host(&schedule, &leader->lineup, focus);
    return schedule;
}

/* Whether the plan measures something slow again, which must not meet the same dip. */
static bool repeats_itself(const struct judgement *judgement, bool loads)
{
    const struct retest_plan *plan = &judgement->plan;
    bool repeats = loads && plan->repeats_load;
    for (size_t i = 0; !loads && i < plan->retest_count; i++)
        repeats |= plan->retests[i].tries > 0;
    return repeats;
}

/* Measures what the verdict does not know, wave by wave. Loads come last, since a cut is held to
 * what its hosts can offer. */
static bool follow_plans(struct leader *leader)
{
    struct session *session = leader->session;
    const struct acceptance *acceptance = &session->acceptance;
    const struct topology *topology = &acceptance->criteria.topology;
    double span_s = retest_span_s(&acceptance->run);
    size_t most = RETEST_ROUNDS_MORE + RETEST_ROUNDS_A_HOST * (size_t)leader->lineup.count;
    double started_s = journal_elapsed_s(session); /* the last wave */
    for (int wave = 0;; wave++) {
        journal_think(session, "judging the rounds so far");
        struct judgement judgement;
        struct schedule schedule = {0};
        bool ok = acceptance_judge(acceptance, false, session->absent, &judgement, leader->problem);
        if (verdict_status(&judgement.verdict) == STATUS_FAILED)
            journal_note_failure(session);
        if (ok && wave < WAVES_MOST && leader->retest_rounds < most)
            schedule_retests(&schedule, &judgement, topology, wave);
        leader->retest_rounds += schedule.count;
        bool loads = schedule.count == 0;
        if (ok && loads && wave < WAVES_MOST + 2 * LOAD_ATTEMPTS)
            schedule_loads(&schedule, &judgement, topology, session->absent);
        double due_s = started_s + span_s / ((loads ? LOAD_ATTEMPTS : RETESTS) - 1);
        if (schedule.count > 0 && repeats_itself(&judgement, loads) &&
            due_s > journal_elapsed_s(session))
            journal_pause(session, due_s - journal_elapsed_s(session));
        started_s = journal_elapsed_s(session);
        judgement_free(&judgement);
        if (schedule.count == 0)
            return ok;
        const char *loaded = acceptance->readings.rail == RAIL_ALL ? "all adapters" : "uplinks";
        if (!follow(leader, &schedule, loads ? loaded : "retests"))
            return false;
    }
}

/* A pair that stalled may do so again, so it waits until all else is done. The counters tell what
 * the hosts are to be held to, so they are read before any retest. */
static bool run_pairs(struct leader *leader, bool first)
{
    journal_think(leader->session, "planning the rounds");
    bool lined_up = !first && !leader->session->acceptance.readings.railed;
    if (!lined_up && !(line_up(leader) && (!first || try_stalled_hosts(leader))))
        return false;
    struct schedule schedule = plan(leader);
    struct schedule last = {0};
    drop_measured(leader->session, &schedule, &last);
    bool ok = follow(leader, &schedule, "pairs") &&
              (!first || journal_take_stock(leader->session, leader->problem)) &&
              follow_plans(leader) &&
              (last.count == 0 || (follow(leader, &last, "pairs") && follow_plans(leader)));
    schedule_free(&last);
    return ok;
}

static bool run_pass(struct leader *leader, bool first)
{
    struct session *session = leader->session;
    leader->retest_rounds = 0;
    bool together = session->acceptance.readings.rail == RAIL_ALL;
    return (together ? follow_plans(leader) : run_pairs(leader, first)) &&
           journal_take_stock(session, leader->problem);
}

/* Each by itself, then all together, and in a soak test round again. NO_RAIL at the end. */
static int next_rail(const struct session *session)
{
    const struct acceptance *acceptance = &session->acceptance;
    int rail = acceptance->readings.rail;
    if (acceptance->readings.railed && rail != RAIL_ALL)
        return rail + 1 < (int)acceptance->run.rails.count ? rail + 1 : RAIL_ALL;
    return journal_elapsed_s(session) < acceptance->run.duration_s ? 0 : NO_RAIL;
}

bool session_lead(struct session *session, struct problem *problem)
{
    struct leader leader = {
        .session = session,
        .progress = {.shown = !session->request->quiet},
        .launched_s = journal_elapsed_s(session),
        .problem = problem,
    };
    bool ok = run_pass(&leader, true);
    for (int rail; ok && (rail = next_rail(session)) != NO_RAIL;)
        ok = journal_next_pass(session, rail, problem) && run_pass(&leader, false);
    free(leader.lineup.hosts);
    free(leader.lineup.leaves);
    journal_think(session, "writing the verdict");
    return ok;
}
