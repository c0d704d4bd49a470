/* What a verdict says of the run as a whole. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "verdict/acceptance.h"

static void report_interruption(struct verdict *verdict, const struct run *run)
{
    bool blamed = run->unreachable.count + run->ports_down.count > 0;
    sentence_add(&verdict->gaps, "the run did not finish%s%s; %scontinue it with --resume",
                 run->cause ? ": " : "", run->cause ? run->cause : "",
                 blamed ? "mend what failed or leave it out of the launch, and " : "");
    if (run->stalled.count == 0)
        return;
    findings_add(&verdict->findings,
                 (struct finding){SEVERITY_WARN, run->stalled.count == 2 ? KIND_LINK : KIND_GROUP,
                                  names_join(&run->stalled, " "), .metric = METRIC_COVERAGE,
                                  .detail = text_copy("the run was waiting for these when it "
                                                      "ended, which proves no fault in any")});
}

/* A failure of the host that `entry` begins with, and of the adapter after it if there is one. */
static struct finding fail_host(const struct run *run, const char *entry, enum metric metric,
                                const char *detail)
{
    char *host = entry_host(entry);
    const char *adapter = strchr(entry, ' ');
    return (struct finding){run_judges(run, host) ? SEVERITY_FAIL : SEVERITY_WARN,
                            KIND_HOST,
                            host,
                            adapter ? text_copy(adapter + 1) : NULL,
                            .metric = metric,
                            .detail = text_copy(detail)};
}

/* A port that is down is the cause of the silence that it explains, and else a finding. */
static void report_roll_call(struct verdict *verdict, const struct run *run)
{
    bool *explains = allocate(run->ports_down.count, sizeof *explains);
    for (size_t i = 0; i < run->unreachable.count; i++) {
        const char *silent = run->unreachable.items[i];
        size_t length = strlen(silent);
        struct names causes = {0};
        for (size_t down = 0; down < run->ports_down.count; down++) {
            const char *entry = run->ports_down.items[down];
            const char *port = strchr(entry, ' ');
            if (!port || strncmp(entry, silent, length) != 0 ||
                (entry[length] && entry[length] != ' '))
                continue;
            sentence_add(&causes, "%s: port down", port + 1);
            explains[down] = true;
        }
        struct finding finding =
            fail_host(run, silent, METRIC_REACH, "no other host could reach it at the start");
        finding.cause = causes.count > 0 ? names_join(&causes, ", ") : NULL;
        findings_add(&verdict->findings, finding);
        names_free(&causes);
    }
    for (size_t down = 0; down < run->ports_down.count; down++)
        if (!explains[down])
            findings_add(&verdict->findings,
                         fail_host(run, run->ports_down.items[down], METRIC_PORT,
                                   "its port was down at the start, and the others' were up"));
    free(explains);
}

static void remark_on_scope(struct verdict *verdict, const struct survey *survey,
                            const struct run *run)
{
    size_t left = survey->pair_count - survey->covered_count;
    if (run->scope == SCOPE_SCREEN)
        sentence_add(&verdict->remarks,
                     "A screen finds bad hosts%s. It did not cover %zu of the %zu pairs%s.",
                     survey->cable_count > 0 ? " and cables" : "", left, survey->pair_count,
                     verdict->rows[PHASE_LOAD] > 0 ? "" : ", nor the uplinks under full load");
    if (run->scope == SCOPE_HOST)
        sentence_add(&verdict->remarks,
                     "Only %s was judged, against a few others. Its other pairs and the uplinks "
                     "were not covered.",
                     run->focus);
    if (run->shared_cores)
        sentence_add(&verdict->remarks, "Ranks shared cores, so latency is the scheduler's, and "
                                        "only a limit on it was judged.");
    if (survey->maps[0].bins == 0 || survey->maps[1].bins == 0)
        for (int map = 0; map < 2; map++)
            if (survey->maps[!map].bins > 0)
                sentence_add(&verdict->remarks, "No %s was measured.",
                             map == 0 ? "latency" : "bandwidth");
}

void verdict_conclude(struct verdict *verdict, const struct survey *survey, const struct run *run)
{
    if (verdict_rows(verdict) > 0)
        remark_on_scope(verdict, survey, run);
    report_roll_call(verdict, run);
    uint64_t rows = verdict_rows(verdict);
    if (run->scope != SCOPE_TABLE && !run->finished)
        report_interruption(verdict, run);
    else if (rows < run->rows)
        sentence_add(&verdict->gaps, "links.csv has lost %zu of its rows",
                     (size_t)(run->rows - rows));
    if (rows == 0)
        sentence_add(&verdict->gaps, "nothing was measured");
    else if ((verdict->criteria & ~(1U << CRITERION_EARLIER_PASSES)) == 0)
        sentence_add(&verdict->gaps,
                     "there is nothing to judge by, since peers take three hosts%s; give "
                     "--line-rate, --limits or --baseline",
                     run->shared_cores ? " and a bandwidth" : "");
    if ((verdict->criteria & ~(1U << CRITERION_EARLIER_PASSES | 1U << CRITERION_BLOCKING)) ==
        1U << CRITERION_PEERS)
        sentence_add(&verdict->remarks,
                     "With only peers to judge hosts by, a uniformly slow fabric would pass; give "
                     "--line-rate, --limits or --baseline.");
    if (verdict->criteria == 1U << CRITERION_LIMITS)
        sentence_add(&verdict->remarks,
                     "Only the limits were applied, so any figure without one was not judged.");
    verdict_close(verdict);
}
