/* What a verdict says of the run as a whole. */
#include "base/memory.h"
#include "verdict/acceptance.h"

static void report_interruption(struct verdict *verdict, const struct run *run)
{
    sentence_add(&verdict->gaps, "the run did not finish%s%s; continue it with --resume",
                 run->cause ? ": " : "", run->cause ? run->cause : "");
    if (run->stalled.count == 0)
        return;
    findings_add(&verdict->findings,
                 (struct finding){SEVERITY_WARN, run->stalled.count == 2 ? KIND_LINK : KIND_GROUP,
                                  names_join(&run->stalled, " "), .metric = METRIC_COVERAGE,
                                  .detail = text_copy("the run was waiting for these when it "
                                                      "ended, which proves no fault in any")});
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
    if (run->per_rank)
        sentence_add(&verdict->remarks,
                     "Every rank was an endpoint, so pairs within a host crossed no network.");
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
    remark_on_scope(verdict, survey, run);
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
    verdict_close(verdict);
}
