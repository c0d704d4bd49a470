#include "verdict/findings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

struct finding *findings_add(struct findings *findings, struct finding finding)
{
    if (!finding.subject)
        finding.subject = text_copy("");
    finding.metrics |= 1U << finding.metric;
    struct finding *added = APPEND(findings->items, findings->count);
    *added = finding;
    return added;
}

void findings_add_copy(struct findings *findings, const struct finding *finding)
{
    struct finding *copy = findings_add(findings, *finding);
    char **texts[] = {&copy->subject, &copy->element, &copy->rail,
                      &copy->cause,   &copy->topic,   &copy->detail};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = *texts[i] ? text_copy(*texts[i]) : NULL;
}

bool finding_has_figures(const struct finding *finding)
{
    return finding->measured > 0 || finding->metric == METRIC_OVERLAP;
}

/* A table's host can have a space in its name. */
struct names finding_hosts(const struct finding *finding)
{
    return *finding->subject ? names_split(finding->subject, finding->kind == KIND_HOST ? "" : " ")
                             : (struct names){0};
}

static void finding_free(struct finding *finding)
{
    free(finding->subject);
    free(finding->element);
    free(finding->rail);
    free(finding->cause);
    free(finding->topic);
    free(finding->detail);
}

void findings_free(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        finding_free(&findings->items[i]);
    free(findings->items);
    *findings = (struct findings){0};
}

/* How far it is from what was expected, either way. */
static double distance(const struct finding *finding)
{
    if (!finding_has_figures(finding))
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
    /* What ibnetdiscover shows is the cause of what was measured. */
    if ((a->metric == METRIC_CABLING) != (b->metric == METRIC_CABLING))
        return a->metric == METRIC_CABLING ? -1 : 1;
    if (distance(a) != distance(b))
        return distance(a) > distance(b) ? -1 : 1;
    return strverscmp(a->subject, b->subject);
}

static int compare_texts(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "");
}

/* What is wrong with one adapter, cable or switch is one finding. The fabric's differ by metric. */
static int compare_topics(const struct finding *a, const struct finding *b)
{
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    int metrics[] = {a->kind == KIND_FABRIC || a->metric > METRIC_CABLING ? (int)a->metric : 0,
                     b->kind == KIND_FABRIC || b->metric > METRIC_CABLING ? (int)b->metric : 0};
    int order = metrics[0] - metrics[1];
    order = order ? order : strcmp(a->subject, b->subject);
    order = order || (a->kind == KIND_HOST && metrics[0] == 0)
                ? order
                : compare_texts(a->element, b->element);
    order = order ? order : compare_texts(a->rail, b->rail);
    return order ? order : compare_texts(a->topic, b->topic);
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
    if (other->last_s > 0) {
        kept->first_s = kept->last_s > 0 ? fmin(kept->first_s, other->first_s) : other->first_s;
        kept->last_s = fmax(kept->last_s, other->last_s);
    }
}

void findings_settle(struct findings *findings)
{
    if (findings->count == 0)
        return;
    struct finding *items = findings->items;
    qsort(items, findings->count, sizeof *items, compare_for_merging);
    size_t kept = 1;
    for (size_t i = 1; i < findings->count; i++)
        if (compare_topics(&items[kept - 1], &items[i]) == 0) {
            merge(&items[kept - 1], &items[i]);
            finding_free(&items[i]);
        } else {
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
