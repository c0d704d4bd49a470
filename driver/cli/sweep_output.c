/* Where a sweep's results go. Only a complete result replaces an existing file. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/output.h"
#include "cli/sweep.h"
#include "cluster/watchdog.h"
#include "results/terminal.h"

/* Runs that start together choose the same free name, and one of them gets it. */
#define NAME_TRIES 8

static struct result collect(struct sweep_output *output, const struct problem *outcome)
{
    struct result result = {0};
    notes_set(&result.notes, "status", "%s",
              outcome->status == STATUS_DONE     ? "complete"
              : outcome->status == STATUS_FAILED ? "corrupt"
                                                 : "incomplete");
    if (outcome->status != STATUS_DONE)
        notes_set(&result.notes, "cause", "%s", outcome->text);
    notes_set_all(&result.notes, &output->notes);
    sweep_collect(output->sweep, &result);
    return result;
}

static bool write_file(const struct sweep_output *output, const char *path, bool only_new,
                       const struct result *result, struct problem *problem)
{
    struct output file;
    if (!output_open(&file, path, problem))
        return false;
    file.only_new = only_new;
    result_writer *writer = output->settings->format == FORMAT_NETPIPE
                                ? result_write_netpipe
                                : result_writer_for(output->settings->output);
    writer(file.stream, result);
    return output_commit(&file, problem);
}

static bool is_taken(const char *path)
{
    struct stat file;
    return lstat(path, &file) == 0;
}

/* The first free name like mpi.incomplete.csv. */
static char *free_name(const char *path)
{
    const char *dot = strrchr(path, '.');
    int stem = dot && dot > path && !strchr(dot, '/') ? (int)(dot - path) : (int)strlen(path);
    char *name = text_format("%.*s.incomplete%s", stem, path, path + stem);
    for (int number = 2; is_taken(name); number++) {
        free(name);
        name = text_format("%.*s.incomplete-%d%s", stem, path, number, path + stem);
    }
    return name;
}

/* Since it was written, the file may have been removed, and its name used by another run. */
static bool owns_partial(const struct sweep_output *output)
{
    struct stat file;
    return output->partial_path && lstat(output->partial_path, &file) == 0 &&
           file.st_ino == output->partial.st_ino && file.st_size == output->partial.st_size &&
           file.st_mtime == output->partial.st_mtime;
}

/* Never under the output's own name, where another run may finish at any moment. */
static bool write_partial(struct sweep_output *output, const struct result *result,
                          struct problem *problem)
{
    bool written = false;
    if (owns_partial(output))
        written = write_file(output, output->partial_path, false, result, problem);
    else
        for (int tries = 0; !written && tries < NAME_TRIES; tries++) {
            free(output->partial_path);
            output->partial_path = free_name(output->settings->output);
            written = write_file(output, output->partial_path, true, result, problem);
        }
    if (written)
        lstat(output->partial_path, &output->partial);
    return written;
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
    if (!path)
        return;
    if (output_is_stream(path)) {
        write_file(output, path, false, result, &problem);
        problem_report(&problem);
    } else if (write_partial(output, result, &problem)) {
        /* Unlike a rename, this takes the output's name only if it is free. */
        bool moved = link(output->partial_path, path) == 0;
        if (moved)
            unlink(output->partial_path);
        notify("what was measured is in %s, marked %s", moved ? path : output->partial_path,
               notes_get(&result->notes, "status"));
    } else {
        problem_report(&problem);
    }
}

/* A precaution, and silent: if a fault lasts, the final write reports it. */
static void save_so_far(struct sweep_output *output, const struct problem *known)
{
    static const struct problem unfinished = {STATUS_INCOMPLETE, "the run did not reach its end"};
    const char *path = output->settings->output;
    if (!path || output_is_stream(path))
        return;
    pthread_mutex_lock(&output->lock);
    struct result result = collect(output, known->status == STATUS_DONE ? &unfinished : known);
    write_partial(output, &result, &(struct problem){0});
    result_free(&result);
    pthread_mutex_unlock(&output->lock);
}

static void save(void *context, enum danger danger, const struct problem *cause)
{
    struct sweep_output *output = context;
    if (danger != DANGER_END) {
        save_so_far(output, cause);
        return;
    }
    struct result result = collect(output, cause);
    /* First, in case the file's disk hangs. */
    write_table(output, &result);
    /* For good, so that no precaution follows. */
    pthread_mutex_lock(&output->lock);
    keep_unfinished(output, &result);
    result_free(&result);
}

static void checkpoint(void *context)
{
    save_so_far(context, &(struct problem){0});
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
    } else if (path && !write_file(output, path, false, &result, problem)) {
        problem->status = STATUS_INCOMPLETE;
    } else if (owns_partial(output)) {
        unlink(output->partial_path);
    }
    if (!shown && problem->status == STATUS_DONE)
        problem_set(problem, STATUS_INCOMPLETE, "cannot write the table to standard output");
    result_free(&result);
    free(output->partial_path);
}
