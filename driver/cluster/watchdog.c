#include "cluster/watchdog.h"

#include <errno.h>
#include <math.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "cluster/launcher.h"
#include "modules/support/platform.h"

#define TICK_S 0.05
/* Open MPI's launcher follows SIGTERM with SIGKILL after a second. */
#define INTERRUPT_PATIENCE_S 0.6
#define WINDING_UP_PATIENCE_S 5
#define SAVING_PATIENCE_S 5
#define ABORT_PATIENCE_S 5
#define FINALIZE_PATIENCE_S 30
/* The share of the usual patience that a rank has while it alone knows of a failure. */
#define WITNESS_SHARE 0.75

atomic_bool watchdog_progress;
static atomic_bool interrupted;
static atomic_bool winding_up;

static struct {
    /* Set at the start. */
    pthread_t thread;
    double timeout_s;
    sigset_t signals;

    pthread_mutex_t lock; /* over everything below; held across I/O only once the job is ending */
    pthread_cond_t wake;
    bool running;
    bool mpi_running;
    bool finished;
    bool bystander;
    bool witness;
    struct launcher launcher;
    double slack_s;
    struct problem known;
    char who[320];
    char doing[512];
    char hint[512];
    watchdog_save *save;
    void *context;
    bool saving; /* as a precaution */
    pthread_cond_t saved;
    enum danger danger; /* the greatest that this pause has brought, */
    bool warned;        /* if any */
} dog = {.lock = PTHREAD_MUTEX_INITIALIZER,
         .wake = PTHREAD_COND_INITIALIZER,
         .saved = PTHREAD_COND_INITIALIZER};

/* The time between a report and the abort. */
static double grace_s(void)
{
    return fmin(1, dog.timeout_s / 4);
}

static struct timespec from_now(double seconds)
{
    struct timespec until;
    timespec_get(&until, TIME_UTC);
    int64_t nanoseconds = until.tv_nsec + (int64_t)(seconds * 1e9);
    return (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

static void sleep_until(struct timespec until)
{
    while (clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &until, NULL) == EINTR)
        continue;
}

static pthread_t start_thread(void *(*work)(void *argument), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, argument) != 0) {
        notify("cannot start a thread for the watchdog");
        _exit((int)status_worse(STATUS_INCOMPLETE, dog.known.status));
    }
    return thread;
}

/* A message can block, and MPI_Abort can hang on a dead network. An alarm would not do, since its
 * signal may be left to the thread that is stuck. */
static void *exit_regardless(void *status)
{
    sleep_until(from_now(SAVING_PATIENCE_S + ABORT_PATIENCE_S));
    _exit(*(enum status *)status);
}

static void *save_last(void *cause)
{
    if (dog.save)
        dog.save(dog.context, DANGER_END, cause);
    fflush(stdout);
    return NULL;
}

static void give_hint(void)
{
    if (*dog.hint)
        notify("%s: %s", dog.who, dog.hint);
    *dog.hint = '\0';
}

/* Call with the lock held. Keeping it stops the main thread at its next step. The other ranks get
 * `delay_s` to report and save. */
static _Noreturn void end_job(const struct problem *cause, double delay_s)
{
    struct problem report;
    problem_set(&report, cause->status, "%s: %s (%s%s)", dog.who, cause->text,
                dog.bystander ? "waiting for other ranks; last " : "", dog.doing);
    bool outranked = status_worse(report.status, dog.known.status) != report.status;
    struct problem *worst = outranked ? &dog.known : &report;
    if (platform.real_hosts)
        start_thread(exit_regardless, &worst->status);
    give_hint();
    if (dog.mpi_running || dog.launcher.rank == 0)
        problem_report(&report);
    else if (dog.launcher.rank == dog.launcher.ranks - 1)
        notify("%s: gave up waiting for MPI to start; the fault may be on any host", dog.who);
    if (outranked)
        problem_report(worst);
    if (platform.real_hosts) {
        struct timespec earliest = from_now(delay_s);
        struct timespec latest = from_now(fmin(dog.timeout_s / 2, SAVING_PATIENCE_S));
        if (pthread_timedjoin_np(start_thread(save_last, worst), NULL, &latest) != 0)
            notify("%s: gave up writing the results; does the file system answer?", dog.who);
        sleep_until(earliest);
    }
    /* MPI_Abort keeps the status where _exit loses it. In SimGrid it is the other way round. */
    if (dog.mpi_running && platform.real_hosts)
        MPI_Abort(MPI_COMM_WORLD, (int)worst->status);
    _exit((int)worst->status);
}

void watchdog_abort(const struct problem *cause)
{
    /* What one rank refuses, all are likely to; once is enough. */
    if (cause->status == STATUS_USAGE && dog.launcher.rank != 0 && platform.real_hosts) {
        watchdog_pulse();
        sleep_until(from_now(2 * grace_s()));
    }
    if (platform.real_hosts)
        pthread_mutex_lock(&dog.lock);
    end_job(cause, grace_s());
}

static void *save_early(void *unused)
{
    pthread_mutex_lock(&dog.lock);
    enum danger danger = dog.danger;
    struct problem known = dog.known;
    pthread_mutex_unlock(&dog.lock);
    dog.save(dog.context, danger, &known);
    pthread_mutex_lock(&dog.lock);
    dog.saving = false;
    pthread_cond_signal(&dog.saved);
    pthread_mutex_unlock(&dog.lock);
    return unused;
}

/* Ignores this rank's slack, since the ranks at work have none. */
static void take_precautions(double quiet_s)
{
    bool paused = quiet_s > grace_s() / 2;
    enum danger danger = quiet_s > (dog.timeout_s - grace_s()) / 2 ? DANGER_STALL : DANGER_PAUSE;
    dog.warned &= paused;
    if (danger == DANGER_STALL)
        give_hint();
    if (!paused || !dog.save || dog.saving || (dog.warned && danger <= dog.danger))
        return;
    dog.saving = dog.warned = true;
    dog.danger = danger;
    pthread_detach(start_thread(save_early, NULL));
}

static void end_if_due(double quiet_s, double interrupted_s)
{
    bool told = interrupted_s > (winding_up ? WINDING_UP_PATIENCE_S : INTERRUPT_PATIENCE_S);
    if (dog.finished) {
        if (!told && quiet_s <= fmin(dog.timeout_s, FINALIZE_PATIENCE_S))
            return;
        start_thread(exit_regardless, &dog.known.status);
        notify("%s: MPI_Finalize does not return; the results are not affected", dog.who);
        _exit((int)dog.known.status);
    }
    if (told)
        end_job(&(struct problem){STATUS_INCOMPLETE, "interrupted"},
                grace_s() / (dog.witness ? 8 : 4));
    double patience_s = dog.timeout_s - grace_s();
    if (quiet_s > (dog.witness ? WITNESS_SHARE * patience_s : patience_s + dog.slack_s)) {
        struct problem cause;
        problem_set(&cause, STATUS_INCOMPLETE, "stalled: no progress within the timeout of %g s",
                    dog.timeout_s);
        end_job(&cause, grace_s());
    }
}

/* Sleeps, without the lock; false when it is time to stop. */
static bool tick(void)
{
    struct timespec until = from_now(TICK_S);
    if (dog.running)
        pthread_cond_timedwait(&dog.wake, &dog.lock, &until);
    return dog.running;
}

static void *watch(void *unused)
{
    double quiet_s = 0;
    double interrupted_s = 0;
    pthread_sigmask(SIG_BLOCK, &dog.signals, NULL);
    pthread_mutex_lock(&dog.lock);
    for (double before_s = clock_seconds(); tick();) {
        /* A thread that waits for a frozen file system runs no handler, so its signal stays. */
        if (sigtimedwait(&dog.signals, NULL, &(struct timespec){0}) > 0)
            interrupted = true;
        /* A job that was suspended as a whole has not stalled, so a long tick counts as short. */
        double now_s = clock_seconds();
        double passed_s = fmin(now_s - before_s, 4 * TICK_S);
        before_s = now_s;
        quiet_s = atomic_exchange(&watchdog_progress, false) ? 0 : quiet_s + passed_s;
        interrupted_s += interrupted ? passed_s : 0;
        end_if_due(quiet_s, interrupted_s);
        take_precautions(quiet_s);
    }
    pthread_mutex_unlock(&dog.lock);
    return unused;
}

static void on_interrupt(int signal_number)
{
    (void)signal_number;
    interrupted = true;
}

static void catch_signal(int signal_number)
{
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    struct sigaction before;
    /* Under nohup, a hang-up is meant to be ignored. */
    if (signal_number == SIGHUP &&
        (sigaction(SIGHUP, NULL, &before) != 0 || before.sa_handler == SIG_IGN))
        return;
    sigaction(signal_number, &action, NULL);
    sigaddset(&dog.signals, signal_number);
}

void watchdog_start(double timeout_s)
{
    dog.timeout_s = timeout_s;
    gethostname(dog.who, sizeof dog.who - 1);
    if (launcher_node_name())
        snprintf(dog.who, sizeof dog.who, "%s", launcher_node_name());
    watchdog_doing("starting MPI, which waits for every rank; is some host down or cut off?");
    if (!platform.real_hosts)
        return;
    dog.launcher = launcher_detect();
    dog.slack_s = dog.launcher.rank == 0 ? 0 : 2 * grace_s();
    sigemptyset(&dog.signals);
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    catch_signal(SIGHUP);
    dog.running = true;
    dog.thread = start_thread(watch, NULL);
}

void watchdog_stop(void)
{
    if (!dog.running)
        return;
    pthread_mutex_lock(&dog.lock);
    dog.running = false;
    pthread_cond_signal(&dog.wake);
    pthread_mutex_unlock(&dog.lock);
    pthread_join(dog.thread, NULL);
}

void watchdog_hint(const char *hint, bool at_once)
{
    pthread_mutex_lock(&dog.lock);
    snprintf(dog.hint, sizeof dog.hint, "%s", hint);
    if (at_once)
        give_hint();
    pthread_mutex_unlock(&dog.lock);
}

void watchdog_identify(const char *who)
{
    pthread_mutex_lock(&dog.lock);
    snprintf(dog.who, sizeof dog.who, "%s", who);
    dog.mpi_running = true;
    pthread_mutex_unlock(&dog.lock);
}

void watchdog_remember(const struct problem *problem)
{
    pthread_mutex_lock(&dog.lock);
    dog.known = *problem;
    dog.witness = false;
    pthread_mutex_unlock(&dog.lock);
}

void watchdog_witness(const struct problem *problem)
{
    pthread_mutex_lock(&dog.lock);
    if (dog.known.status == STATUS_DONE) {
        dog.known = *problem;
        dog.witness = true;
    }
    pthread_mutex_unlock(&dog.lock);
}

void watchdog_finalizing(enum status status)
{
    watchdog_pulse();
    pthread_mutex_lock(&dog.lock);
    dog.finished = true;
    dog.known.status = status;
    pthread_mutex_unlock(&dog.lock);
}

void watchdog_doing(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&dog.lock);
    vsnprintf(dog.doing, sizeof dog.doing, format, arguments);
    dog.slack_s = 0;
    dog.bystander = false;
    watchdog_pulse();
    pthread_mutex_unlock(&dog.lock);
    va_end(arguments);
}

void watchdog_waiting(double expected_s, bool bystander)
{
    pthread_mutex_lock(&dog.lock);
    dog.slack_s = expected_s + (bystander ? 1.5 * grace_s() : 0);
    dog.bystander = bystander;
    watchdog_pulse();
    pthread_mutex_unlock(&dog.lock);
}

void watchdog_on_danger(watchdog_save *save, void *context)
{
    /* Simulated ranks may share these variables. */
    if (!platform.real_hosts)
        return;
    pthread_mutex_lock(&dog.lock);
    while (dog.saving)
        pthread_cond_wait(&dog.saved, &dog.lock);
    dog.save = save;
    dog.context = context;
    pthread_mutex_unlock(&dog.lock);
}

bool watchdog_interrupted(void)
{
    return interrupted;
}

void watchdog_winding_up(void)
{
    winding_up = true;
}
