/* The notes that let a reader tell later how a number was made. */
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "cluster/environment.h"
#include "cluster/job.h"
#include "modules/support/platform.h"

static void note_built(struct notes *notes, const char *key, struct text_builder *builder)
{
    char *text = text_end(builder);
    if (*text)
        notes_set(notes, key, "%s", text);
    free(text);
}

static void note_pairs(const struct job *job, const struct matching *matching,
                       const struct seat *seats, struct notes *notes)
{
    bool *paired = allocate(job->control.ranks, sizeof *paired);
    struct text_builder list;
    text_begin(&list);
    for (size_t i = 0; i < matching->count; i++) {
        int first = matching->pairs[i].initiator;
        int second = matching->pairs[i].responder;
        paired[first] = paired[second] = true;
        fprintf(list.stream, "%sranks %d and %d on %s", i ? " | " : "", first, second,
                job_host(job, first));
        if (job->host_of[first] == job->host_of[second])
            fprintf(list.stream, " (%s)", seats_relation(&seats[first], &seats[second]));
        else
            fprintf(list.stream, " and %s (other host)", job_host(job, second));
    }
    note_built(notes, "pairs", &list);

    text_begin(&list);
    for (int rank = 0, count = 0; matching->count > 0 && rank < job->control.ranks; rank++)
        if (!paired[rank])
            fprintf(list.stream, "%srank %d on %s sits out", count++ ? " | " : "", rank,
                    job_host(job, rank));
    note_built(notes, "unpaired", &list);
    free(paired);
}

static void note_machine(const struct job *job, const struct seat *seats, struct notes *notes)
{
    struct text_builder list;
    text_begin(&list);
    for (int rank = 0; rank < job->control.ranks; rank++)
        fprintf(list.stream, "%srank %d cpu %s", rank ? " | " : "", rank, seats[rank].cpus);
    note_built(notes, "bindings", &list);
    if (job->oversubscribed)
        notes_set(notes, "oversubscribed", "ranks share cores, so times include the scheduler's");
    notes_set(notes, "cpu", "%s", job->cpu);
    if (job->last_cache_bytes)
        notes_set(notes, "last-level cache", "%s", format_bytes(job->last_cache_bytes).text);
    struct utsname system;
    if (uname(&system) == 0)
        notes_set(notes, "kernel", "%s %s", system.sysname, system.release);
}

void job_describe(const struct job *job, const char *command, const struct matching *matching,
                  struct notes *notes)
{
    struct seat *seats = control_gather(&job->control, &job->seat, sizeof job->seat);
    if (!seats)
        return;
    char date[32];
    struct tm now;
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &now));
    notes_set(notes, "command", "%s", command);
    notes_set(notes, "date", "%s", date);
    notes_set(notes, "program", "pipesweep %s", PIPESWEEP_VERSION);
    notes_set(notes, "mpi", "%s", mpi_library().text);
    notes_set(notes, "ranks", "%d", job->control.ranks);
    char *hosts = names_join(&job->hosts, " ");
    notes_set(notes, "hosts", "%s", hosts);
    free(hosts);

    if (matching)
        note_pairs(job, matching, seats, notes);
    if (!platform.real_hosts)
        notes_set(notes, "simulated", "all times are simulated");
    else
        note_machine(job, seats, notes);
    environment_record(environ, notes);
    free(seats);
}
