/* A verdict on the terminal. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "report/digest.h"

#define FINDINGS_SHOWN 12

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

char *report_headline(const struct verdict *verdict)
{
    size_t failed[KIND_COUNT] = {0};
    size_t warnings = 0;
    struct roster drained = {0};
    for (size_t i = 0; i < verdict->findings.count; i++) {
        const struct finding *finding = &verdict->findings.items[i];
        if (finding->severity == SEVERITY_FAIL && finding->kind == KIND_HOST)
            roster_add(&drained, finding->subject, &(int){0}, &(struct problem){0});
        failed[shown_kind(finding)] += finding->severity == SEVERITY_FAIL;
        warnings += finding->severity == SEVERITY_WARN && finding->metric != METRIC_COVERAGE;
    }
    failed[KIND_HOST] = drained.names.count;
    roster_free(&drained);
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

/* Findings in a row that call for the same get their advice once. */
static void write_findings(FILE *stream, const struct digest *digest, bool in_folder)
{
    size_t shown = MIN(digest->count, FINDINGS_SHOWN);
    size_t left = digest->findings_left;
    for (size_t i = 0; i < digest->count; i++) {
        const struct digest_entry *entry = &digest->entries[i];
        if (i >= shown) {
            left += entry->findings;
            continue;
        }
        fprintf(stream, "  %s  %s: %s.\n", severity_names[entry->finding->severity], entry->title,
                entry->evidence);
        if (i + 1 == shown || strcmp(entry->advice, entry[1].advice) != 0)
            fprintf(stream, "        %s\n", entry->advice);
    }
    if (left > 0)
        fprintf(stream, "  and %zu more, %s\n", left,
                in_folder ? "in findings.csv" : "which -o DIR would write to findings.csv");
}

void report_print(FILE *terminal, const struct report *report, const char *folder)
{
    const struct verdict *verdict = &report->acceptance->verdict;
    struct digest digest;
    digest_create(&digest, report);
    struct text_builder builder;
    FILE *stream = text_begin(&builder);
    fprintf(stream, "%s\n%s%s", digest.headline, digest.tally, *digest.tally ? "\n" : "");
    write_findings(stream, &digest, folder);
    for (size_t i = 0; i < verdict->gaps.count; i++)
        fprintf(stream, "  incomplete: %s\n", verdict->gaps.items[i]);

    fputc('\n', stream);
    if (report->run_criteria)
        fprintf(stream, JUDGED_AGAIN "%s.\n", report->run_criteria);
    if (folder)
        *APPEND(digest.facts.items, digest.facts.count) =
            (struct note){text_copy("report"), folder_file(folder, REPORT_FILE)};
    for (size_t i = 0; i < digest.facts.count; i++)
        fprintf(stream, "%-11s %s\n", digest.facts.items[i].key, digest.facts.items[i].value);
    for (size_t i = 0; i < verdict->remarks.count; i++)
        fprintf(stream, "%s%s\n", i ? "" : "\n", verdict->remarks.items[i]);
    text_print(&builder, terminal);
    digest_free(&digest);
}
