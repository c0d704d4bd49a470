#include "cluster/watchdog.h"

#include <math.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "modules/support/platform.h"

#define TICK_S 0.05
/* Open MPI's launcher follows SIGTERM with SIGKILL after a second. */
#define INTERRUPT_PATIENCE_S 0.6
#define FINALIZE_PATIENCE_S 30

atomic_bool watchdog_progress;
static atomic_bool interrupted;
static atomic_bool winding_up;
static atomic_int alarm_status = STATUS_INCOMPLETE;

static struct {
    pthread_mutex_t lock; /* over everything below but the thread */
    pthread_cond_t wake;
    pthread_t thread;
    bool running;
    bool mpi_running;
    bool finished;
    bool bystander;
    double timeout_s;
    double slack_s;
    struct problem known;
    char who[320];
    char doing[512];
    void (*save)(void *context, const struct problem *cause);
    void *context;
} dog = {.lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};

/* The time between a report and the abort. */
static double grace_s(void)
{
    return fmin(1, dog.timeout_s / 4);
}

/* Call with the lock held. Keeping it stops the other thread at its next step. */
static _Noreturn void end_job(const struct problem *cause)
{
    struct problem report = *cause;
    problem_set(&report, cause->status, "%s: %s (%s%s)", dog.who, cause->text,
                dog.bystander ? "waiting for other ranks; last " : "", dog.doing);
    problem_report(&report);
    if (status_worse(report.status, dog.known.status) != report.status) {
        report = dog.known;
        problem_report(&report);
    }
    if (dog.save)
        dog.save(dog.context, &report);
    fflush(stdout);
    if (platform.real_hosts) {
        usleep((useconds_t)(grace_s() * 1e6));
        /* MPI_Abort keeps the status where _exit loses it, but it can hang on a dead network. */
        alarm_status = (int)report.status;
        alarm(5);
    }
    if (dog.mpi_running)
        MPI_Abort(MPI_COMM_WORLD, (int)report.status);
    _exit((int)report.status);
}

void watchdog_give_way(void)
{
    watchdog_pulse();
    if (platform.real_hosts)
        usleep((useconds_t)(2 * grace_s() * 1e6));
}

void watchdog_abort(const struct problem *cause)
{
    if (platform.real_hosts)
        pthread_mutex_lock(&dog.lock);
    end_job(cause);
}

/* Sleeps, without the lock; false when it is time to stop. */
static bool tick(void)
{
    struct timespec until;
    timespec_get(&until, TIME_UTC);
    until.tv_nsec += (long)(TICK_S * 1e9);
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    if (dog.running)
        pthread_cond_timedwait(&dog.wake, &dog.lock, &until);
    return dog.running;
}

static void *watch(void *unused)
{
    double quiet_s = 0;
    double interrupted_s = 0;
    bool saved = false;
    struct problem cause;
    pthread_mutex_lock(&dog.lock);
    for (double before_s = clock_seconds(); tick();) {
        /* A job that was suspended as a whole has not stalled, so a long tick counts as short. */
        double now_s = clock_seconds();
        double passed_s = fmin(now_s - before_s, 4 * TICK_S);
        before_s = now_s;
        quiet_s = atomic_exchange(&watchdog_progress, false) ? 0 : quiet_s + passed_s;
        interrupted_s += interrupted && !winding_up ? passed_s : 0;

        if (dog.finished && quiet_s > fmin(dog.timeout_s, FINALIZE_PATIENCE_S)) {
            notify("%s: MPI_Finalize does not return; the results are not affected", dog.who);
            _exit((int)dog.known.status);
        }
        if (dog.finished)
            continue;
        if (interrupted_s > INTERRUPT_PATIENCE_S) {
            problem_set(&cause, STATUS_INCOMPLETE, "interrupted");
            dog.timeout_s = grace_s();
            end_job(&cause);
        }
        if (quiet_s > dog.timeout_s - grace_s() + dog.slack_s) {
            problem_set(&cause, STATUS_INCOMPLETE,
                        "stalled: no progress within the timeout of %g s", dog.timeout_s);
            end_job(&cause);
        }
        bool paused = quiet_s > grace_s() / 2;
        if (paused && !saved && dog.save)
            dog.save(dog.context, NULL);
        saved = paused;
    }
    pthread_mutex_unlock(&dog.lock);
    return unused;
}

static void on_interrupt(int signal_number)
{
    (void)signal_number;
    interrupted = true;
}

static void on_alarm(int signal_number)
{
    (void)signal_number;
    _exit(alarm_status);
}

static void catch_signal(int signal_number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    struct sigaction before;
    /* Under nohup, a hang-up is meant to be ignored. */
    if (signal_number != SIGHUP ||
        (sigaction(SIGHUP, NULL, &before) == 0 && before.sa_handler != SIG_IGN))
        sigaction(signal_number, &action, NULL);
}

void watchdog_start(double timeout_s)
{
    dog.timeout_s = timeout_s;
    gethostname(dog.who, sizeof dog.who - 1);
    watchdog_doing("starting MPI");
    if (!platform.real_hosts)
        return;
    catch_signal(SIGINT, on_interrupt);
    catch_signal(SIGTERM, on_interrupt);
    catch_signal(SIGHUP, on_interrupt);
    catch_signal(SIGALRM, on_alarm);
    dog.running = true;
    if (pthread_create(&dog.thread, NULL, watch, NULL) != 0) {
        notify("cannot start the watchdog's thread");
        _exit(STATUS_INCOMPLETE);
    }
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

void watchdog_on_danger(void (*save)(void *context, const struct problem *cause), void *context)
{
    /* Simulated ranks may share these variables. */
    if (!platform.real_hosts)
        return;
    pthread_mutex_lock(&dog.lock);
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
