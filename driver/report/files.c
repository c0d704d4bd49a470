#include "base/memory.h"
#include "report/json.h"

static void write_findings(FILE *stream, const struct report *report)
{
    findings_write(stream, &report->acceptance->verdict.findings);
}

static void write_drain(FILE *stream, const struct report *report)
{
    findings_write_drain(stream, &report->acceptance->verdict.findings);
}

bool report_write_files(const char *folder, const struct report *report, struct problem *problem)
{
    static const struct {
        const char *name;
        void (*write)(FILE *stream, const struct report *report);
    } files[] = {
        {VERDICT_FILE, report_write_json},
        {FINDINGS_FILE, write_findings},
        {DRAIN_FILE, write_drain},
        {REPORT_FILE, report_write_page},
    };
    struct output output;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (!folder_open(&output, folder, files[i].name, problem))
            return false;
        files[i].write(output.stream, report);
        if (!output_commit(&output, problem))
            return false;
    }
    return true;
}
