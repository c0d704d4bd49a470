/* From an acceptance folder, or a bare table, to a verdict. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "verdict/folder.h"

char *folder_file(const char *folder, const char *name)
{
    size_t length = strlen(folder);
    return text_format("%s%s%s", folder, length && folder[length - 1] == '/' ? "" : "/", name);
}

bool folder_has(const char *folder, const char *name)
{
    char *path = folder_file(folder, name);
    bool there = access(path, F_OK) == 0;
    free(path);
    return there;
}

bool is_folder(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

bool require_file(const char *path, struct problem *problem)
{
    struct stat file;
    bool piped = strcmp(path, "-") == 0;
    if (!piped && stat(path, &file) != 0)
        return REFUSE(problem, "cannot read \"%s\": %s", path, strerror(errno));
    return (!piped && S_ISREG(file.st_mode)) ||
           REFUSE(problem, "\"%s\" is not a plain file; save it as one first", path);
}

bool acceptance_end_pass(struct acceptance *acceptance, bool finished, struct problem *problem)
{
    struct verdict pass = {0};
    struct verdict_input input = {&acceptance->readings, &acceptance->run, &acceptance->criteria,
                                  finished};
    bool judged = verdict_judge(&pass, &input, problem);
    if (judged)
        verdict_merge(&acceptance->verdict, &pass);
    return judged;
}

static bool is_finished(const struct acceptance *acceptance)
{
    const struct run *run = &acceptance->run;
    return run->scope == SCOPE_TABLE ||
           (run->finished &&
            verdict_rows(&acceptance->verdict) + acceptance->readings.count >= run->rows);
}

bool acceptance_conclude(struct acceptance *acceptance, struct problem *problem)
{
    if (!acceptance_end_pass(acceptance, is_finished(acceptance), problem))
        return false;
    verdict_conclude(&acceptance->verdict, &acceptance->run, &acceptance->criteria);
    return true;
}

void acceptance_free(struct acceptance *acceptance)
{
    run_free(&acceptance->run);
    criteria_free(&acceptance->criteria);
    readings_free(&acceptance->readings);
    verdict_free(&acceptance->verdict);
}

static bool read_baseline(const char *path, struct baseline *levels, struct problem *problem)
{
    struct acceptance earlier = {0};
    /* Half a run may hold nothing but contended readings, which anything would match. */
    bool ok = acceptance_read(&earlier, path, &(struct criteria_options){0}, problem) &&
              (is_finished(&earlier) ||
               REFUSE(problem, "the run in \"%s\" is not whole; finish it with --resume", path)) &&
              acceptance_conclude(&earlier, problem);
    if (ok && !earlier.verdict.levels.hosts)
        ok = REFUSE(problem, "\"%s\" holds nothing to compare with", path);
    *levels = earlier.verdict.levels;
    earlier.verdict.levels = (struct baseline){0};
    acceptance_free(&earlier);
    if (!ok)
        problem_prefix(problem, "--baseline");
    return ok;
}

/* The file that the user gave, else the folder's copy, else NULL. The caller frees it. */
static char *choose(const char *given, bool kept, const char *folder, const char *name)
{
    return given ? text_copy(given) : kept && folder ? folder_file(folder, name) : NULL;
}

static bool read_criteria(struct acceptance *acceptance, const char *folder,
                          const struct criteria_options *given, struct problem *problem)
{
    const struct run *run = &acceptance->run;
    struct criteria *criteria = &acceptance->criteria;
    struct tolerances *tolerances = &criteria->tolerances;
    *tolerances = given->tolerances;
    tolerances_complete(tolerances, &run->tolerances);
    tolerances_complete(tolerances, &default_tolerances);
    if (tolerances->bandwidth >= 1 || tolerances->warning >= 1)
        return REFUSE(problem, "a tolerance on bandwidth must be under 100%%");

    char *topology = choose(given->topology, run->has_topology, folder, TOPOLOGY_FILE);
    char *limits = choose(given->limits, run->has_limits, folder, LIMITS_FILE);
    char *baseline = choose(NULL, run->has_baseline && !given->baseline, folder, BASELINE_FILE);
    bool ok = (!topology || topology_read(topology, &criteria->topology, problem)) &&
              (!limits || limits_read(limits, &criteria->limits, problem)) &&
              (!baseline || baseline_read(baseline, &criteria->baseline, problem)) &&
              (!given->baseline || read_baseline(given->baseline, &criteria->baseline, problem));
    free(topology);
    free(limits);
    free(baseline);
    return ok;
}

bool acceptance_enter_plan(struct acceptance *acceptance, struct problem *problem)
{
    const struct run *run = &acceptance->run;
    struct readings *readings = &acceptance->readings;
    int index;
    bool ok = true;
    for (size_t i = 0; ok && i < run->hosts.count; i++)
        ok = readings_host(readings, run->hosts.items[i], &index, problem);
    struct names sizes = run->sizes ? names_split(run->sizes, " ") : (struct names){0};
    for (size_t i = 0; ok && i < sizes.count; i++) {
        uint64_t bytes;
        ok = parse_size(sizes.items[i], &bytes, problem) &&
             readings_size(readings, bytes, &index, problem);
    }
    names_free(&sizes);
    return ok;
}

static bool on_pass(void *acceptance, struct problem *problem)
{
    return acceptance_end_pass(acceptance, true, problem);
}

bool acceptance_read(struct acceptance *acceptance, const char *path,
                     const struct criteria_options *yardsticks, struct problem *problem)
{
    const char *folder = path && is_folder(path) ? path : NULL;
    if (folder && !folder_has(folder, LINKS_FILE))
        return REFUSE(problem, "\"%s\" is not an acceptance folder: it has no " LINKS_FILE, folder);
    if (folder && folder_has(folder, RUN_FILE)) {
        char *file = folder_file(folder, RUN_FILE);
        if (run_read(file, &acceptance->run, problem) &&
            !acceptance_enter_plan(acceptance, problem))
            problem_prefix(problem, "%s", file);
        free(file);
    }
    if (problem->status != STATUS_DONE || !read_criteria(acceptance, folder, yardsticks, problem))
        return false;
    if (!path)
        return true;

    char *file = folder ? folder_file(folder, LINKS_FILE) : text_copy(path);
    bool ok = readings_read(file, &acceptance->readings, on_pass, acceptance, problem);
    if (ok && acceptance->run.scope == SCOPE_TABLE && acceptance->readings.count == 0)
        ok = REFUSE(problem, "%s: there is no time between two hosts in it", file);
    free(file);
    return ok;
}
