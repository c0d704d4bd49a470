#include "cluster/contention.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "modules/support/platform.h"

/* A quiet host's daemons take less than this share of a core, and less than this in all. */
#define NOTABLE_SHARE 0.05
#define NOTABLE_S 0.01

struct contention contention_read(void)
{
    struct contention now = {.clock_s = 1e-9 * (double)clock_ns()};
    /* Nanoseconds on the core, then in its queue (the kernel's sched-stats.rst). */
    FILE *file = fopen("/proc/thread-self/schedstat", "r");
    char line[128];
    if (file && fgets(line, sizeof line, file)) {
        char *rest;
        strtod(line, &rest);
        now.queued_s = 1e-9 * strtod(rest, NULL);
    }
    if (file)
        fclose(file);
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    now.preemptions = (double)usage.ru_nivcsw;
    now.sleeps = (double)usage.ru_nvcsw;
    return now;
}

void contention_note(const struct job *job, struct contention before, bool working,
                     struct notes *notes)
{
    if (!platform.real_hosts || job->oversubscribed)
        return;
    struct contention now = contention_read();
    /* A rank that wakes from a sleep queues too, even for an idle core. */
    double preemptions = now.preemptions - before.preemptions;
    double lost_s = (now.queued_s - before.queued_s) * preemptions /
                    fmax(preemptions + now.sleeps - before.sleeps, 1);
    double share = working && lost_s > NOTABLE_S ? lost_s / (now.clock_s - before.clock_s) : 0;
    double *shares = control_gather(&job->control, &share, sizeof share);
    int worst = 0;
    for (int rank = 1; shares && rank < job->control.ranks; rank++)
        if (shares[rank] > shares[worst])
            worst = rank;
    if (shares && shares[worst] > NOTABLE_SHARE)
        notes_set(notes, NOTE_DISTURBED,
                  "other processes or threads had the core of rank %d on %s for %.0f%% of the time",
                  worst, job_host(job, worst), 100 * shares[worst]);
    free(shares);
}
