/* An acceptance as rank 0 runs it: what is asked for, and what is on disk. */
#ifndef PIPESWEEP_SESSION_H
#define PIPESWEEP_SESSION_H

#include <pthread.h>

#include "accept/schedule.h"
#include "verdict/acceptance.h"

struct crew;
struct stock;
struct workload;

/* As the user gave it. What is 0 or NULL comes from a resumed folder, or else from the defaults. */
struct request {
    const char *folder;
    bool resume;
    bool quiet;
    bool screen;
    const char *host;
    double duration_s;
    const char *adapters;
    const char *memory;
    bool per_rank;
    const char *sizes;
    uint64_t repeats;
    uint64_t samples;
    double timeout_s;
    bool oversubscribe;
    struct criteria_options criteria;
};

struct session {
    const struct request *request;
    char *folder;
    bool resumed;
    struct acceptance acceptance;
    struct names stalled; /* when the run was last interrupted */
    int members;
    int *host_of;                /* by member */
    int (*member_of)[RAILS_MAX]; /* by host and rail; -1 where this launch has none */
    bool *absent;                /* by host: it cannot take part on the present rail */

    /* The journal's. The watchdog's threads read the acceptance and these, under the lock. */
    pthread_mutex_t lock;
    struct crew *crew;
    FILE *stream;              /* links.csv */
    const struct round *round; /* while it is being measured */
    bool *awaited;             /* by member */
    bool saved;                /* run.csv tells of a stall, */
    bool judged;               /* and so does the verdict in the folder */
    bool corrupt;              /* some round has had wrong data */
    uint32_t rounds;
    double started_s; /* on this launch's clock, so before it if the run was resumed */
    double synced_s;
};

/* prepare.c. Reads and checks everything, and writes nothing. Call session_free whatever it
 * returns. */
bool session_prepare(struct session *session, struct stock *const *stocks,
                     const struct request *request, struct workload *workload,
                     struct problem *problem);
/* Sets `absent` for the rail of the readings. */
void session_enter_rail(struct session *session);
void session_free(struct session *session);

/* reopen.c, for session_prepare. Reads the criteria, and any run that is to be continued. */
bool session_open_folder(struct session *session, struct problem *problem);

/* rounds.c, for the journal. Has the crew measure a round of hosts, and gives the readings: of a
 * load in `flows`, else in `rows`. */
struct measured {
    struct reading *rows;
    struct flow_reading *flows;
    size_t count;
};
struct measured session_measure(struct session *session, const struct round *round);

/* journal.c. From the moment it is open, the folder holds every finished round and says that the
 * run is incomplete, however the job ends. */
bool journal_open(struct session *session, struct crew *crew, struct problem *problem);
/* Measures a round of hosts, and has its rows on disk. */
bool journal_measure(struct session *session, const struct round *round, struct problem *problem);
/* Lets time pass between retests. */
void journal_pause(struct session *session, double seconds);
/* Tells the watchdog that planning or judging may take a while. */
void journal_think(struct session *session, const char *doing);
/* From now on, however the job ends, it ends as failed. */
void journal_note_failure(struct session *session);
/* Reads the adapters' state and counters, and has them on disk. */
bool journal_take_stock(struct session *session, struct problem *problem);
/* Judges the pass that has ended, and starts one on this rail. */
bool journal_next_pass(struct session *session, int rail, struct problem *problem);
double journal_elapsed_s(const struct session *session);
/* Gives the verdict in the folder, on standard output and in `problem`, which may hold the reason
 * why the run stopped early. */
void journal_close(struct session *session, struct problem *problem);

/* lead.c. Decides what to measure next, until nothing is left. It reaches the ranks only through
 * the journal. */
bool session_lead(struct session *session, struct problem *problem);

#endif
