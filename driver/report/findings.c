/* Findings as findings.csv and drain.txt. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "report/report.h"
#include "table/cells.h"

const char *const severity_names[] = {"fail", "warn"};
const char *const kind_names[KIND_COUNT] = {"fabric", "switch", "group", "cable", "host", "link"};
const char *const way_names[] = {"", "send", "receive", "both"};

static const struct {
    const char *name;
    const char *unit;
} metrics[] = {
    [METRIC_DELIVERY] = {"delivery", ""},
    [METRIC_BANDWIDTH] = {"bandwidth", "MB/s"},
    [METRIC_UPLINK] = {"uplink", "MB/s"},
    [METRIC_CABLE] = {"cable", "MB/s"},
    [METRIC_LATENCY] = {"latency", "us"},
    [METRIC_TIME] = {"time", "us"},
    [METRIC_MESSAGE_RATE] = {"message rate", "1/s"},
    [METRIC_OVERLAP] = {"overlap", "%"},
    [METRIC_CABLING] = {"cabling", "MB/s"},
    [METRIC_BLOCKING] = {"oversubscription", ""},
    [METRIC_TOPOLOGY] = {"topology", ""},
    [METRIC_COVERAGE] = {"coverage", ""},
    [METRIC_PORT] = {"port", ""},
    [METRIC_ERRORS] = {"errors", ""},
    [METRIC_SETUP] = {"setup", ""},
    [METRIC_REACH] = {"reach", ""},
};

static const char *const criterion_names[CRITERION_COUNT] = {
    [CRITERION_NONE] = "",
    [CRITERION_PEERS] = "peers",
    [CRITERION_LINE_RATE] = "line-rate",
    [CRITERION_LIMITS] = "limits",
    [CRITERION_BASELINE] = "baseline",
    [CRITERION_EARLIER_PASSES] = "other passes",
    [CRITERION_BLOCKING] = "blocking",
    [CRITERION_PORTS] = "ports",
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
    return criterion_names[criterion];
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
        write_number(stream, finding_has_figures(finding), finding->measured);
        write_number(stream, finding_has_figures(finding), finding->expected);
        fprintf(stream, "%s,%s,", metrics[finding->metric].unit,
                criterion_names[finding->criterion]);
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
