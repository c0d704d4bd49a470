/* pipesweep judge: the verdict on measurements that are already on disk. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/command.h"
#include "cli/criteria.h"
#include "import/result_read.h"
#include "report/report.h"
#include "verdict/sweep_limits.h"

struct settings {
    const char *output;
    struct criteria_options criteria;
};

static const struct option_spec options[] = {
    {"output", OPTION_PATH, offsetof(struct settings, output), "DIR",
     "write verdict.json, findings.csv, drain.txt and report.html here. Without it: into the "
     "folder that is judged, or for a file nowhere",
     .letter = 'o', .heading = "Output"},
    {0},
};

static void more_options(struct option_table *table)
{
    criteria_options_append(table, offsetof(struct settings, criteria));
}

static bool judge_sweep(const char *path, const struct invocation *invocation,
                        const struct criteria_options *given, struct acceptance *acceptance,
                        struct problem *problem)
{
    struct result result = {0};
    if (!result_read(path, &result, problem)) {
        if (!given->limits)
            problem_prefix(problem, "no columns src,dst,bytes,time_us, and not a sweep either");
        return false;
    }
    bool ok = given->limits ||
              REFUSE(problem, "\"%s\" is a sweep, and only --limits can judge that", path);
    for (size_t i = 0; ok && i < invocation->given.count; i++) {
        const char *name = invocation->given.items[i];
        ok = strcmp(name, "limits") == 0 || strcmp(name, "output") == 0 ||
             REFUSE(problem, "--%s judges links between hosts, and \"%s\" is a sweep", name, path);
    }
    ok = ok && acceptance_read(acceptance, NULL, given, problem);
    if (ok) {
        limits_judge_sweep(&acceptance->criteria.limits, &result, &acceptance->verdict);
        acceptance->run.setup = result.notes;
        result.notes = (struct notes){0};
    }
    result_free(&result);
    return ok;
}

/* One verdict must not end up beside another run's measurements, nor replace a user's files. */
static bool is_free_for(const char *output, const char *path, bool table, struct problem *problem)
{
    char *places[] = {realpath(output, NULL), realpath(path, NULL)};
    bool same = table ? folder_holds_file(output, LINKS_FILE, path)
                      : places[0] && places[1] && strcmp(places[0], places[1]) == 0;
    free(places[0]);
    free(places[1]);
    if (!same && (folder_has(output, RUN_FILE) || folder_has(output, LINKS_FILE)))
        return REFUSE(problem, "\"%s\" holds other measurements; choose another folder with -o",
                      output);
    return report_may_write(output, problem);
}

static void judge(const struct settings *settings, const struct invocation *invocation,
                  struct acceptance *acceptance, struct problem *problem)
{
    const struct criteria_options *given = &settings->criteria;
    const char *path = invocation->operands.items[0];
    bool folder = is_folder(path);
    if (!folder && !require_file(path, problem))
        return;
    bool table = !folder && readings_recognize(path);
    bool judged = folder || table ? acceptance_read(acceptance, path, given, problem) &&
                                        acceptance_conclude(acceptance, problem)
                                  : judge_sweep(path, invocation, given, acceptance, problem);
    const char *output = settings->output ? settings->output : folder ? path : NULL;
    acceptance->run.rows = table ? verdict_rows(&acceptance->verdict) : acceptance->run.rows;
    if (!judged ||
        (output && !(is_free_for(output, path, table, problem) && folder_create(output, problem))))
        return;
    const char *home = folder ? path : output;
    char *others = home ? folder_other_criteria(home, &acceptance->criteria, given) : NULL;
    if (table && others)
        acceptance->run.first_criteria = text_copy(others);
    if (!table || !output ||
        folder_adopt(output, path, &acceptance->run, &acceptance->criteria, given, problem)) {
        struct report report = {acceptance, others};
        bool written = output && report_write_files(output, &report, problem);
        report_print(stdout, &report, written ? output : NULL);
        problem->status = status_worse(problem->status, verdict_status(&acceptance->verdict));
    }
    free(others);
}

static void run(const void *untyped, const struct invocation *invocation, struct problem *problem)
{
    const struct settings *settings = untyped;
    struct acceptance acceptance = {0};
    if (invocation->operands.count != 1)
        problem_set(problem, STATUS_USAGE,
                    "judge takes one folder or file (see pipesweep judge --help)");
    else if (settings->output && strcmp(settings->output, "-") == 0)
        problem_set(problem, STATUS_USAGE, "-o: \"-\" is not a folder");
    else if (criteria_options_check(&settings->criteria, invocation, problem))
        judge(settings, invocation, &acceptance, problem);
    acceptance_free(&acceptance);
}

const struct command judge_command = {
    .name = "judge",
    .summary = "give the verdict on an acceptance folder, a table of links or a sweep",
    .operands = "DIR|FILE",
    .description =
        "Judges what is already on disk, and needs no launcher. DIR is a folder that accept wrote; "
        "it is judged by the criteria it was measured with, except those given here. FILE is a "
        "table with the columns src, dst, bytes and time_us or mb_per_s; or with --limits the "
        "result of a "
        "sweep or of another benchmark.\n"
        "Exits with 0 for a pass, 1 for a failure, and 3 if something was not measured.",
    .examples = "pipesweep judge accept-01 --limits contract.csv\n"
                "# another tool's matrix\n"
                "pipesweep judge matrix.csv --line-rate 100Gb/s -o verdict\n"
                "# a sweep against a contract\n"
                "pipesweep judge mpi.csv --limits contract.csv",
    .options = options,
    .more_options = more_options,
    .settings_bytes = sizeof(struct settings),
    .run = run,
};
