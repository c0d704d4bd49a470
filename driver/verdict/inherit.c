/* To match a baseline that did not pass shows nothing, so a run takes on that one's criteria. */
#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "verdict/acceptance.h"

static void note_needs(struct names *needs, const struct finding *finding, bool routed)
{
    bool filled = finding->metrics & 1U << METRIC_CABLE;
    /* Cabling and routes change with a repair, so they must be given anew. */
    if (finding->metrics & 1U << METRIC_CABLING || finding->criterion == CRITERION_PORTS)
        sentence_add(needs, NEEDS_CABLING);
    if (filled)
        sentence_add(needs, routed ? NEEDS_ROUTES : NEEDS_LOADS);
    if (finding->metrics & 1U << METRIC_UPLINK)
        sentence_add(needs, NEEDS_LOADS);
    if (finding->criterion == CRITERION_LINE_RATE)
        sentence_add(needs, NEEDS_LINE_RATES);
    else if (finding->kind != KIND_HOST && finding->metric != METRIC_CABLING)
        sentence_add(needs, NEEDS_PAIRS);
    if (finding->metric == METRIC_BANDWIDTH || finding->metric == METRIC_LATENCY ||
        finding->metric == METRIC_DELIVERY)
        sentence_add(needs, "%" PRIu64, finding->bytes);
}

static void inherit_tolerances(struct tolerances *own, const struct tolerances *before,
                               bool takes_line_rates)
{
    tolerances_complete(own, &DEFAULT_TOLERANCES);
    own->bandwidth = fmin(own->bandwidth, before->bandwidth);
    own->latency = fmin(own->latency, before->latency);
    /* Format 1 may have taken 0.9 for 0.9%. */
    if (before->line_share > (takes_line_rates ? 0.01 : own->line_share))
        own->line_share = before->line_share;
}

void acceptance_inherit(struct acceptance *acceptance, const struct acceptance *earlier,
                        const struct criteria_options *given)
{
    struct run *run = &acceptance->run;
    const struct run *before = &earlier->run;
    const struct verdict *verdict = &earlier->verdict;
    bool short_cut = verdict->gaps.count > 0;
    for (size_t i = 0; i < verdict->findings.count; i++) {
        const struct finding *finding = &verdict->findings.items[i];
        short_cut |= (finding->metrics & 1U << METRIC_UPLINK) != 0;
        if (finding->severity == SEVERITY_FAIL)
            note_needs(&run->needs, finding, earlier->criteria.topology.routed);
    }
    for (size_t i = 0; verdict->gaps.count > 0 && i < before->needs.count; i++)
        sentence_add(&run->needs, "%s", before->needs.items[i]);

    bool takes_line_rates =
        run->line_rates.count + given->line_rates.count == 0 && before->line_rates.count > 0;
    for (size_t i = 0; takes_line_rates && i < before->line_rates.count; i++)
        names_add(&run->line_rates, before->line_rates.items[i]);
    inherit_tolerances(&run->tolerances, &before->tolerances, takes_line_rates);
    if (!run->blocking && before->blocking && short_cut)
        run->blocking = text_copy(before->blocking);
    if (!run->has_limits && !given->limits && earlier->criteria.limits_file) {
        acceptance->criteria.limits_file = text_copy(earlier->criteria.limits_file);
        run->format_1_limits = before->format_1_limits;
    }
}
