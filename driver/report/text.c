/* A verdict in words. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "report/report.h"
#include "verdict/folder.h"

#define FINDINGS_SHOWN 12
#define SUBJECT_WIDTH 60

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

char *report_headline(const struct verdict *verdict)
{
    size_t failed[KIND_LINK + 1] = {0};
    size_t warnings = 0;
    for (size_t i = 0; i < verdict->findings.count; i++) {
        const struct finding *finding = &verdict->findings.items[i];
        failed[finding->kind] += finding->severity == SEVERITY_FAIL;
        warnings += finding->severity == SEVERITY_WARN && finding->metric != METRIC_COVERAGE;
    }
    enum status status = verdict_status(verdict);
    struct text_builder line;
    FILE *stream = text_begin(&line);
    fputs(status == STATUS_FAILED ? "FAIL" : status == STATUS_DONE ? "PASS" : "INCOMPLETE", stream);
    const char *separator = ": ";
    for (enum kind kind = KIND_FABRIC; kind <= KIND_LINK; kind++) {
        if (failed[kind] == 0)
            continue;
        if (kind == KIND_FABRIC && verdict->passes == 0)
            fprintf(stream, "%s%zu check%s", separator, failed[kind], plural(failed[kind]));
        else if (kind == KIND_FABRIC)
            fprintf(stream, "%sthe fabric as a whole", separator);
        else
            fprintf(stream, "%s%zu %s%s%s", separator, failed[kind], kind_names[kind],
                    plural(failed[kind]), kind == KIND_HOST ? " to drain" : "");
        separator = ", ";
    }
    if (warnings > 0)
        fprintf(stream, ", with %zu warning%s", warnings, plural(warnings));
    if (status == STATUS_FAILED && verdict->gaps.count > 0)
        fputs(", and incomplete", stream);
    return text_end(&line);
}

static void note_coverage(struct notes *facts, const struct verdict *verdict)
{
    const struct leaves *leaves = &verdict->leaves;
    struct text_builder line;
    FILE *stream = text_begin(&line);
    fprintf(stream, "%d hosts", leaves->host_count);
    if (leaves->count > 1)
        fprintf(stream, " on %d leaves (%s)", leaves->count,
                leaves->inferred ? "inferred from latency" : "from the topology");
    fprintf(stream, ", %zu of %zu pairs both ways", verdict->covered_count, verdict->pair_count);
    size_t rows = verdict->rows[PHASE_SAMPLE] + verdict->rows[PHASE_RETEST];
    size_t retests = verdict->size_count ? rows / 2 / verdict->size_count : 0;
    if (retests > 0)
        fprintf(stream, ", %zu quiet retest%s", retests, plural(retests));
    if (verdict->passes > 1)
        fprintf(stream, ", %u passes", verdict->passes);
    if (verdict->elapsed_s > 0)
        fprintf(stream, ", in %s", format_time(verdict->elapsed_s * 1e6).text);
    char *text = text_end(&line);
    notes_set(facts, "coverage", "%s", text);
    free(text);
}

static void note_typical(struct notes *facts, const struct typical *typical)
{
    struct names values = {0};
    for (int class = 0; class < CLASSES_MAX; class ++) {
        double time_us = typical->time_us[class];
        if (isfinite(time_us))
            names_add(&values, typical->bytes <= LATENCY_BYTES
                                   ? format_time(time_us).text
                                   : format_rate((double)typical->bytes / time_us).text);
    }
    char *key = text_format("at %s", format_bytes(typical->bytes).text);
    char *list = names_join(&values, ", ");
    if (values.count > 0)
        notes_set(facts, key, "%s%s", list, values.count > 1 ? " (from near to far)" : "");
    free(list);
    free(key);
    names_free(&values);
}

static void note_load(struct notes *facts, const struct verdict *verdict)
{
    if (verdict->median_round_mb_per_s > 0)
        notes_set(facts, "under load", "all pairs together %s in the median round, %s in the worst",
                  format_rate(verdict->median_round_mb_per_s).text,
                  format_rate(verdict->worst_round_mb_per_s).text);
    double least = INFINITY;
    double most = 0;
    for (int leaf = 0; leaf < verdict->leaves.count; leaf++)
        for (int end = 0; verdict->uplinks[leaf].flows > 0 && end < 2; end++) {
            least = fmin(least, verdict->uplinks[leaf].mb_per_s[end]);
            most = fmax(most, verdict->uplinks[leaf].mb_per_s[end]);
        }
    if (most > 0)
        notes_set(facts, "uplinks", "carried %s to %s", format_rate(least).text,
                  format_rate(most).text);
}

static void note_yardsticks(struct notes *facts, unsigned used, const struct tolerances *tolerances)
{
    struct names parts = {0};
    if (used & 1U << YARDSTICK_PEERS)
        names_add(&parts, "peers");
    if (used & 1U << YARDSTICK_BASELINE)
        names_add(&parts, "baseline");
    if (parts.count > 0)
        notes_set(facts, "tolerance", "%g%% less bandwidth (warning at %g%%), %g%% more latency",
                  100 * tolerances->bandwidth, 100 * tolerances->warning,
                  100 * tolerances->latency);
    if (used & 1U << YARDSTICK_LINE_RATE)
        sentence_add(&parts, "%g%% of a line rate of %g Gb/s", 100 * tolerances->line_share,
                     tolerances->line_rate_mb_per_s * 8e-3);
    if (used & 1U << YARDSTICK_LIMITS)
        names_add(&parts, "limits");
    char *list = names_join(&parts, ", ");
    notes_set(facts, "yardsticks", "%s", *list ? list : "none");
    free(list);
    names_free(&parts);
}

struct notes report_facts(const struct verdict *verdict, const struct criteria *criteria)
{
    struct notes facts = {0};
    if (verdict->passes > 0)
        note_coverage(&facts, verdict);
    for (int size = 0; size < verdict->size_count; size++)
        note_typical(&facts, &verdict->typicals[size]);
    note_load(&facts, verdict);
    note_yardsticks(&facts, verdict->yardsticks, &criteria->tolerances);
    return facts;
}

static void write_finding(FILE *stream, const struct finding *finding)
{
    const char *subject = finding->subject;
    size_t width = strlen(subject);
    if (finding->kind == KIND_GROUP && width > SUBJECT_WIDTH) {
        const char *space = memrchr(subject, ' ', SUBJECT_WIDTH);
        width = space ? (size_t)(space - subject) : strcspn(subject, " ");
    }
    char *evidence = finding_evidence(finding);
    fprintf(stream, "  %s  %s%s%.*s%s: %s\n", severity_names[finding->severity],
            kind_names[finding->kind], *subject ? " " : "", (int)width, subject,
            subject[width] ? " ..." : "", evidence);
    free(evidence);
}

static void write_text(FILE *stream, const struct verdict *verdict, const struct criteria *criteria,
                       const char *page)
{
    char *headline = report_headline(verdict);
    fprintf(stream, "%s\n", headline);
    free(headline);
    size_t count = 0;
    for (size_t i = 0; i < verdict->findings.count; i++) {
        const struct finding *finding = &verdict->findings.items[i];
        bool gaps = finding->kind == KIND_FABRIC && finding->metric == METRIC_COVERAGE;
        if (!gaps && count++ < FINDINGS_SHOWN)
            write_finding(stream, finding);
    }
    if (count > FINDINGS_SHOWN)
        fprintf(stream, "  and %zu more, %s\n", count - FINDINGS_SHOWN,
                page ? "in findings.csv" : "which -o DIR would write to findings.csv");
    for (size_t i = 0; i < verdict->gaps.count; i++)
        fprintf(stream, "  incomplete: %s\n", verdict->gaps.items[i]);

    struct notes facts = report_facts(verdict, criteria);
    if (page)
        notes_set(&facts, "report", "%s", page);
    fputc('\n', stream);
    for (size_t i = 0; i < facts.count; i++)
        fprintf(stream, "%-11s %s\n", facts.items[i].key, facts.items[i].value);
    notes_free(&facts);
    for (size_t i = 0; i < verdict->remarks.count; i++)
        fprintf(stream, "%s%s\n", i ? "" : "\n", verdict->remarks.items[i]);
}

void report_print(FILE *terminal, const struct verdict *verdict, const struct criteria *criteria,
                  const char *folder)
{
    /* In one piece, since a launcher mixes short writes with standard error's. */
    struct text_builder builder;
    char *page = folder ? folder_file(folder, REPORT_FILE) : NULL;
    write_text(text_begin(&builder), verdict, criteria, page);
    char *text = text_end(&builder);
    fputs(text, terminal);
    fflush(terminal);
    free(text);
    free(page);
}
