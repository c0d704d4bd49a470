/* Ends a run that cannot end by itself, and says where it was.
 *
 * A thread watches for progress. Shortly before the timeout it reports what this rank was doing; at
 * the timeout it aborts the job with status 3. In between, the other ranks report or save too.
 * That thread waits for no file, so a frozen file system does not hold it up.
 * There is one watchdog per process. In a simulation it has no thread and catches no signal.
 */
#ifndef PIPESWEEP_WATCHDOG_H
#define PIPESWEEP_WATCHDOG_H

#include <stdatomic.h>

#include "base/problem.h"

/* Call before MPI_Init, which can hang too. Of that only the first rank speaks, and a moment later
 * the last, if the job is still there: the first may be the one that is missing. */
void watchdog_start(double timeout_s);
void watchdog_stop(void);

/* What this host knows that may explain a stall, such as a port that is down, or "". It is said
 * once: `at_once`, or else halfway to the timeout, or if this rank ends the job sooner. */
void watchdog_hint(const char *hint, bool at_once);

/* Says who this is, such as "rank 3 on n07", once MPI has started. */
void watchdog_identify(const char *who);

/* A failure that the run has proven, and goes on after. It outranks a later stall or
 * interruption. Every rank must hear of it, since a launcher takes the first abort's status. */
void watchdog_remember(const struct problem *problem);

/* The same, for one that only this rank has seen. Until watchdog_remember, this rank is less
 * patient than the others, so that the first abort is its own. */
void watchdog_witness(const struct problem *problem);

/* Call before MPI_Finalize. If that hangs, the process still ends with the agreed status. */
void watchdog_finalizing(enum status status);

/* Marks progress, and says what a report would be about: "with rank 1 on n08, in ...". */
void watchdog_doing(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Marks progress, and the start of a wait for work that this rank cannot see and that should take
 * `expected_s`. That much longer is allowed. A `bystander` also lets the ranks at work report
 * first, since they know their peers. Holds until the next watchdog_doing. */
void watchdog_waiting(double expected_s, bool bystander);

/* Marks progress with one store, which a timed loop can afford. */
extern atomic_bool watchdog_progress;
static inline void watchdog_pulse(void)
{
    atomic_store_explicit(&watchdog_progress, true, memory_order_relaxed);
}

enum danger {
    DANGER_PAUSE, /* progress has paused, as it often does; another rank may have met an error */
    DANGER_STALL, /* for about half the timeout, so another rank may be about to abort */
    DANGER_END,   /* this rank is about to abort, and waits a few seconds at most */
};

/* `save` is called on another thread to put what has been measured on disk, once for each danger as
 * it grows. `cause` is the worst problem so far, if any. The call for the end does not wait for an
 * earlier one. `save` must not call MPI or the watchdog. NULL removes it, after any call ends. */
typedef void watchdog_save(void *context, enum danger danger, const struct problem *cause);
void watchdog_on_danger(watchdog_save *save, void *context);

/* True once SIGINT, SIGTERM or SIGHUP has come. Unless the caller then stops its measuring and
 * calls watchdog_winding_up soon, the watchdog ends the job. That call gains a few seconds. */
bool watchdog_interrupted(void);
void watchdog_winding_up(void);

/* Reports a problem that the ranks cannot agree on in order, with who this is and what it was
 * doing, saves, and aborts the job with the problem's status. */
_Noreturn void watchdog_abort(const struct problem *cause);

#endif
