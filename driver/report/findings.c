/* Findings in words, and as findings.csv and drain.txt. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "report/report.h"
#include "table/cells.h"

#define CABLE_US_A_METRE 0.005
#define LONGEST_CABLE_US 1

const char *const severity_names[] = {"fail", "warn"};
const char *const kind_names[KIND_COUNT] = {"fabric", "switch", "group", "cable", "host", "link"};
const char *const way_names[] = {"", "send", "receive", "both"};

static const struct {
    const char *name;
    const char *unit;
    enum quantity quantity;
} metrics[] = {
    [METRIC_DELIVERY] = {"delivery", ""},
    [METRIC_BANDWIDTH] = {"bandwidth", "MB/s", QUANTITY_BIT_RATE},
    [METRIC_UPLINK] = {"uplink", "MB/s", QUANTITY_BIT_RATE},
    [METRIC_CABLE] = {"cable", "MB/s", QUANTITY_BIT_RATE},
    [METRIC_LATENCY] = {"latency", "us", QUANTITY_TIME},
    [METRIC_TIME] = {"time", "us", QUANTITY_TIME},
    [METRIC_MESSAGE_RATE] = {"message rate", "1/s", QUANTITY_MESSAGE_RATE},
    [METRIC_CABLING] = {"cabling", "MB/s"},
    [METRIC_BLOCKING] = {"oversubscription", ""},
    [METRIC_TOPOLOGY] = {"topology", ""},
    [METRIC_COVERAGE] = {"coverage", ""},
    [METRIC_PORT] = {"port", ""},
    [METRIC_ERRORS] = {"errors", ""},
    [METRIC_SETUP] = {"setup", ""},
    [METRIC_REACH] = {"reach", ""},
};

static const struct {
    const char *name;
    const char *phrase;
} criteria[CRITERION_COUNT] = {
    [CRITERION_NONE] = {"", ""},
    [CRITERION_PEERS] = {"peers", "its peers'"},
    [CRITERION_LINE_RATE] = {"line-rate", "the least that the line rate allows,"},
    [CRITERION_LIMITS] = {"limits", "the limit of"},
    [CRITERION_BASELINE] = {"baseline", "the baseline's"},
    [CRITERION_EARLIER_PASSES] = {"other passes", "the earlier passes'"},
    [CRITERION_BLOCKING] = {"blocking", "the design's"},
    [CRITERION_PORTS] = {"ports", "what its ports should carry,"},
};

const char *metric_name(enum metric metric)
{
    return metrics[metric].name;
}

const char *metric_unit(enum metric metric)
{
    return metrics[metric].unit;
}

const char *criterion_name(enum criterion criterion)
{
    return criteria[criterion].name;
}

static void write_figures(FILE *stream, const struct finding *finding)
{
    static const char *const ways[][4] = {{"", " sending", " receiving", " both ways"},
                                          {"", " from the first", " to the first", " both ways"},
                                          {"", " upwards", " downwards", " both ways"}};
    bool between_switches = finding->kind != KIND_HOST && finding->kind != KIND_LINK;
    const char *way = ways[between_switches ? 2 : finding->kind == KIND_LINK][finding->ways];
    struct label size = format_bytes(finding->bytes);
    if (finding->metric == METRIC_DELIVERY) {
        fprintf(stream, "corrupt data%s at %s", way, size.text);
        return;
    }
    enum quantity quantity = metrics[finding->metric].quantity;
    struct label measured = format_beside(quantity, finding->measured, finding->expected);
    if (finding->metric == METRIC_UPLINK || finding->metric == METRIC_CABLE)
        fprintf(stream, "%s %s%s under load",
                finding->kind == KIND_CABLE       ? "it carries"
                : finding->metric == METRIC_CABLE ? "a cable between switches carries"
                : finding->kind == KIND_FABRIC    ? "uplinks carry"
                                                  : "its uplinks carry",
                measured.text, way);
    else
        fprintf(stream, "%s%s at %s is %s", metrics[finding->metric].name, way, size.text,
                measured.text);
    double percent = 100 * (finding->measured / finding->expected - 1);
    int decimals = fabs(percent) < 2 ? (int)fmin(fmax(ceil(-log10(fabs(percent))), 1), 9) : 0;
    fprintf(stream, ", %.*f%% %s %s %s", decimals, fabs(percent), percent < 0 ? "below" : "above",
            criteria[finding->criterion].phrase,
            format_beside(quantity, finding->expected, finding->measured).text);
}

char *finding_evidence(const struct finding *finding)
{
    struct text_builder sentence;
    FILE *stream = text_begin(&sentence);
    bool worded = finding->metric >= METRIC_CABLING;
    if (worded)
        fputs(finding->detail, stream);
    else
        write_figures(stream, finding);
    for (size_t metric = 0; metric < METRIC_CABLING; metric++)
        if (metric != finding->metric && finding->metrics & 1U << metric)
            fprintf(stream, "; %s %s too", metrics[metric].name,
                    finding->severity == SEVERITY_FAIL ? "fails" : "is low");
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

static void write_number(FILE *stream, bool known, double value)
{
    cell_write_number(stream, known ? value : NAN);
    fputc(',', stream);
}

void findings_write(FILE *stream, const struct findings *findings)
{
    fputs(FINDINGS_MARK "direction,bytes,measured,expected,unit,yardstick,first_s,"
                        "last_s,evidence,element\n",
          stream);
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        fprintf(stream, "%s,%s,", severity_names[finding->severity], kind_names[finding->kind]);
        cell_write_text(stream, finding->subject);
        fprintf(stream, ",%s,%s,", metrics[finding->metric].name, way_names[finding->ways]);
        if (finding->metric < METRIC_CABLING)
            fprintf(stream, "%" PRIu64, finding->bytes);
        fputc(',', stream);
        write_number(stream, finding->measured > 0, finding->measured);
        write_number(stream, finding->measured > 0, finding->expected);
        fprintf(stream, "%s,%s,", metrics[finding->metric].unit, criteria[finding->criterion].name);
        write_number(stream, finding->last_s > 0, finding->first_s);
        write_number(stream, finding->last_s > 0, finding->last_s);
        char *evidence = finding_evidence(finding);
        cell_write_text(stream, evidence);
        fputc(',', stream);
        cell_write_text(stream, finding->element ? finding->element : "");
        fputc('\n', stream);
        free(evidence);
    }
}

void findings_write_drain(FILE *stream, const struct findings *findings)
{
    struct names drained = {0};
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].kind == KIND_HOST && findings->items[i].severity == SEVERITY_FAIL)
            sentence_add(&drained, "%s", findings->items[i].subject);
    names_sort(&drained);
    for (size_t i = 0; i < drained.count; i++)
        fprintf(stream, "%s\n", drained.items[i]);
    names_free(&drained);
}
