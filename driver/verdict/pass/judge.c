#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "fabric/cabling.h"
#include "verdict/pass/pass.h"

/* What ibnetdiscover shows by itself. It fails only what these hosts are attached to. */
void judge_cabling(struct pass *pass)
{
    const struct topology *topology = pass->topology;
    int *host_of = allocate(topology->attachment_count, sizeof *host_of);
    int *group_of = allocate(topology->attachment_count, sizeof *group_of);
    for (size_t i = 0; i < topology->attachment_count; i++) {
        host_of[i] = roster_find(pass->roster, topology->attachments[i].host);
        group_of[i] = host_of[i] < 0 ? -1 : pass->rate_of[host_of[i]];
    }
    struct oddity *oddities = NULL;
    size_t count = cabling_oddities(topology, group_of, &oddities);
    for (const struct oddity *odd = oddities; odd < oddities + count; odd++) {
        struct finding finding = {odd->certain ? SEVERITY_FAIL : SEVERITY_WARN,
                                  .metric = METRIC_CABLING,
                                  .measured = odd->mb_per_s,
                                  .expected = odd->usual_mb_per_s,
                                  .criterion = CRITERION_PEERS,
                                  .detail = text_copy(odd->evidence)};
        if (odd->kind == ODD_CABLE) {
            report_cables(pass, finding, &odd->index, 1);
        } else if (odd->kind == ODD_UPLINKS) {
            report_switch(pass, finding, odd->index);
        } else {
            finding.element = text_copy(topology->attachments[odd->index].adapter);
            report_hosts(pass, finding, KIND_HOST, &host_of[odd->index], 1);
        }
    }
    oddities_free(oddities, count);
    free(group_of);
    free(host_of);
}

static void begin_estimates(struct pass *pass)
{
    const struct readings *readings = pass->readings;
    pass->due_us = allocate(pass->hosts, sizeof *pass->due_us);
    struct problem impossible; /* the readings have kept within the same limits */
    for (int size = 0; size < readings->size_count; size++)
        readings_size(&pass->estimates->index, readings->sizes[size], &(int){0}, &impossible);
    for (int host = 0; host < pass->hosts; host++) {
        baseline_add(pass->estimates, readings->hosts.names.items[host], &impossible)->leaf =
            pass->tree->node_of[LEVEL_LEAF][host] - pass->hosts;
        pass->plan->sound[host] = is_present(pass, host);
    }
}

/* Last of all, since the steps before take the estimates for what was measured. */
static void mend_estimates(struct pass *pass)
{
    for (int host = 0; host < pass->hosts; host++)
        for (int size = 0; size < pass->readings->size_count; size++)
            for (enum end end = SENDER; end <= RECEIVER; end++)
                if (pass->due_us[host][size][end] > 0)
                    pass->estimates->hosts[host].time_us[size][end] = pass->due_us[host][size][end];
}

static void note_figures(const struct pairs *pairs)
{
    const struct pass *pass = pairs->pass;
    for (int host = 0; host < pass->hosts; host++) {
        struct host_figures *figures = &pass->survey->hosts[host];
        figures->suspected = !pass->plan->sound[host];
        if (pairs->latency)
            figures->latency_us = pairs->ends[host][SENDER].time_us;
        for (enum end end = SENDER; !pairs->latency && end <= RECEIVER; end++)
            if (pairs->ends[host][end].time_us > 0)
                figures->mb_per_s[end] = (double)pairs->bytes / pairs->ends[host][end].time_us;
        if (pass->rate_of[host] < (int)pass->criteria->line_rate_count)
            figures->line_mb_per_s = pass->criteria->line_rates[pass->rate_of[host]].mb_per_s;
    }
}

static void judge_size(struct pass *pass, int size, struct coverage *coverage)
{
    struct pairs pairs;
    pairs_create(&pairs, pass, size);
    judge_hosts(&pairs);
    judge_paths(&pairs);
    note_due_times(&pairs);
    note_coverage(&pairs, coverage);
    bool largest = size == readings_largest_size(pass->readings);
    if (largest)
        judge_hidden_switches(&pairs);
    if (largest || size == readings_latency_size(pass->readings)) {
        note_figures(&pairs);
        draw_map(&pairs, &pass->survey->maps[largest]);
    }
    pairs_free(&pairs);
}

/* A screen loads the cuts only for --blocking, which takes knowing them. */
static void judge_capacity(struct pass *pass)
{
    const struct run *run = pass->run;
    bool designed = pass->criteria->blocking_count > 0;
    bool known = pass->all_pairs ||
                 (run->scope == SCOPE_SCREEN && designed && pass->survey->source == TREE_LISTED);
    if (!pass->survey->fits)
        report_hosts(pass,
                     (struct finding){SEVERITY_WARN, .metric = METRIC_TOPOLOGY,
                                      .detail = text_copy(
                                          pass->topology->routed
                                              ? "the fabric is no tree, so its hosts and cables "
                                                "were judged, but not its capacity under load"
                                              : "the readings do not fit a tree of switches, so "
                                                "the hosts were judged, but not the cables between "
                                                "switches nor their capacity")},
                     KIND_FABRIC, NULL, 0);
    bool loadable = !run->per_rank && readings_largest_size(pass->readings) >= 0;
    for (int host = 0; loadable && host < pass->hosts; host++)
        for (enum end end = SENDER; end <= RECEIVER; end++)
            pass->survey->cuts[host].mb_per_s[end] = host_mb_per_s(pass, host, end);
    if (loadable && pass->topology->routed && run->scope != SCOPE_HOST)
        judge_wide_cables(pass);
    if (loadable && known && pass->survey->fits) {
        measure_cuts(pass);
        /* Probes would make a soak test's later passes too long to catch what comes and goes. */
        if (pass->all_pairs && (!pass->cables_filled || pass->verdict->rows[PHASE_PROBE] > 0))
            judge_collisions(pass);
        judge_cuts(pass);
    } else if (designed && run->scope != SCOPE_HOST) {
        sentence_add(&pass->verdict->gaps,
                     "--blocking could not be applied: it takes a tree of hosts, a bandwidth, and "
                     "with --screen a --topology");
    }
}

/* Takes the pairs that are not owed out of what is lacking, and counts them. */
static size_t excuse(const struct pass *pass, struct coverage *coverage)
{
    const bool *excused = pass->input->excused;
    size_t count = 0;
    for (int host = 0; (excused || pass->machine_of) && host < pass->hosts; host++) {
        coverage->untried[host] &= !(excused && excused[host]);
        for (int other = 0; other < pass->hosts; other++)
            if (share_machine(pass, host, other) ||
                (excused && (excused[host] || excused[other]))) {
                coverage->lacking[(size_t)host * pass->hosts + other] = false;
                count += other < host;
            }
    }
    return count;
}

static void count_rows(const struct readings *readings, size_t rows[PHASE_COUNT])
{
    for (size_t i = 0; i < readings->count; i++)
        rows[readings->rows[i].phase]++;
    for (size_t i = 0; i < readings->flow_count; i++)
        rows[readings->flows[i].row.phase]++;
}

/* In a soak test, everything is dated by its pass. */
static void note_times(struct pass *pass)
{
    const struct readings *readings = pass->readings;
    struct verdict *verdict = pass->verdict;
    verdict->passes = 1;
    if (readings->count == 0)
        return;
    verdict->elapsed_s = readings_last(readings)->elapsed_s;
    bool soak = pass->run->duration_s > 0 || readings->pass > 1;
    for (size_t i = 0; soak && i < verdict->findings.count; i++) {
        verdict->findings.items[i].first_s = readings->rows[0].elapsed_s;
        verdict->findings.items[i].last_s = verdict->elapsed_s;
    }
}

/* A links.csv away from its folder may be that of an unfinished run. Format 1 ended on uplinks. */
static bool is_own_table(const struct readings *readings)
{
    for (size_t i = 0; i < readings->count; i++)
        if (readings->rows[i].phase == PHASE_UPLINK)
            return false;
    return readings->scheduled;
}

bool judge_pass(struct judgement *judgement, const struct verdict_input *input,
                struct problem *problem)
{
    const struct readings *readings = input->readings;
    enum scope scope = input->run->scope;
    size_t hosts = readings->hosts.names.count;
    bool format_1 = run_has_format_1(input->run, readings->pass);
    *judgement = (struct judgement){.plan.sound = allocate(hosts, sizeof(bool))};
    struct pass pass = {
        .input = input,
        .readings = readings,
        .roster = &readings->hosts,
        .names = readings->hosts.names.items,
        .run = input->run,
        .criteria = input->criteria,
        .topology = &input->criteria->topology,
        .baseline = input->baseline,
        .finished = input->finished,
        .verdict = &judgement->verdict,
        .survey = &judgement->survey,
        .estimates = &judgement->estimates,
        .plan = &judgement->plan,
        .tree = &judgement->survey.tree,
        .hosts = (int)hosts,
        .all_pairs = scope == SCOPE_ALL || scope == SCOPE_TABLE,
        .cables_filled = input->criteria->topology.routed || readings->pass > 1,
        .as_found = scope == SCOPE_TABLE || format_1,
        .owes_retests = scope == SCOPE_TABLE ? is_own_table(readings) : !format_1,
    };
    bool ok = criteria_assign_rates(input->criteria, &readings->hosts, &pass.rate_of, problem);
    if (ok && hosts > 0) {
        count_rows(readings, pass.verdict->rows);
        pass.machine_of = find_machines(&pass);
        locate_hosts(&pass);
        pass.blamed = allocate(pass.tree->node_count, sizeof *pass.blamed);
        pass.blamed_switches = allocate(input->criteria->topology.switch_count, sizeof(bool));
        pass.blamed_cables = allocate(input->criteria->topology.cable_count, sizeof(bool));
        pass.survey->cuts = allocate(pass.tree->node_count, sizeof *pass.survey->cuts);
        pass.survey->hosts = allocate(hosts, sizeof *pass.survey->hosts);
        begin_estimates(&pass);
        if (input->criteria->topology.cabled)
            judge_cabling(&pass);
        struct coverage coverage = {allocate(hosts * hosts, sizeof(bool)),
                                    allocate(hosts, sizeof(bool))};
        /* Latency first, since a longer way's bandwidth is allowed for it. */
        for (int latency = 1; latency >= 0; latency--)
            for (int size = 0; size < readings->size_count; size++)
                if ((readings->sizes[size] <= LATENCY_BYTES) == latency)
                    judge_size(&pass, size, &coverage);
        judge_capacity(&pass);
        size_t excused = excuse(&pass, &coverage);
        report_coverage(&pass, &coverage);
        pass.survey->pair_count -= excused;
        pass.survey->covered_count -= excused;
        note_times(&pass);
        mend_estimates(&pass);
        blame_machines(&pass);
        findings_settle(&pass.verdict->findings);
        free(coverage.lacking);
        free(coverage.untried);
    }
    free(pass.due_us);
    free(pass.blamed);
    free(pass.blamed_switches);
    free(pass.blamed_cables);
    free(pass.rate_of);
    free(pass.machine_of);
    return ok;
}

void survey_free(struct survey *survey)
{
    tree_free(&survey->tree);
    free(survey->attachment_of);
    free(survey->cuts);
    free(survey->hosts);
    for (size_t i = 0; i < COUNT_OF(survey->maps); i++) {
        free(survey->maps[i].worst_us);
        names_free(&survey->maps[i].labels);
    }
    *survey = (struct survey){0};
}

void judgement_free(struct judgement *judgement)
{
    verdict_free(&judgement->verdict);
    survey_free(&judgement->survey);
    baseline_free(&judgement->estimates);
    free(judgement->plan.retests);
    free(judgement->plan.cuts);
    free(judgement->plan.hops);
    for (size_t i = 0; i < judgement->plan.load_count; i++)
        free(judgement->plan.loads[i].flows);
    free(judgement->plan.loads);
    free(judgement->plan.sound);
    *judgement = (struct judgement){0};
}
