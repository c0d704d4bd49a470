#include "verdict/acceptance.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "verdict/rails.h"

bool acceptance_judge(const struct acceptance *acceptance, bool finished, const bool *absent,
                      struct judgement *judgement, struct problem *problem)
{
    if (acceptance->readings.rail != RAIL_ALL)
        return judge_rail(acceptance, finished, absent, judgement, problem);
    judge_together(acceptance, absent, judgement);
    return true;
}

/* Whether a pass's survey and estimates take the place of its rail's so far. */
static bool is_shown(const struct rail *rail, const struct verdict *pass)
{
    return rail->passes == 0 || (!rail->failed && verdict_status(pass) != STATUS_INCOMPLETE);
}

/* One without rows leaves no trace in links.csv, so it must leave none in the verdict. */
static bool pass_counts(const struct acceptance *acceptance)
{
    return readings_last(&acceptance->readings) || acceptance->verdict.passes == 0;
}

/* A soak test's pass goes over every rail. */
static void include_pass(struct verdict *verdict, const struct verdict *pass,
                         const struct rail *rail)
{
    uint32_t passes = MAX(verdict->passes, rail->passes + pass->passes);
    verdict_include(verdict, pass);
    verdict->passes = passes;
}

/* A table away from its folder has only their numbers. */
static void name_rails(struct acceptance *acceptance)
{
    const struct readings *readings = &acceptance->readings;
    struct names *rails = &acceptance->run.rails;
    while (readings->railed && (int)rails->count <= readings->rail % RAIL_ALL)
        sentence_add(rails, "rail %zu", rails->count);
}

bool acceptance_end_pass(struct acceptance *acceptance, bool finished, struct problem *problem)
{
    if (!pass_counts(acceptance))
        return true;
    name_rails(acceptance);
    struct judgement pass;
    struct rail *rail = &acceptance->rails[acceptance->readings.rail];
    bool judged = acceptance_judge(acceptance, finished, NULL, &pass, problem);
    enum status status = verdict_status(&pass.verdict);
    if (is_shown(rail, &pass.verdict)) {
        survey_free(&rail->survey);
        rail->survey = pass.survey;
        pass.survey = (struct survey){0};
        baseline_free(&rail->estimates);
        baseline_copy(&rail->estimates, &pass.estimates);
    }
    /* Format 1 compared passes without a retest, so its readings cannot show a change. */
    if (status == STATUS_DONE && rail->history_count < HISTORY_PASSES &&
        !run_has_format_1(&acceptance->run, acceptance->readings.pass))
        baseline_copy(&rail->history[rail->history_count++], &pass.estimates);
    include_pass(&acceptance->verdict, &pass.verdict, rail);
    rail->passes++;
    rail->failed |= status == STATUS_FAILED;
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

static void conclude(struct acceptance *acceptance)
{
    struct names *gaps = &acceptance->verdict.gaps;
    const struct run *run = &acceptance->run;
    if (acceptance->readings.cut)
        sentence_add(
            gaps,
            "the table of links is cut short in its last line; if it is whole, end that line");
    if (run->scope == SCOPE_TABLE && acceptance->readings.railed)
        sentence_add(gaps,
                     "a table of several rails does not say if they are all; judge its folder");
    int rails = MAX(1, (int)run->rails.count);
    int before = baselines_count(acceptance->criteria.baselines);
    if (before > 0 && before != rails)
        sentence_add(gaps,
                     "the baseline judged %d adapter%s a host and this run %d, so they cannot "
                     "be compared; launch both alike",
                     before, before == 1 ? "" : "s", rails);
    judge_ports(acceptance);
    judge_traffic(acceptance);
    verdict_conclude(&acceptance->verdict, &acceptance->rails[0].survey, run);
}

bool acceptance_conclude(struct acceptance *acceptance, struct problem *problem)
{
    if (notes_get(&acceptance->run.setup, NOTE_MEMORY))
        sentence_add(&acceptance->verdict.remarks,
                     "The buffers were in GPU memory (--memory %s). A host's fault can lie in its "
                     "GPU, or on the way there; a run without --memory tells.",
                     run_memory(&acceptance->run));
    if (notes_get(&acceptance->run.setup, NOTE_SHARED_GPUS))
        sentence_add(&acceptance->verdict.remarks, "Some ranks shared a GPU.");
    if (!acceptance_end_pass(acceptance, acceptance_is_finished(acceptance), problem))
        return false;
    conclude(acceptance);
    return true;
}

bool acceptance_preview(const struct acceptance *acceptance, struct preview *preview,
                        struct problem *problem)
{
    *preview = (struct preview){*acceptance};
    struct acceptance *view = &preview->acceptance;
    view->verdict = (struct verdict){0};
    verdict_include(&view->verdict, &acceptance->verdict);
    if (pass_counts(acceptance)) {
        struct rail *rail = &view->rails[view->readings.rail];
        if (!acceptance_judge(acceptance, false, NULL, &preview->pass, problem))
            return false;
        if (is_shown(rail, &preview->pass.verdict))
            rail->survey = preview->pass.survey;
        include_pass(&view->verdict, &preview->pass.verdict, rail);
        rail->passes++;
    }
    conclude(view);
    return true;
}

void preview_free(struct preview *preview)
{
    verdict_free(&preview->acceptance.verdict);
    judgement_free(&preview->pass);
}

void acceptance_free(struct acceptance *acceptance)
{
    run_free(&acceptance->run);
    criteria_free(&acceptance->criteria);
    inventory_free(&acceptance->inventory);
    readings_free(&acceptance->readings);
    verdict_free(&acceptance->verdict);
    for (struct rail *rail = acceptance->rails; rail < acceptance->rails + RAIL_SLOTS; rail++) {
        survey_free(&rail->survey);
        baseline_free(&rail->estimates);
        for (int i = 0; i < rail->history_count; i++)
            baseline_free(&rail->history[i]);
    }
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
    if (ok && strcmp(run_memory(run), run_memory(&earlier.run)) != 0)
        ok = REFUSE(problem,
                    "the run in \"%s\" has --memory %s and this one %s, so they cannot be compared",
                    path, run_memory(&earlier.run), run_memory(run));
    names_free(&run->needs);
    run->baseline_failed = verdict_status(&earlier.verdict) != STATUS_DONE;
    if (ok && !run->baseline_failed && is_folder(path) && folder_shows_failure(path))
        ok = REFUSE(problem,
                    "the verdict in \"%s\" is a failure, under other criteria than its run's; "
                    "judge that folder again without them, if they are not to count",
                    path);
    if (ok && run->baseline_failed)
        acceptance_inherit(acceptance, &earlier, given);
    for (int rail = 0; rail < RAIL_SLOTS; rail++)
        baseline_copy(&acceptance->criteria.baselines[rail], &earlier.rails[rail].estimates);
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

/* A host that lacks a row is owed no measurement on that rail, so the file must be whole. */
static void read_inventory(struct acceptance *acceptance, const char *folder,
                           struct problem *problem)
{
    char *file = folder_file(folder, ADAPTERS_FILE);
    const struct names *hosts = &acceptance->inventory.hosts.names;
    bool ok = inventory_read(file, &acceptance->inventory, problem) &&
              (inventory_count(&acceptance->inventory) >= acceptance->run.ports ||
               REFUSE(problem, "%s: rows are missing from it", file));
    for (size_t i = 0; ok && !acceptance->run.per_rank && i < hosts->count; i++)
        ok = roster_find(&acceptance->readings.hosts, hosts->items[i]) >= 0 ||
             REFUSE(problem, "%s: \"%s\" is not a host of this run", file, hosts->items[i]);
    free(file);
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
    if (folder && acceptance->run.has_inventory && problem->status == STATUS_DONE)
        read_inventory(acceptance, folder, problem);
    if (problem->status != STATUS_DONE ||
        (given->baseline && !read_baseline(acceptance, given, problem)) ||
        !criteria_read(&acceptance->criteria, given, &acceptance->run, folder, &DEFAULT_TOLERANCES,
                       problem))
        return false;
    limits_set_memory(&acceptance->criteria.limits, run_memory(&acceptance->run));
    if (!path)
        return true;

    char *file = folder ? folder_file(folder, LINKS_FILE) : text_copy(path);
    bool ok = readings_read(file, &acceptance->readings, on_pass, acceptance, problem);
    if (ok && acceptance->run.scope == SCOPE_TABLE && acceptance->verdict.passes == 0 &&
        acceptance->readings.count == 0)
        ok = acceptance->readings.cut
                 ? FAIL(problem, STATUS_INCOMPLETE, "%s: it is cut short before its first time",
                        file)
                 : REFUSE(problem, "%s: there is no time between two hosts in it", file);
    free(file);
    return ok;
}
