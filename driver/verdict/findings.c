#include "verdict/findings.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "results/cells.h"
#include "verdict/links.h"

const char *const severity_names[] = {"fail", "warn"};
const char *const kind_names[] = {"fabric", "group", "host", "link"};
static const char *const way_names[] = {"", "send", "receive", "both"};

static const struct {
    const char *name;
    const char *unit;
    struct label (*format)(double value);
} metrics[] = {
    [METRIC_DELIVERY] = {"delivery", ""},
    [METRIC_BANDWIDTH] = {"bandwidth", "MB/s", format_rate},
    [METRIC_UPLINK] = {"uplink", "MB/s", format_rate},
    [METRIC_LATENCY] = {"latency", "us", format_time},
    [METRIC_TIME] = {"time", "us", format_time},
    [METRIC_MESSAGE_RATE] = {"message rate", "1/s", format_message_rate},
    [METRIC_COVERAGE] = {"coverage", ""},
};

static const struct {
    const char *name;
    const char *phrase;
} yardsticks[] = {
    [YARDSTICK_NONE] = {"", ""},
    [YARDSTICK_PEERS] = {"peers", "its peers'"},
    [YARDSTICK_LINE_RATE] = {"line-rate", "the least that the line rate allows,"},
    [YARDSTICK_LIMITS] = {"limits", "the limit of"},
    [YARDSTICK_BASELINE] = {"baseline", "the baseline's"},
    [YARDSTICK_OTHER_PASSES] = {"other passes", "the best pass's"},
};

struct finding *findings_add(struct findings *findings, struct finding finding)
{
    if (!finding.subject)
        finding.subject = text_copy("");
    finding.metrics |= 1U << finding.metric;
    struct finding *added = APPEND(findings->items, findings->count);
    *added = finding;
    return added;
}

static void finding_free(struct finding *finding)
{
    free(finding->subject);
    free(finding->detail);
}

void findings_free(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        finding_free(&findings->items[i]);
    free(findings->items);
    *findings = (struct findings){0};
}

struct finding finding_of_time(uint64_t bytes, double time_us, double expected_us)
{
    if (isinf(time_us))
        return (struct finding){.metric = METRIC_DELIVERY, .bytes = bytes};
    bool latency = bytes <= LATENCY_BYTES;
    return (struct finding){
        .metric = latency ? METRIC_LATENCY : METRIC_BANDWIDTH,
        .bytes = bytes,
        .measured = latency ? time_us : (double)bytes / time_us,
        .expected = latency ? expected_us : (double)bytes / expected_us,
    };
}

static int compare_names(const void *first, const void *second)
{
    return strverscmp(*(char *const *)first, *(char *const *)second);
}

char *subject_of(const struct names *hosts, const int *chosen, int count)
{
    struct names borrowed = {allocate(count, sizeof(char *)), count};
    for (int i = 0; i < count; i++)
        borrowed.items[i] = hosts->items[chosen[i]];
    qsort(borrowed.items, count, sizeof(char *), compare_names);
    char *subject = names_join(&borrowed, " ");
    free(borrowed.items);
    return subject;
}

static bool has_figures(const struct finding *finding)
{
    return metrics[finding->metric].format != NULL;
}

/* How far it is from what was expected, either way. */
static double distance(const struct finding *finding)
{
    if (!has_figures(finding))
        return finding->metric == METRIC_DELIVERY ? INFINITY : 0;
    return fabs(log(finding->measured / finding->expected));
}

static int compare_gravity(const void *first, const void *second)
{
    const struct finding *a = first;
    const struct finding *b = second;
    if (a->severity != b->severity)
        return (int)a->severity - (int)b->severity;
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (distance(a) != distance(b))
        return distance(a) > distance(b) ? -1 : 1;
    return strverscmp(a->subject, b->subject);
}

/* The fabric has no subject, so its findings differ by what they are about. */
static int compare_topics(const struct finding *a, const struct finding *b)
{
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (a->kind != KIND_FABRIC)
        return strcmp(a->subject, b->subject);
    if (a->metric != b->metric)
        return (int)a->metric - (int)b->metric;
    if (a->yardstick != b->yardstick)
        return (int)a->yardstick - (int)b->yardstick;
    return strcmp(a->detail ? a->detail : "", b->detail ? b->detail : "");
}

static int compare_for_merging(const void *first, const void *second)
{
    int order = compare_topics(first, second);
    return order ? order : compare_gravity(first, second);
}

static void merge(struct finding *kept, const struct finding *other)
{
    if (other->severity != kept->severity)
        return;
    if (other->metric == kept->metric)
        kept->ways |= other->ways;
    kept->metrics |= other->metrics;
    kept->first_s = fmin(kept->first_s, other->first_s);
    kept->last_s = fmax(kept->last_s, other->last_s);
}

static bool drains(const struct finding *finding)
{
    return finding->kind == KIND_HOST && finding->severity == SEVERITY_FAIL;
}

/* `drained` is sorted. A name can hold spaces, so every space is tried as the one between the two.
 */
static bool touches(const struct finding *link, const struct names *drained)
{
    bool found = false;
    char *first = text_copy(link->subject);
    for (char *space = strchr(first, ' '); space && drained->count; space = strchr(space, ' ')) {
        *space = '\0';
        char *ends[] = {first, space + 1};
        for (size_t i = 0; i < COUNT_OF(ends); i++)
            found |= bsearch(&ends[i], drained->items, drained->count, sizeof(char *),
                             compare_names) != NULL;
        *space++ = ' ';
    }
    free(first);
    return found;
}

/* The caller frees them. */
static struct names drained_hosts(const struct findings *findings)
{
    struct names drained = {0};
    for (size_t i = 0; i < findings->count; i++)
        if (drains(&findings->items[i]))
            names_add(&drained, findings->items[i].subject);
    if (drained.count > 0)
        qsort(drained.items, drained.count, sizeof(char *), compare_names);
    return drained;
}

void findings_settle(struct findings *findings)
{
    if (findings->count == 0)
        return;
    struct names drained = drained_hosts(findings);
    qsort(findings->items, findings->count, sizeof *findings->items, compare_for_merging);
    struct findings kept = {0};
    for (size_t i = 0; i < findings->count; i++) {
        struct finding *finding = &findings->items[i];
        bool repeated = kept.count > 0 && compare_topics(&kept.items[kept.count - 1], finding) == 0;
        if (repeated)
            merge(&kept.items[kept.count - 1], finding);
        if (repeated ||
            (finding->kind == KIND_LINK && has_figures(finding) && touches(finding, &drained)))
            finding_free(finding);
        else
            findings_add(&kept, *finding);
    }
    if (kept.count > 0)
        qsort(kept.items, kept.count, sizeof *kept.items, compare_gravity);
    free(findings->items);
    *findings = kept;
    names_free(&drained);
}

size_t findings_count(const struct findings *findings, enum severity severity)
{
    size_t count = 0;
    for (size_t i = 0; i < findings->count; i++)
        count += findings->items[i].severity == severity;
    return count;
}

static void write_figures(FILE *stream, const struct finding *finding)
{
    static const char *const ways[][4] = {{"", " sending", " receiving", " both ways"},
                                          {"", " from the first", " to the first", " both ways"}};
    const char *way = ways[finding->kind == KIND_LINK][finding->ways];
    if (finding->metric == METRIC_DELIVERY) {
        fprintf(stream, "corrupt data%s at %s", way, format_bytes(finding->bytes).text);
        return;
    }
    struct label (*format)(double) = metrics[finding->metric].format;
    double percent = 100 * (finding->measured / finding->expected - 1);
    fprintf(stream, "%s%s at %s is %s, %.*f%% %s %s %s", metrics[finding->metric].name,
            finding->metric == METRIC_LATENCY ? "" : way, format_bytes(finding->bytes).text,
            format(finding->measured).text, fabs(percent) < 2, fabs(percent),
            percent < 0 ? "below" : "above", yardsticks[finding->yardstick].phrase,
            format(finding->expected).text);
}

char *finding_evidence(const struct finding *finding)
{
    if (finding->metric == METRIC_COVERAGE)
        return text_copy(finding->detail);
    struct text_builder sentence;
    FILE *stream = text_begin(&sentence);
    write_figures(stream, finding);
    for (size_t metric = 0; metric < METRIC_COVERAGE; metric++)
        if (metric != finding->metric && finding->metrics & 1U << metric)
            fprintf(stream, "; %s too", metrics[metric].name);
    if (finding->detail)
        fprintf(stream, "; %s", finding->detail);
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
    fputs("severity,kind,subject,metric,direction,bytes,measured,expected,unit,yardstick,first_s,"
          "last_s,evidence\n",
          stream);
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        fprintf(stream, "%s,%s,", severity_names[finding->severity], kind_names[finding->kind]);
        cell_write_text(stream, finding->subject);
        fprintf(stream, ",%s,%s,", metrics[finding->metric].name, way_names[finding->ways]);
        if (finding->metric != METRIC_COVERAGE)
            fprintf(stream, "%" PRIu64, finding->bytes);
        fputc(',', stream);
        write_number(stream, has_figures(finding), finding->measured);
        write_number(stream, has_figures(finding), finding->expected);
        fprintf(stream, "%s,%s,", metrics[finding->metric].unit,
                yardsticks[finding->yardstick].name);
        write_number(stream, finding->last_s > 0, finding->first_s);
        write_number(stream, finding->last_s > 0, finding->last_s);
        char *evidence = finding_evidence(finding);
        cell_write_text(stream, evidence);
        fputc('\n', stream);
        free(evidence);
    }
}

void findings_write_drain(FILE *stream, const struct findings *findings)
{
    struct names drained = drained_hosts(findings);
    for (size_t i = 0; i < drained.count; i++)
        fprintf(stream, "%s\n", drained.items[i]);
    names_free(&drained);
}
