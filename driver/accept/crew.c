#include "accept/crew.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/units.h"
#include "cluster/watchdog.h"
#include "results/statistics.h"

/* Enough in flight to hide the receiver's answer, and no more, since every pair pays for it. */
#define WINDOW 16
#define WINDOW_BYTES (4 * MIB)
#define WINDOW_MB_PER_S 12500
#define LATENCY_SAMPLE_S 25e-6
#define BANDWIDTH_SAMPLE_S 250e-6
/* Many of the scheduler's time slices. */
#define CROWDED_SAMPLE_S 0.06
#define REPEATS_MOST 100000
#define LATENCY_WARM_MOST 32
#define TRIAL_SAMPLES 2

#define NOBODY (-1)

/* What rank 0 broadcasts before each round. */
struct order {
    bool dismissed;
    bool failed;   /* for good, so that a later stall must not hide it */
    bool together; /* several pairs, which take each step at the same time */
    uint64_t number;
    uint64_t samples;
    double step_s; /* what the slowest step has taken so far */
    uint64_t repeats[READING_SIZES_MAX];
    struct part {
        int16_t partner;
        bool first;
    } parts[];
};

bool crew_takes(const struct job *job, int rank, bool per_rank)
{
    for (int earlier = rank - 1; !per_rank && earlier >= 0; earlier--)
        if (job->host_of[earlier] == job->host_of[rank])
            return false;
    return true;
}

static const struct method *method_for(const struct crew *crew, int size)
{
    return &crew->methods[crew->workload.sizes[size] <= LATENCY_BYTES];
}

/* On a fast link the answer would weigh more, and count against its line rate. */
static size_t window_bytes(const struct workload *workload)
{
    double speed = fmin(workload->line_mb_per_s / WINDOW_MB_PER_S, WINDOW);
    return speed > 1 ? (size_t)(2 * speed * WINDOW_BYTES) : WINDOW_BYTES;
}

static void choose_methods(struct crew *crew)
{
    const struct workload *workload = &crew->workload;
    for (int latency = 0; latency < 2; latency++) {
        enum pattern pattern = latency ? PATTERN_PINGPONG : PATTERN_STREAM;
        crew->methods[latency] = (struct method){
            .module = workload->module,
            .pattern = pattern,
            .buffers = default_buffers(pattern),
            .window = WINDOW,
            .window_bytes = window_bytes(workload),
            .max_bytes = workload->sizes[workload->size_count - 1],
        };
    }
}

static double pool_need(const struct crew *crew)
{
    double bytes = 0;
    for (int size = 0; crew->member && size < crew->workload.size_count; size++) {
        struct lane lane;
        lane_open(&lane, &crew->lanes_job, method_for(crew, size), crew->comm, MPI_PROC_NULL, true);
        lane_include(&lane, crew->workload.sizes[size]);
        bytes = fmax(bytes, regions_total(&lane.regions));
        lane_close(&lane);
    }
    return bytes;
}

/* Containers or namespaces on one machine each believe that they have its cores to themselves. */
static bool find_shared_cores(const struct crew *crew)
{
    struct core {
        char kernel[40];
        char cpus[sizeof crew->job->seat.cpus];
    } own = {0};
    FILE *boot = SIMULATED ? NULL : fopen("/proc/sys/kernel/random/boot_id", "r");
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

bool crew_open(struct crew *crew, const struct job *job, bool per_rank,
               const struct workload *workload, struct problem *problem)
{
    *crew = (struct crew){.job = job, .workload = *workload};
    watchdog_doing("setting up");
    control_broadcast(&job->control, &crew->workload, sizeof crew->workload, 0);
    crew->workload.module = workload->module;
    choose_methods(crew);

    crew->member = crew_takes(job, job->control.rank, per_rank);
    MPI_Comm comm;
    MPI_Comm_split(job->control.comm, crew->member, job->control.rank, &comm);
    crew->control = control_create(comm);
    MPI_Comm_dup(job->control.comm, &crew->comm);
    if (crew->member) {
        crew->rank_of = control_share(&crew->control, &job->control.rank, sizeof(int));
        crew->shared_cores = find_shared_cores(crew);
        crew->control.crowded = crew->shared_cores;
        crew->order_bytes = sizeof(struct order) + crew->control.ranks * sizeof(struct part);
        crew->order = allocate(1, crew->order_bytes);
    }
    crew->lanes_job = *job;
    crew->lanes_job.oversubscribed = crew->lanes_job.control.crowded = crew->shared_cores;
    double bytes = pool_need(crew);
    if (!job_check_memory(job, bytes, 0, "--sizes", problem))
        return false;
    crew->pool_bytes = (size_t)bytes;
    pool_create(&crew->pool, crew->pool_bytes, problem);
    return control_agree(&job->control, problem);
}

void crew_close(struct crew *crew)
{
    pool_destroy(&crew->pool, crew->pool_bytes);
    free(crew->order);
    free(crew->rank_of);
    MPI_Comm_free(&crew->comm);
    control_free(&crew->control);
}

static double thinking_s(const struct crew *crew)
{
    double pairs = (double)crew->control.ranks * crew->control.ranks;
    return 30 + 5e-6 * pairs * crew->workload.size_count;
}

void crew_think(const struct crew *crew, const char *doing)
{
    watchdog_doing("%s", doing);
    watchdog_waiting(thinking_s(crew), false);
}

/* A stalled pair's ends report first, then rank 0, which knows who is missing, and then the rest.
 */
static void stand_by(const struct crew *crew, int steps)
{
    double step_s = crew->order->step_s > 0 ? 2 * crew->order->step_s : crew->workload.timeout_s;
    watchdog_doing("between the steps of a round");
    watchdog_waiting(steps * step_s + (crew->control.rank == 0 ? 0 : thinking_s(crew)), true);
}

static void await(const struct crew *crew, int member, bool awaited)
{
    if (crew->waiting)
        crew->waiting(crew->context, member, awaited);
}

static size_t warm_operations(const struct crew *crew, int size)
{
    bool latency = crew->workload.sizes[size] <= LATENCY_BYTES;
    return latency ? MIN(crew->order->repeats[size] + 1, LATENCY_WARM_MOST) : 1;
}

/* One size in one direction, with this member's partner. */
static void measure_step(struct crew *crew, int size, int turn, struct outcome *outcome)
{
    const struct order *order = crew->order;
    struct part part = order->parts[crew->control.rank];
    size_t bytes = crew->workload.sizes[size];
    size_t repeats = order->repeats[size];
    bool sending = part.first == (turn == 0);
    struct lane lane;
    lane_open(&lane, &crew->lanes_job, method_for(crew, size), crew->comm,
              crew->rank_of[part.partner], sending);
    struct module_needs needs = lane_include(&lane, bytes);
    lane_attach(&lane, &crew->pool);

    double *samples_s = allocate(order->samples, sizeof *samples_s);
    lane_warm(&lane, bytes, warm_operations(crew, size), order->samples * repeats);
    for (size_t sample = 0; sample < order->samples; sample++)
        samples_s[sample] = lane_time(&lane, repeats);
    /* On shared cores the best sample is the one that the scheduler disturbed least. */
    double sample_s = crew->shared_cores ? percentile_of(samples_s, order->samples, 0)
                                         : median_of(samples_s, order->samples);
    if (sending)
        outcome->time_us =
            1e6 * sample_s / (double)repeats / lane_units(lane.method, bytes, &needs);
    free(samples_s);

    struct problem problem = {0};
    if (!lane_check(&lane, bytes, (order->number * READING_SIZES_MAX + size) * 2 + turn,
                    &problem)) {
        outcome->corrupt = true;
        if (!crew->complained)
            problem_report(&problem);
        crew->complained = true;
    }
    lane_close(&lane);
}

/* Brings `count` outcomes of every member at work to rank 0, which has them by member. */
static void report_in(const struct crew *crew, struct outcome *outcomes, size_t count, int steps)
{
    const struct part *parts = crew->order->parts;
    size_t bytes = count * sizeof *outcomes;
    stand_by(crew, steps);
    if (crew->control.rank != 0) {
        if (parts[crew->control.rank].partner != NOBODY)
            control_submit(&crew->control, outcomes, bytes);
        return;
    }
    int expected = 0;
    for (int member = 0; member < crew->control.ranks; member++) {
        bool awaited = member > 0 && parts[member].partner != NOBODY;
        await(crew, member, awaited);
        expected += awaited;
    }
    for (struct outcome arrived[READING_SIZES_MAX]; expected > 0; expected--) {
        int member = control_receive(&crew->control, arrived, bytes);
        memcpy(outcomes + member * count, arrived, bytes);
        await(crew, member, false);
        watchdog_pulse();
    }
}

/* Pairs that drifted apart would not see the same load, and would queue one's latency behind
 * another's stream. */
static void carry_out(struct crew *crew, struct outcome *outcomes)
{
    const struct order *order = crew->order;
    int steps = 2 * crew->workload.size_count;
    if (order->failed)
        watchdog_remember(&(struct problem){STATUS_FAILED, "the verdict had failed before"});
    for (int step = 0; step < steps; step++) {
        if (order->together && step > 0 && crew->workload.sizes[step / 2] > LATENCY_BYTES) {
            report_in(crew, outcomes, 0, 1);
            control_broadcast(&crew->control, &(char){0}, 1, 0);
        }
        if (order->parts[crew->control.rank].partner == NOBODY)
            continue;
        await(crew, 0, true);
        measure_step(crew, step / 2, step % 2, &outcomes[step / 2]);
    }
    report_in(crew, outcomes, crew->workload.size_count, order->together ? 1 : steps);
}

static void on_danger(void *context, const struct problem *cause)
{
    (void)context;
    if (cause && cause->status == STATUS_INCOMPLETE && !watchdog_interrupted())
        notify("the verdict is incomplete, and a stall drains no host; continue with --resume");
}

static void leave(const struct crew *crew)
{
    watchdog_doing("waiting for the run to end");
    if (!crew->member)
        watchdog_waiting(INFINITY, true);
    control_rest(&crew->job->control);
}

void crew_serve(struct crew *crew)
{
    if (crew->member)
        watchdog_on_danger(on_danger, NULL);
    while (crew->member) {
        stand_by(crew, 2 * crew->workload.size_count);
        control_broadcast(&crew->control, crew->order, crew->order_bytes, 0);
        if (crew->order->dismissed)
            break;
        struct outcome outcomes[READING_SIZES_MAX] = {0};
        carry_out(crew, outcomes);
    }
    watchdog_on_danger(NULL, NULL);
    leave(crew);
}

void crew_note_failure(struct crew *crew)
{
    crew->order->failed = true;
}

void crew_dismiss(struct crew *crew)
{
    watchdog_doing("ending the run");
    crew->order->dismissed = true;
    control_broadcast(&crew->control, crew->order, crew->order_bytes, 0);
    leave(crew);
}

/* The least and the most that an operation of this size took. */
static void find_extremes(const struct crew *crew, const struct outcome *outcomes, int size,
                          double extremes_s[2])
{
    double units = lane_units(method_for(crew, size), crew->workload.sizes[size], NULL);
    extremes_s[0] = INFINITY;
    extremes_s[1] = 0;
    for (int member = 0; member < crew->control.ranks; member++) {
        double time_us = outcomes[member * crew->workload.size_count + size].time_us;
        if (crew->order->parts[member].partner == NOBODY)
            continue;
        extremes_s[0] = fmin(extremes_s[0], time_us * 1e-6 * units);
        extremes_s[1] = fmax(extremes_s[1], time_us * 1e-6 * units);
    }
}

/* After a trial, sets the repeats by the fastest pair, so that a slow host cannot shorten them. */
static void learn(struct crew *crew, const struct outcome *outcomes, bool trial)
{
    struct order *order = crew->order;
    for (int size = 0; size < crew->workload.size_count; size++) {
        double extremes_s[2];
        find_extremes(crew, outcomes, size, extremes_s);
        double sample_s = crew->workload.sizes[size] <= LATENCY_BYTES ? LATENCY_SAMPLE_S
                          : crew->shared_cores                        ? CROWDED_SAMPLE_S
                                                                      : BANDWIDTH_SAMPLE_S;
        if (trial)
            order->repeats[size] = (uint64_t)fmin(ceil(sample_s / extremes_s[0]), REPEATS_MOST);
        double operations = (double)warm_operations(crew, size) + 1 +
                            (double)crew->workload.samples * (double)order->repeats[size];
        order->step_s = fmax(order->step_s, operations * extremes_s[1]);
    }
}

static struct outcome *give_order(struct crew *crew, uint64_t samples, bool trial)
{
    crew->order->number++;
    crew->order->samples = samples;
    watchdog_doing("starting a round");
    control_broadcast(&crew->control, crew->order, crew->order_bytes, 0);
    struct outcome *outcomes =
        allocate((size_t)crew->control.ranks * crew->workload.size_count, sizeof *outcomes);
    carry_out(crew, outcomes);
    learn(crew, outcomes, trial);
    return outcomes;
}

struct outcome *crew_measure(struct crew *crew, const struct round *round)
{
    struct order *order = crew->order;
    const struct workload *workload = &crew->workload;
    order->together = round->count > 1;
    for (int member = 0; member < crew->control.ranks; member++)
        order->parts[member] = (struct part){NOBODY};
    for (const struct pair *pair = round->pairs; pair < round->pairs + round->count; pair++) {
        order->parts[pair->initiator] = (struct part){(int16_t)pair->responder, true};
        order->parts[pair->responder] = (struct part){(int16_t)pair->initiator, false};
    }
    for (int size = 0; !crew->paced && size < workload->size_count; size++)
        order->repeats[size] = MAX(workload->repeats, 1);
    bool needs_trial = !crew->paced && workload->repeats == 0;
    crew->paced = true;

    struct outcome *trial = needs_trial ? give_order(crew, TRIAL_SAMPLES, true) : NULL;
    struct outcome *outcomes = give_order(crew, workload->samples, false);
    for (int i = 0; i < crew->control.ranks * workload->size_count; i++) {
        outcomes[i].corrupt |= trial && trial[i].corrupt;
        order->failed |= outcomes[i].corrupt;
    }
    free(trial);
    return outcomes;
}
