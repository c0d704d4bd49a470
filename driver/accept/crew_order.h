/* Inside the crew: what rank 0 broadcasts, and how the members answer. */
#ifndef PIPESWEEP_CREW_ORDER_H
#define PIPESWEEP_CREW_ORDER_H

#include "accept/crew.h"

#define NOBODY (-1)

enum task {
    TASK_CALIBRATE,
    TASK_MEASURE,
    TASK_LOAD,
    TASK_STOCK,
    TASK_PAUSE,
    TASK_LEAVE,
};

struct order {
    enum task task;
    bool failed;   /* for good, so that a later stall must not hide it */
    bool together; /* several pairs, which take each step at the same time */
    uint64_t number;
    double step_s;     /* what the slowest step of a pair has taken so far */
    double duration_s; /* of a pause, or of one run of a load */
    size_t flows;      /* of a load, which are broadcast next */
    int turn;
    bool fresh; /* the load's first run, before which the flows' latencies are measured */
    struct pace paces[READING_SIZES_MAX];
    struct part {
        int partner; /* in a load, any one of them */
        bool first;
    } parts[]; /* by member */
};

/* On rank 0: gives the members at work their parts in a round, and the rest none. */
void crew_cast(struct crew *crew, const struct round *round);
/* On rank 0: broadcasts the order with this task. The caller then does its own part. */
void crew_order(struct crew *crew, enum task task);

bool crew_at_work(const struct crew *crew, int member);
/* On rank 0: tells `waiting`, if it is set. */
void crew_await(const struct crew *crew, int member, bool awaited);

/* Every member at work sends a report, which can be empty. Rank 0 waits for them all, `expected_s`
 * longer than the timeout, and hands each to `take`, its own included. `most_bytes` is read there.
 */
struct report {
    const void *data;
    size_t bytes;
    size_t most_bytes;
    void (*take)(void *context, int member, const void *data);
    void *context;
};
void crew_report(const struct crew *crew, struct report report, double expected_s);
/* A barrier in which rank 0 knows who is missing. */
void crew_line_up(const struct crew *crew, double expected_s);

/* A member's part in an order, on every rank but 0. */
void crew_serve_pairs(struct crew *crew);
void crew_serve_load(struct crew *crew);

#endif
