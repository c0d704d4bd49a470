/* What a finding rests on, in words. */
#include <math.h>

#include "base/memory.h"
#include "report/digest.h"

#define CABLE_US_A_METRE 0.005
#define LONGEST_CABLE_US 1

/* The words before and after the expected figure. */
static const char *const references[CRITERION_COUNT][2] = {
    [CRITERION_NONE] = {"the expected", ""},
    [CRITERION_PEERS] = {"other pairs'", ""},
    [CRITERION_LINE_RATE] = {"the", " that the line rate requires"},
    [CRITERION_LIMITS] = {"the limit of", ""},
    [CRITERION_BASELINE] = {"the baseline's", ""},
    [CRITERION_EARLIER_PASSES] = {"the earlier passes'", ""},
    [CRITERION_BLOCKING] = {"the design's", ""},
    [CRITERION_PORTS] = {"the", " that its ports should carry"},
};

static const char *reference_of(const struct finding *finding)
{
    if (finding->criterion != CRITERION_PEERS)
        return references[finding->criterion][0];
    return finding->metric == METRIC_UPLINK  ? "other switches'"
           : finding->metric == METRIC_CABLE ? "other cables'"
           : finding->kind == KIND_HOST      ? "other hosts'"
           : finding->kind == KIND_FABRIC    ? references[CRITERION_NONE][0]
                                             : references[CRITERION_PEERS][0];
}

static const char *way_of(const struct finding *finding)
{
    static const char *const ways[][4] = {{"", " sending", " receiving", " both ways"},
                                          {"", " from the first", " to the first", " both ways"},
                                          {"", " upwards", " downwards", " both ways"}};
    return ways[finding->kind == KIND_HOST ? 0 : finding->kind == KIND_LINK ? 1 : 2][finding->ways];
}

static struct label format_figure(const struct finding *finding, struct rate_unit unit,
                                  double value, double other)
{
    if (finding->metric == METRIC_MESSAGE_RATE)
        return format_beside(QUANTITY_MESSAGE_RATE, value, other);
    return finding->metric == METRIC_LATENCY || finding->metric == METRIC_TIME
               ? format_beside(QUANTITY_TIME, value, other)
               : format_rate_beside(unit, value, other);
}

static void write_figures(FILE *stream, const struct finding *finding, struct rate_unit unit,
                          double line_mb_per_s)
{
    static const char *const verbs[] = {"carries", "sends", "receives", "sends and receives"};
    struct label size = format_bytes(finding->bytes);
    struct label measured = format_figure(finding, unit, finding->measured, finding->expected);
    bool uplinks = finding->metric == METRIC_UPLINK;
    if (uplinks || finding->metric == METRIC_CABLE)
        fprintf(stream, "%s %s%s under load",
                finding->kind == KIND_CABLE    ? "it carries"
                : !uplinks                     ? "a cable between switches carries"
                : finding->kind == KIND_FABRIC ? "uplinks carry"
                                               : "its uplinks carry",
                measured.text, way_of(finding));
    else if (finding->metric == METRIC_BANDWIDTH && finding->kind == KIND_HOST)
        fprintf(stream, "at %s it %s %s", size.text, verbs[finding->ways], measured.text);
    else
        fprintf(stream, "%s%s at %s is %s", metric_name(finding->metric), way_of(finding),
                size.text, measured.text);
    fputs(format_share(finding->measured, line_mb_per_s,
                       uplinks ? " of its hosts' line rate" : OF_LINE_RATE)
              .text,
          stream);
    double percent = 100 * (finding->measured / finding->expected - 1);
    int decimals = fabs(percent) < 2 ? (int)fmin(fmax(ceil(-log10(fabs(percent))), 1), 9) : 0;
    fprintf(stream, ", %.*f%% %s %s %s%s", decimals, fabs(percent), percent < 0 ? "below" : "above",
            reference_of(finding),
            format_figure(finding, unit, finding->expected, finding->measured).text,
            references[finding->criterion][1]);
}

char *describe_evidence(const struct finding *finding, struct rate_unit unit, double line_mb_per_s)
{
    struct text_builder sentence;
    FILE *stream = text_begin(&sentence);
    bool worded = finding->metric >= METRIC_CABLING;
    /* A host's adapter says which rail it is. */
    if (is_of_all_rails(finding))
        fputs(worded ? "" : "on all adapters together, ", stream);
    else if (finding->rail && !(finding->kind == KIND_HOST && finding->element))
        fprintf(stream, "on rail %s, ", finding->rail);
    if (worded)
        fputs(finding->detail, stream);
    else if (finding->metric == METRIC_DELIVERY)
        fprintf(stream, "corrupt data%s at %s", way_of(finding), format_bytes(finding->bytes).text);
    else if (finding->metric == METRIC_OVERLAP)
        fprintf(stream, "overlap at %s is %g%%, %s the limit of %g%%",
                format_bytes(finding->bytes).text, finding->measured,
                finding->measured < finding->expected ? "below" : "above", finding->expected);
    else
        write_figures(stream, finding, unit, line_mb_per_s);
    for (enum metric metric = 0; metric < METRIC_CABLING; metric++)
        if (metric != finding->metric && finding->metrics & 1U << metric)
            fprintf(stream, "; %s %s too", metric_name(metric),
                    finding->severity == SEVERITY_FAIL ? "fails" : "is marginal");
    if (!worded && (finding->topic || finding->detail))
        fprintf(stream, "; %s", finding->topic ? finding->topic : finding->detail);
    if (finding->metric == METRIC_LATENCY && finding->criterion == CRITERION_PEERS &&
        finding->measured < finding->expected + LONGEST_CABLE_US)
        fprintf(stream, "; %.0f m more of cable would add as much",
                (finding->measured - finding->expected) / CABLE_US_A_METRE);
    if (finding->cause)
        fprintf(stream, "; %s", finding->cause);
    if (finding->last_s > 0)
        fprintf(stream, "; seen from %s to %s into the run",
                format_time(finding->first_s * 1e6).text, format_time(finding->last_s * 1e6).text);
    return text_end(&sentence);
}

char *finding_evidence(const struct finding *finding)
{
    return describe_evidence(finding, GBIT_PER_S, 0);
}
