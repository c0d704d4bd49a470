/* From the verdicts on its passes to that on a run. */
#include "verdict/verdict.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/memory.h"

void criteria_free(struct criteria *criteria)
{
    topology_free(&criteria->topology);
    limits_free(&criteria->limits);
    baseline_free(&criteria->baseline);
}

void sentence_add(struct names *sentences, const char *format, ...)
{
    struct text_builder builder;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(text_begin(&builder), format, arguments);
    va_end(arguments);
    char *sentence = text_end(&builder);
    if (names_find(sentences, sentence) < 0)
        names_add(sentences, sentence);
    free(sentence);
}

enum status verdict_status(const struct verdict *verdict)
{
    if (findings_count(&verdict->findings, SEVERITY_FAIL) > 0)
        return STATUS_FAILED;
    return verdict->gaps.count > 0 ? STATUS_INCOMPLETE : STATUS_DONE;
}

uint64_t verdict_rows(const struct verdict *verdict)
{
    uint64_t rows = 0;
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        rows += verdict->rows[phase];
    return rows;
}

void verdict_free(struct verdict *verdict)
{
    findings_free(&verdict->findings);
    names_free(&verdict->gaps);
    names_free(&verdict->remarks);
    leaves_free(&verdict->leaves);
    names_free(&verdict->rosters);
    baseline_free(&verdict->levels);
    for (size_t i = 0; i < COUNT_OF(verdict->maps); i++) {
        free(verdict->maps[i].worst_us);
        names_free(&verdict->maps[i].labels);
    }
    free(verdict->uplinks);
    free(verdict->blamed);
    free(verdict->doubts);
    *verdict = (struct verdict){0};
}

static void merge_typical(struct typical *kept, const struct typical *other)
{
    kept->best_us = fmin(kept->best_us, other->best_us);
    if (other->worst_us > kept->worst_us || isnan(kept->worst_us)) {
        kept->worst_us = other->worst_us;
        kept->worst_from_s = other->worst_from_s;
        kept->worst_until_s = other->worst_until_s;
    }
}

void verdict_include(struct verdict *verdict, const struct verdict *other)
{
    for (size_t i = 0; i < other->findings.count; i++) {
        struct finding copy = other->findings.items[i];
        copy.subject = text_copy(copy.subject);
        copy.detail = copy.detail ? text_copy(copy.detail) : NULL;
        findings_add(&verdict->findings, copy);
    }
    findings_settle(&verdict->findings);
    for (size_t i = 0; i < other->gaps.count; i++)
        sentence_add(&verdict->gaps, "%s", other->gaps.items[i]);
    for (size_t i = 0; i < other->remarks.count; i++)
        sentence_add(&verdict->remarks, "%s", other->remarks.items[i]);
    verdict->yardsticks |= other->yardsticks;
    verdict->passes += other->passes;
    verdict->elapsed_s = fmax(verdict->elapsed_s, other->elapsed_s);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        verdict->rows[phase] += other->rows[phase];
    for (int size = 0; size < verdict->size_count && size < other->size_count; size++)
        merge_typical(&verdict->typicals[size], &other->typicals[size]);
}

void verdict_merge(struct verdict *total, struct verdict *pass)
{
    if (total->passes == 0 ||
        (verdict_status(total) != STATUS_FAILED && verdict_status(pass) != STATUS_INCOMPLETE)) {
        struct verdict earlier = *total;
        *total = *pass;
        *pass = earlier;
    }
    verdict_include(total, pass);
    verdict_free(pass);
}

/* A pass in which the whole fabric is slow looks sound by its own peers. */
static void compare_passes(struct verdict *verdict, const struct tolerances *tolerances)
{
    for (int size = 0; size < verdict->size_count; size++) {
        const struct typical *typical = &verdict->typicals[size];
        double factor = typical->worst_us / typical->best_us;
        bool drifted = typical->bytes <= LATENCY_BYTES ? factor - 1 >= tolerances->latency
                                                       : 1 - 1 / factor >= tolerances->bandwidth;
        if (!drifted)
            continue;
        struct finding finding =
            finding_of_time(typical->bytes, typical->worst_us, typical->best_us);
        finding.yardstick = YARDSTICK_OTHER_PASSES;
        finding.first_s = typical->worst_from_s;
        finding.last_s = typical->worst_until_s;
        findings_add(&verdict->findings, finding);
    }
}

static void report_interruption(struct verdict *verdict, const struct run *run)
{
    sentence_add(&verdict->gaps, "the run did not finish%s%s; continue it with --resume",
                 run->cause ? ": " : "", run->cause ? run->cause : "");
    if (run->stalled.count == 0)
        return;
    findings_add(&verdict->findings,
                 (struct finding){SEVERITY_WARN, run->stalled.count == 2 ? KIND_LINK : KIND_GROUP,
                                  names_join(&run->stalled, " "), METRIC_COVERAGE,
                                  .detail = text_copy("the run was waiting for these when it "
                                                      "ended, which proves no fault in any")});
}

static void remark_on_scope(struct verdict *verdict, const struct run *run)
{
    size_t left = verdict->pair_count - verdict->covered_count;
    if (run->scope == SCOPE_SCREEN)
        sentence_add(&verdict->remarks,
                     "A screen finds bad hosts. It did not cover %zu of the %zu pairs, nor the "
                     "uplinks under full load.",
                     left, verdict->pair_count);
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
    if (verdict->maps[0].bins == 0 || verdict->maps[1].bins == 0)
        for (int map = 0; map < 2; map++)
            if (verdict->maps[!map].bins > 0)
                sentence_add(&verdict->remarks, "No %s was measured.",
                             map == 0 ? "latency" : "bandwidth");
}

void verdict_conclude(struct verdict *verdict, const struct run *run,
                      const struct criteria *criteria)
{
    compare_passes(verdict, &criteria->tolerances);
    remark_on_scope(verdict, run);
    uint64_t rows = verdict_rows(verdict);
    if (run->scope != SCOPE_TABLE && !run->finished)
        report_interruption(verdict, run);
    else if (rows < run->rows)
        sentence_add(&verdict->gaps, "links.csv has lost %zu of its rows",
                     (size_t)(run->rows - rows));
    if (rows == 0)
        sentence_add(&verdict->gaps, "nothing was measured");
    else if (verdict->yardsticks == 0)
        sentence_add(&verdict->gaps,
                     "there is nothing to judge by, since peers take three hosts%s; give "
                     "--line-rate, --limits or --baseline",
                     run->shared_cores ? " and a bandwidth" : "");
    if (verdict->yardsticks == 1U << YARDSTICK_PEERS)
        sentence_add(&verdict->remarks,
                     "With peers as the only yardstick, a uniformly slow fabric would pass; give "
                     "--line-rate, --limits or --baseline.");
    verdict_close(verdict);
}

void verdict_close(struct verdict *verdict)
{
    /* Whoever reads only findings.csv must not take an empty one for a pass. */
    if (verdict->gaps.count > 0)
        findings_add(&verdict->findings,
                     (struct finding){SEVERITY_WARN, KIND_FABRIC, .metric = METRIC_COVERAGE,
                                      .detail = names_join(&verdict->gaps, "; ")});
    findings_settle(&verdict->findings);
}
