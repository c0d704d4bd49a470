#include "verdict/acceptance.h"

#include <stdlib.h>

#include "base/memory.h"

const char *rail_name(const struct run *run, int rail)
{
    return run->rails.count == 0 ? NULL : rail == RAIL_ALL ? ALL_RAILS : run->rails.items[rail];
}

bool acceptance_judge(const struct acceptance *acceptance, bool finished, const bool *absent,
                      struct judgement *judgement, struct problem *problem)
{
    struct verdict_input input = {&acceptance->readings,
                                  &acceptance->run,
                                  &acceptance->criteria,
                                  acceptance->rails[0].history,
                                  acceptance->rails[0].history_count,
                                  finished,
                                  absent};
    return judge_pass(judgement, &input, problem);
}

bool acceptance_end_pass(struct acceptance *acceptance, bool finished, struct problem *problem)
{
    struct judgement pass;
    bool judged = acceptance_judge(acceptance, finished, NULL, &pass, problem);
    enum status status = verdict_status(&pass.verdict);
    if (acceptance->verdict.passes == 0 ||
        (verdict_status(&acceptance->verdict) != STATUS_FAILED && status != STATUS_INCOMPLETE)) {
        survey_free(&acceptance->rails[0].survey);
        acceptance->rails[0].survey = pass.survey;
        pass.survey = (struct survey){0};
        baseline_free(&acceptance->rails[0].estimates);
        baseline_copy(&acceptance->rails[0].estimates, &pass.estimates);
    }
    /* Format 1 compared passes without a retest, so its readings cannot show a change. */
    if (status == STATUS_DONE && acceptance->rails[0].history_count < HISTORY_PASSES &&
        !run_has_format_1(&acceptance->run, acceptance->readings.pass))
        baseline_copy(&acceptance->rails[0].history[acceptance->rails[0].history_count++],
                      &pass.estimates);
    acceptance->rails[0].passes += pass.verdict.passes;
    verdict_include(&acceptance->verdict, &pass.verdict);
    judgement_free(&pass);
    return judged;
}

bool acceptance_is_finished(const struct acceptance *acceptance)
{
    const struct run *run = &acceptance->run;
    return run->scope == SCOPE_TABLE ||
           (run->finished && verdict_rows(&acceptance->verdict) + acceptance->readings.count +
                                     acceptance->readings.flow_count >=
                                 run->rows);
}

bool acceptance_conclude(struct acceptance *acceptance, struct problem *problem)
{
    if (!acceptance_end_pass(acceptance, acceptance_is_finished(acceptance), problem))
        return false;
    if (acceptance->readings.cut)
        sentence_add(
            &acceptance->verdict.gaps,
            "the table of links is cut short in its last line; if it is whole, end that line");
    verdict_conclude(&acceptance->verdict, &acceptance->rails[0].survey, &acceptance->run);
    return true;
}

void acceptance_free(struct acceptance *acceptance)
{
    run_free(&acceptance->run);
    criteria_free(&acceptance->criteria);
    readings_free(&acceptance->readings);
    verdict_free(&acceptance->verdict);
    survey_free(&acceptance->rails[0].survey);
    baseline_free(&acceptance->rails[0].estimates);
    for (int i = 0; i < acceptance->rails[0].history_count; i++)
        baseline_free(&acceptance->rails[0].history[i]);
}

static bool read_baseline(struct acceptance *acceptance, const struct criteria_options *given,
                          struct problem *problem)
{
    const char *path = given->baseline;
    struct acceptance earlier = {0};
    /* Half a run may hold nothing but contended readings, which anything would match. */
    bool ok = acceptance_read(&earlier, path, &(struct criteria_options){0}, problem) &&
              (acceptance_is_finished(&earlier) ||
               REFUSE(problem, "the run in \"%s\" is not whole; finish it with --resume", path)) &&
              acceptance_conclude(&earlier, problem);
    if (ok && !earlier.rails[0].estimates.hosts)
        ok = REFUSE(problem, "\"%s\" holds nothing to compare with", path);
    struct run *run = &acceptance->run;
    names_free(&run->needs);
    run->baseline_failed = verdict_status(&earlier.verdict) != STATUS_DONE;
    if (ok && !run->baseline_failed && is_folder(path) && folder_shows_failure(path))
        ok = REFUSE(problem,
                    "the verdict in \"%s\" is a failure, under other criteria than its run's; "
                    "judge that folder again without them, if they are not to count",
                    path);
    if (ok && run->baseline_failed)
        acceptance_inherit(acceptance, &earlier, given);
    acceptance->criteria.baseline = earlier.rails[0].estimates;
    earlier.rails[0].estimates = (struct baseline){0};
    acceptance_free(&earlier);
    if (!ok)
        problem_prefix(problem, "--baseline");
    return ok;
}

bool acceptance_enter_plan(struct acceptance *acceptance, struct problem *problem)
{
    const struct run *run = &acceptance->run;
    struct readings *readings = &acceptance->readings;
    int index;
    bool ok = true;
    for (size_t i = 0; ok && i < run->hosts.count; i++)
        ok = roster_add(&readings->hosts, run->hosts.items[i], &index, problem);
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
                     const struct criteria_options *given, struct problem *problem)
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
    if (problem->status != STATUS_DONE ||
        (given->baseline && !read_baseline(acceptance, given, problem)) ||
        !criteria_read(&acceptance->criteria, given, &acceptance->run, folder, &DEFAULT_TOLERANCES,
                       problem))
        return false;
    if (!path)
        return true;

    char *file = folder ? folder_file(folder, LINKS_FILE) : text_copy(path);
    bool ok = readings_read(file, &acceptance->readings, on_pass, acceptance, problem);
    if (ok && acceptance->run.scope == SCOPE_TABLE && acceptance->readings.count == 0)
        ok = acceptance->readings.cut
                 ? FAIL(problem, STATUS_INCOMPLETE, "%s: it is cut short before its first time",
                        file)
                 : REFUSE(problem, "%s: there is no time between two hosts in it", file);
    free(file);
    return ok;
}
