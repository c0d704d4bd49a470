/* Where a sweep's results go. Only a complete result replaces an existing file. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/output.h"
#include "cli/sweep.h"
#include "cluster/watchdog.h"
#include "results/terminal.h"

static struct result collect(struct sweep_output *output, const struct problem *outcome)
{
    struct result result = {0};
    notes_set(&result.notes, "status", "%s",
              outcome->status == STATUS_DONE     ? "complete"
              : outcome->status == STATUS_FAILED ? "corrupt"
                                                 : "incomplete");
    if (outcome->status != STATUS_DONE)
        notes_set(&result.notes, "cause", "%s", outcome->text);
    for (size_t i = 0; i < output->notes.count; i++)
        notes_set(&result.notes, output->notes.items[i].key, "%s", output->notes.items[i].value);
    sweep_collect(output->sweep, &result);
    return result;
}

static bool write_file(const struct sweep_output *output, const char *path,
                       const struct result *result, struct problem *problem)
{
    struct output file;
    if (!output_open(&file, path, problem))
        return false;
    (output->settings->format == FORMAT_NETPIPE ? result_write_netpipe : result_write)(file.stream,
                                                                                       result);
    return output_commit(&file, problem);
}

/* The output's own name if that is free, else the first free one like mpi.incomplete.csv. */
static char *free_name(const char *path)
{
    const char *dot = strrchr(path, '.');
    int stem = dot && dot > path && !strchr(dot, '/') ? (int)(dot - path) : (int)strlen(path);
    char *name = text_copy(path);
    for (int number = 1; access(name, F_OK) == 0; number++) {
        free(name);
        name = number == 1 ? text_format("%.*s.incomplete%s", stem, path, path + stem)
                           : text_format("%.*s.incomplete-%d%s", stem, path, number, path + stem);
    }
    return name;
}

static bool write_partial(struct sweep_output *output, const struct result *result,
                          struct problem *problem)
{
    const char *path = output->settings->output;
    if (!output->partial_path)
        output->partial_path = output_is_stream(path) ? text_copy(path) : free_name(path);
    return write_file(output, output->partial_path, result, problem);
}

static bool write_table(const struct sweep_output *output, const struct result *result)
{
    if (output->settings->output && output_is_standard(output->settings->output))
        return true;
    const char **contests = allocate(result->curve_count, sizeof *contests);
    for (size_t i = 0; i < result->curve_count; i++)
        contests[i] = output->sweep->tracks[i].series->contest;
    struct text_builder table;
    terminal_write(text_begin(&table), result, contests);
    text_print(&table, stdout);
    free(contests);
    return !ferror(stdout);
}

static void keep_unfinished(struct sweep_output *output, const struct result *result)
{
    struct problem problem = {0};
    const char *path = output->settings->output;
    if (path && !write_partial(output, result, &problem))
        problem_report(&problem);
    else if (path && !output_is_stream(path))
        notify("what was measured is in %s, marked %s", output->partial_path,
               notes_get(&result->notes, "status"));
}

/* With a cause these are the last words. Without, it is a precaution, and silent. */
static void save(void *context, const struct problem *cause)
{
    static const struct problem unfinished = {STATUS_INCOMPLETE, "the run did not reach its end"};
    struct sweep_output *output = context;
    const char *path = output->settings->output;
    if (!cause && (!path || output_is_stream(path)))
        return;
    pthread_mutex_lock(&output->lock);
    struct result result = collect(output, cause ? cause : &unfinished);
    if (cause) {
        keep_unfinished(output, &result);
        write_table(output, &result);
    } else {
        /* If the fault lasts, the final write reports it. */
        write_partial(output, &result, &(struct problem){0});
    }
    result_free(&result);
    pthread_mutex_unlock(&output->lock);
}

static void checkpoint(void *context)
{
    save(context, NULL);
}

void sweep_output_attach(struct sweep_output *output, struct sweep *sweep)
{
    output->sweep = sweep;
    output->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    sweep->checkpoint = checkpoint;
    sweep->context = output;
    watchdog_on_danger(save, output);
}

void sweep_output_finish(struct sweep_output *output, struct problem *problem)
{
    watchdog_on_danger(NULL, NULL);
    watchdog_winding_up();
    watchdog_doing("writing the results");
    const char *path = output->settings->output;
    struct result result = collect(output, problem);
    /* First, in case the file's disk hangs. */
    bool shown = write_table(output, &result);
    if (problem->status != STATUS_DONE) {
        keep_unfinished(output, &result);
    } else if (path && !write_file(output, path, &result, problem)) {
        problem->status = STATUS_INCOMPLETE;
    } else if (path && output->partial_path && strcmp(output->partial_path, path) != 0) {
        unlink(output->partial_path);
    }
    if (!shown && problem->status == STATUS_DONE)
        problem_set(problem, STATUS_INCOMPLETE, "cannot write the table to standard output");
    result_free(&result);
    free(output->partial_path);
}
