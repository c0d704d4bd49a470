#include "verdict/findings.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "folder/readings.h"
#include "table/cells.h"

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

static void widen(struct finding *kept, const struct finding *other)
{
    if (other->last_s == 0)
        return;
    kept->first_s = kept->last_s > 0 ? fmin(kept->first_s, other->first_s) : other->first_s;
    kept->last_s = fmax(kept->last_s, other->last_s);
}

static void merge(struct finding *kept, const struct finding *other)
{
    if (other->severity != kept->severity)
        return;
    if (other->metric == kept->metric)
        kept->ways |= other->ways;
    kept->metrics |= other->metrics;
    widen(kept, other);
}

static bool drains(const struct finding *finding)
{
    return finding->kind == KIND_HOST && finding->severity == SEVERITY_FAIL;
}

static int compare_with_host(const void *name, const void *finding)
{
    return strcmp(name, ((const struct finding *)finding)->subject);
}

/* A failed host takes over the findings on its links, and their times. `hosts` is sorted. A name
 * can hold spaces, so every space is tried as the one between the two. */
static bool absorb(struct finding *hosts, size_t count, const struct finding *link)
{
    bool absorbed = false;
    char *first = text_copy(link->subject);
    for (char *space = strchr(first, ' '); space && count > 0; space = strchr(space, ' ')) {
        *space = '\0';
        const char *ends[] = {first, space + 1};
        for (size_t i = 0; i < COUNT_OF(ends); i++) {
            struct finding *host = bsearch(ends[i], hosts, count, sizeof *hosts, compare_with_host);
            if (!host || !drains(host))
                continue;
            absorbed = true;
            if (link->severity == SEVERITY_FAIL)
                widen(host, link);
        }
        *space++ = ' ';
    }
    free(first);
    return absorbed;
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
    qsort(findings->items, findings->count, sizeof *findings->items, compare_for_merging);
    struct finding *items = findings->items;
    size_t kept = 0;
    size_t first_host = 0;
    size_t hosts = 0;
    for (size_t i = 0; i < findings->count; i++) {
        bool repeated = kept > 0 && compare_topics(&items[kept - 1], &items[i]) == 0;
        if (repeated)
            merge(&items[kept - 1], &items[i]);
        if (repeated || (items[i].kind == KIND_LINK && has_figures(&items[i]) &&
                         absorb(items + first_host, hosts, &items[i]))) {
            finding_free(&items[i]);
            continue;
        }
        first_host += items[i].kind < KIND_HOST;
        hosts += items[i].kind == KIND_HOST;
        items[kept++] = items[i];
    }
    findings->count = kept;
    qsort(items, kept, sizeof *items, compare_gravity);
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
