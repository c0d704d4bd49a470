/* A verdict in words. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "report/report.h"

#define FINDINGS_SHOWN 12

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

char *report_headline(const struct verdict *verdict)
{
    size_t failed[KIND_COUNT] = {0};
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
                    kind == KIND_SWITCH && failed[kind] > 1 ? "es" : plural(failed[kind]),
                    kind == KIND_HOST ? " to drain" : "");
        separator = ", ";
    }
    if (warnings > 0)
        fprintf(stream, ", with %zu warning%s", warnings, plural(warnings));
    if (status == STATUS_FAILED && verdict->gaps.count > 0)
        fputs(", and incomplete", stream);
    return text_end(&line);
}

/* A cable or switch is known by its own name, and anything else by its hosts. */
static void write_finding(FILE *stream, const struct finding *finding)
{
    bool many = finding->kind != KIND_HOST && finding->kind != KIND_LINK;
    char *hosts = many ? list_brief(finding->subject) : text_copy(finding->subject);
    char *evidence = finding_evidence(finding);
    fprintf(stream, "  %s  %s", severity_names[finding->severity], kind_names[finding->kind]);
    if (finding->element && finding->kind == KIND_CABLE)
        fprintf(stream, " %s", finding->element);
    else if (finding->element)
        fprintf(stream, " %s (%s)", many ? finding->element : hosts,
                many ? hosts : finding->element);
    else if (*finding->subject)
        fprintf(stream, " %s", hosts);
    fprintf(stream, ": %s\n", evidence);
    free(evidence);
    free(hosts);
}

static void write_text(FILE *stream, const struct report *report, const char *page)
{
    const struct verdict *verdict = &report->acceptance->verdict;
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

    struct notes facts = report_facts(report);
    if (page)
        notes_set(&facts, "report", "%s", page);
    fputc('\n', stream);
    if (report->run_criteria)
        fprintf(stream, JUDGED_AGAIN "%s.\n", report->run_criteria);
    for (size_t i = 0; i < facts.count; i++)
        fprintf(stream, "%-11s %s\n", facts.items[i].key, facts.items[i].value);
    notes_free(&facts);
    for (size_t i = 0; i < verdict->remarks.count; i++)
        fprintf(stream, "%s%s\n", i ? "" : "\n", verdict->remarks.items[i]);
}

void report_print(FILE *terminal, const struct report *report, const char *folder)
{
    struct text_builder builder;
    char *page = folder ? folder_file(folder, REPORT_FILE) : NULL;
    write_text(text_begin(&builder), report, page);
    text_print(&builder, terminal);
    free(page);
}
