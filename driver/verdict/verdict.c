#include "verdict/verdict.h"

#include <math.h>
#include <stdlib.h>

void verdict_include(struct verdict *verdict, const struct verdict *other)
{
    for (size_t i = 0; i < other->findings.count; i++)
        findings_add_copy(&verdict->findings, &other->findings.items[i]);
    findings_settle(&verdict->findings);
    for (size_t i = 0; i < other->gaps.count; i++)
        sentence_add(&verdict->gaps, "%s", other->gaps.items[i]);
    for (size_t i = 0; i < other->remarks.count; i++)
        sentence_add(&verdict->remarks, "%s", other->remarks.items[i]);
    verdict->criteria |= other->criteria;
    verdict->passes += other->passes;
    verdict->elapsed_s = fmax(verdict->elapsed_s, other->elapsed_s);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        verdict->rows[phase] += other->rows[phase];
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
    free(verdict->limit_checks);
    *verdict = (struct verdict){0};
}
