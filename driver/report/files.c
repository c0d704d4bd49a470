#include "report/report.h"

bool report_write_files(const char *folder, const struct report *report, bool pictures,
                        struct problem *problem)
{
    struct output output;
    if (!folder_open(&output, folder, "findings.csv", problem))
        return false;
    findings_write(output.stream, &report->acceptance->verdict.findings);
    if (!output_commit(&output, problem) || !folder_open(&output, folder, "drain.txt", problem))
        return false;
    findings_write_drain(output.stream, &report->acceptance->verdict.findings);
    if (!output_commit(&output, problem) || !folder_open(&output, folder, REPORT_FILE, problem))
        return false;
    report_write_page(output.stream, report, pictures);
    return output_commit(&output, problem);
}
