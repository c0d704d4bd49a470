/* The crew's life: set-up, orders and reports, dismissal. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "accept/crew_order.h"
#include "base/memory.h"
#include "cluster/memory/devices.h"
#include "cluster/watchdog.h"
#include "modules/support/platform.h"

static const struct problem failed_verdict = {STATUS_FAILED, "the verdict had failed before"};

/* Containers or namespaces on one machine each believe that they have its cores to themselves. */
static bool find_shared_cores(const struct crew *crew)
{
    struct core {
        char kernel[40];
        char cpus[sizeof crew->job->seat.cpus];
    } own = {0};
    FILE *boot = platform.real_hosts ? fopen("/proc/sys/kernel/random/boot_id", "r") : NULL;
    if (boot && fgets(own.kernel, sizeof own.kernel, boot))
        strcpy(own.cpus, crew->job->seat.cpus); // NOLINT: of the same size
    if (boot)
        fclose(boot);
    struct core *cores = control_gather(&crew->control, &own, sizeof own);
    bool shared = crew->job->oversubscribed;
    for (int member = 0; cores && member < crew->control.ranks; member++)
        for (int other = 0; *cores[member].cpus && other < member; other++)
            shared |= memcmp(&cores[member], &cores[other], sizeof own) == 0;
    free(cores);
    control_broadcast(&crew->control, &shared, sizeof shared, 0);
    return shared;
}

static void set_up_pairs(struct crew *crew)
{
    const struct workload *workload = &crew->workload;
    struct pair_setup *setup = &crew->setup;
    *setup = (struct pair_setup){
        .job = *crew->job,
        .module = workload->module,
        .memory = workload->memory,
        .max_bytes = workload->sizes[workload->size_count - 1],
        .fixed_repeats = workload->repeats,
        .line_mb_per_s = workload->line_mb_per_s,
    };
    setup->job.oversubscribed = setup->job.control.crowded = crew->shared_cores;
    MPI_Comm_dup(crew->job->control.comm, &setup->comm);
}

bool crew_open(struct crew *crew, const struct members *members, const struct workload *workload,
               struct problem *problem)
{
    const struct job *job = members->job;
    *crew = (struct crew){job, members, members->control, .workload = *workload};
    watchdog_doing("setting up");
    watchdog_waiting(0, job->control.rank != 0);
    control_broadcast(&job->control, &crew->workload, sizeof crew->workload, 0);
    crew->workload.module = workload->module;
    if (members->member) {
        crew->shared_cores = find_shared_cores(crew);
        crew->control.crowded = crew->shared_cores;
        crew->order_bytes = sizeof(struct order) + crew->control.ranks * sizeof(struct part);
        crew->order = allocate(1, crew->order_bytes);
    }
    set_up_pairs(crew);
    double bytes = 0;
    for (int size = 0; crew->members->member && size < crew->workload.size_count; size++)
        bytes = fmax(bytes, pair_reserve(&crew->setup, crew->workload.sizes[size]));
    if (!job_check_memory(job, bytes + pools_host_bytes(&crew->setup.pools), 0, "--sizes", problem))
        return false;
    if (!pools_create(&crew->setup.pools, problem))
        problem_prefix(problem, "on %s", job_host(job, job->control.rank));
    if (!control_agree(&job->control, problem))
        return false;
    if (!residence_is_host(workload->memory))
        devices_try_mpi(&job->control, pools_on_device(&crew->setup.pools));
    return true;
}

void crew_close(struct crew *crew)
{
    pools_destroy(&crew->setup.pools);
    free(crew->order);
    MPI_Comm_free(&crew->setup.comm);
}

/* What rank 0 may take between two rounds, beyond the timeout. */
static double thinking_s(const struct crew *crew)
{
    double pairs = (double)crew->control.ranks * crew->control.ranks;
    return crew->workload.timeout_s / 2 + 5e-6 * pairs * crew->workload.size_count;
}

void crew_think(const struct crew *crew, const char *doing)
{
    watchdog_doing("%s", doing);
    watchdog_waiting(thinking_s(crew), false);
}

/* A stalled pair's ends report first, then rank 0, which knows who is missing, and then the rest.
 */
static void stand_by(const struct crew *crew, double expected_s)
{
    watchdog_doing("between the steps of a round");
    watchdog_waiting(expected_s + (crew->control.rank == 0 ? 0 : thinking_s(crew)), true);
}

bool crew_at_work(const struct crew *crew, int member)
{
    return crew->order->parts[member].partner != NOBODY;
}

void crew_await(const struct crew *crew, int member, bool awaited)
{
    if (crew->waiting)
        crew->waiting(crew->context, member, awaited);
}

void crew_report(const struct crew *crew, struct report report, double expected_s)
{
    stand_by(crew, expected_s);
    if (crew->control.rank != 0) {
        if (crew_at_work(crew, crew->control.rank))
            control_submit(&crew->control, report.data, report.bytes);
        return;
    }
    if (report.take && crew_at_work(crew, 0))
        report.take(report.context, 0, report.data);
    int expected = 0;
    for (int member = 0; member < crew->control.ranks; member++) {
        bool awaited = member > 0 && crew_at_work(crew, member);
        crew_await(crew, member, awaited);
        expected += awaited;
    }
    void *arrived = allocate(1, report.most_bytes);
    for (; expected > 0; expected--) {
        int member = control_receive(&crew->control, arrived, report.most_bytes);
        if (report.take)
            report.take(report.context, member, arrived);
        crew_await(crew, member, false);
        watchdog_pulse();
    }
    free(arrived);
}

void crew_line_up(const struct crew *crew, double expected_s)
{
    crew_report(crew, (struct report){0}, expected_s);
    control_broadcast(&crew->control, &(char){0}, 1, 0);
}

void crew_cast(struct crew *crew, const struct round *round)
{
    struct part *parts = crew->order->parts;
    for (int member = 0; member < crew->control.ranks; member++)
        parts[member] = (struct part){NOBODY};
    for (const struct pair *pair = round->pairs; pair < round->pairs + round->count; pair++) {
        parts[pair->initiator] = (struct part){pair->responder, true};
        parts[pair->responder] = (struct part){pair->initiator, false};
    }
}

/* Collective over the job, once: when the verdict fails, or else when the crew leaves. A launcher
 * takes the status of any rank, so those that only sleep must know too. */
static void spread_failure(struct crew *crew, bool failed)
{
    control_broadcast(&crew->job->control, &failed, sizeof failed, 0);
    if (failed)
        watchdog_remember(&failed_verdict);
    crew->failure_known = failed;
}

static void share_order(struct crew *crew)
{
    const struct order *order = crew->order;
    control_broadcast(&crew->control, crew->order, crew->order_bytes, 0);
    if (!crew->failure_known && (order->failed || order->task == TASK_LEAVE))
        spread_failure(crew, order->failed);
}

void crew_order(struct crew *crew, enum task task)
{
    crew->order->task = task;
    crew->order->number++;
    watchdog_doing("%s", task == TASK_LEAVE ? "ending the run" : "starting a round");
    share_order(crew);
}

static void on_danger(void *context, enum danger danger, const struct problem *cause)
{
    (void)context;
    if (danger == DANGER_END && cause->status == STATUS_INCOMPLETE && !watchdog_interrupted())
        notify("the verdict is incomplete, and a stall drains no host; continue with --resume");
}

static void leave(struct crew *crew)
{
    watchdog_doing("waiting for the run to end");
    if (!crew->members->member) {
        watchdog_waiting(INFINITY, true);
        spread_failure(crew, false);
    }
    control_rest(&crew->job->control);
}

static struct stock **take_stock(const struct crew *crew)
{
    struct stock **stocks = members_take_stock(crew->members, true);
    stand_by(crew, crew->workload.timeout_s);
    return stocks;
}

struct stock **crew_take_stock(struct crew *crew)
{
    crew_order(crew, TASK_STOCK);
    return take_stock(crew);
}

/* Each task ends with this member standing by for as long as the others may still take. */
static void follow_orders(struct crew *crew)
{
    watchdog_on_danger(on_danger, NULL);
    stand_by(crew, crew->workload.timeout_s);
    for (share_order(crew); crew->order->task != TASK_LEAVE; share_order(crew))
        if (crew->order->task == TASK_PAUSE)
            stand_by(crew, crew->order->duration_s);
        else if (crew->order->task == TASK_STOCK)
            take_stock(crew);
        else if (crew->order->task == TASK_LOAD)
            crew_serve_load(crew);
        else
            crew_serve_pairs(crew);
    watchdog_on_danger(NULL, NULL);
}

void crew_serve(struct crew *crew)
{
    if (crew->members->member)
        follow_orders(crew);
    leave(crew);
}

void crew_pause(struct crew *crew, double seconds)
{
    seconds = crew->order->duration_s = fmax(seconds, 0);
    crew_order(crew, TASK_PAUSE);
    watchdog_doing("pausing between rounds");
    watchdog_waiting(seconds, false);
    struct timespec left = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

void crew_note_failure(struct crew *crew)
{
    if (crew->failure_known)
        return;
    watchdog_remember(&failed_verdict);
    crew->order->failed = true;
    crew_pause(crew, 0);
    crew_think(crew, "planning the rounds");
}

void crew_dismiss(struct crew *crew)
{
    crew_order(crew, TASK_LEAVE);
    leave(crew);
}
