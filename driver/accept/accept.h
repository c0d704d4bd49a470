/* An acceptance as rank 0 runs it: what is asked for, and what is on disk. */
#ifndef PIPESWEEP_ACCEPT_H
#define PIPESWEEP_ACCEPT_H

#include <pthread.h>

#include "accept/crew.h"
#include "verdict/folder.h"

/* As the user gave it. What is 0 or NULL comes from a resumed folder, or else from the defaults. */
struct request {
    const char *folder;
    bool resume;
    bool quiet;
    bool screen;
    const char *host;
    double duration_s;
    bool per_rank;
    const char *sizes;
    uint64_t repeats;
    uint64_t samples;
    double timeout_s;
    bool oversubscribe;
    struct criteria_options yardsticks;
};

struct session {
    const struct request *request;
    char *folder;
    bool resumed;
    struct acceptance acceptance;
    struct names stalled; /* when the run was last interrupted */
    int *member_of;       /* by host; -1 for one that is not in this launch */
    int *host_of;         /* by member */
    bool *absent;         /* by host */
    struct leaves leaves; /* as far as they are known before measuring */

    /* The journal's. The watchdog's thread reads the acceptance and these, under the lock. */
    pthread_mutex_t lock;
    FILE *stream;              /* links.csv */
    const struct round *round; /* while it is being measured */
    bool *awaited;             /* by host */
    bool saved;                /* the folder tells of a stall */
    uint32_t rounds;
    double started_s; /* on this launch's clock, so before it if the run was resumed */
    double synced_s;
};

/* prepare.c. Reads and checks everything, and writes nothing. Call session_free whatever it
 * returns. */
bool session_prepare(struct session *session, const struct job *job, const struct request *request,
                     struct workload *workload, struct problem *problem);
void session_free(struct session *session);

/* journal.c. From the moment it is open, the folder holds every finished round and says that the
 * run is incomplete, however the job ends. */
bool journal_open(struct session *session, struct crew *crew, struct problem *problem);
/* Measures a round of hosts, and has its rows on disk. */
bool journal_measure(struct session *session, struct crew *crew, const struct round *round,
                     struct problem *problem);
/* Judges the pass that has ended, and starts another. */
bool journal_next_pass(struct session *session, struct problem *problem);
double journal_elapsed_s(const struct session *session);
/* Gives the verdict in the folder, on standard output and in `problem`, which may hold the reason
 * why the run stopped early. */
void journal_close(struct session *session, struct problem *problem);

/* lead.c. Decides what to measure next, until nothing is left. */
bool session_lead(struct session *session, struct crew *crew, struct problem *problem);

#endif
