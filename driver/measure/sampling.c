/* The course of a sweep: calibrate, sample in rounds, time the tails, check delivery.
 *
 * Every decision is taken from figures that all ranks share, so they stay in step without orders.
 */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/memory.h"
#include "cluster/watchdog.h"
#include "measure/pace.h"
#include "measure/sweep.h"
#include "results/statistics.h"

#define CHECKPOINT_EVERY_S 1.0
/* With less than this budget for a curve, the caches get only so many passes to settle. */
#define HURRIED_BUDGET_S 0.5
#define HURRIED_PASSES 4
/* A simulation has no noise to average and no cache to warm, and every message costs real time. */
#define SIMULATED_SAMPLE_S 10e-6
/* Operations that are timed one by one are reduced over the ranks this many at a time. */
#define BATCH_OPERATIONS 4096

struct sampler {
    struct sweep *sweep;
    const struct control *control;
    struct problem *problem;
    int64_t start_ns;
    double elapsed_s;
    double checkpoint_s;
    double sample_s; /* what a sample should last */
    uint64_t checks;
    double *each_s; /* BATCH_OPERATIONS of them */
};

struct timing {
    double measured_s;
    double wall_s; /* in a group, with the barriers */
};

static bool going_on(const struct sampler *sampler)
{
    return sampler->problem->status == STATUS_DONE;
}

/* Before a collective, behind which other ranks may still be at `operations`. */
static void start_waiting(const struct sampler *sampler, const struct trial *trial,
                          size_t operations)
{
    const struct track *track = trial->track;
    /* Ranks that are at work themselves finish together; the others cannot see the progress. */
    bool blind =
        !track->playing || track->copies > 1 || track->series->method.pattern == PATTERN_ONEWAY;
    watchdog_waiting(blind ? 2 * trial->operation_s * (double)operations : 0,
                     sampler->control->ranks > 2 || !track->playing);
}

/* Ends every step: the slowest rank's timing, the time of day, and whether to stop. */
static struct timing share(struct sampler *sampler, struct timing timing)
{
    double values[] = {timing.measured_s, timing.wall_s, seconds_since(sampler->start_ns),
                       watchdog_interrupted()};
    control_max(sampler->control, values, COUNT_OF(values));
    sampler->elapsed_s = values[2];
    if (values[3] > 0 && going_on(sampler)) {
        watchdog_winding_up();
        problem_set(sampler->problem, STATUS_INCOMPLETE, "interrupted");
    }
    return (struct timing){values[0], values[1]};
}

/* Warms up, and has several pairs start together. */
static void lead_in(struct sampler *sampler, struct trial *trial, size_t warm, size_t timed)
{
    struct track *track = trial->track;
    if (track->playing)
        lane_warm(&track->lane, trial->bytes, warm, timed);
    if (track->copies > 1) {
        start_waiting(sampler, trial, warm);
        control_barrier(sampler->control);
        if (track->playing)
            lane_resume(&track->lane);
    }
}

/* Leaves in `seconds` each operation's time on its slowest rank. */
static void time_each(struct sampler *sampler, struct trial *trial, size_t operations,
                      double *seconds)
{
    for (size_t i = 0; i < operations; i++)
        seconds[i] = 0;
    if (trial->track->playing)
        lane_time_each(&trial->track->lane, operations, seconds);
    start_waiting(sampler, trial, operations);
    control_max(sampler->control, seconds, operations);
}

static double time_group(struct sampler *sampler, struct trial *trial, size_t operations)
{
    double total_s = 0;
    for (size_t done = 0; done < operations; done += BATCH_OPERATIONS) {
        size_t batch = MIN(operations - done, BATCH_OPERATIONS);
        if (done > 0)
            lane_resume(&trial->track->lane);
        time_each(sampler, trial, batch, sampler->each_s);
        for (size_t i = 0; i < batch; i++)
            total_s += sampler->each_s[i];
    }
    return total_s;
}

/* Gives the status of the trial after these checks; the run's first failure is kept. */
static enum point_status check(struct sampler *sampler, struct trial *trial, size_t operations)
{
    struct problem found = {0};
    struct problem later;
    for (size_t i = 0; trial->track->playing && i < operations; i++)
        lane_check(&trial->track->lane, trial->bytes, sampler->checks + i,
                   found.status == STATUS_DONE ? &found : &later);
    sampler->checks += operations;
    start_waiting(sampler, trial, operations);
    if (control_agree(sampler->control, &found))
        return sampler->sweep->sampling.verify ? POINT_VERIFY : POINT_OK;
    if (sampler->problem->status != STATUS_FAILED)
        *sampler->problem = found;
    watchdog_remember(sampler->problem);
    return POINT_CORRUPT;
}

/* The time of one operation, from a batch of them. */
static struct timing sample(struct sampler *sampler, struct trial *trial, size_t warm,
                            size_t repeats)
{
    struct track *track = trial->track;
    bool verify = sampler->sweep->sampling.verify;
    if (!verify)
        lead_in(sampler, trial, warm, repeats);

    struct timing timing = {0};
    int64_t start_ns = clock_ns();
    if (verify) {
        trial->status = check(sampler, trial, repeats);
        timing.wall_s = timing.measured_s = seconds_since(start_ns);
    } else if (track->series->method.pattern == PATTERN_GROUP) {
        timing.measured_s = time_group(sampler, trial, repeats);
        timing.wall_s = seconds_since(start_ns);
    } else if (track->playing) {
        timing.wall_s = timing.measured_s = lane_time(&track->lane, repeats);
    }
    start_waiting(sampler, trial, warm + repeats);
    timing = share(sampler, timing);
    return (struct timing){timing.measured_s / (double)repeats, timing.wall_s / (double)repeats};
}

static void record(struct sampler *sampler, struct trial *trial, double operation_s)
{
    pthread_mutex_lock(&sampler->sweep->lock);
    *APPEND(trial->samples_s, trial->sample_count) = operation_s;
    pthread_mutex_unlock(&sampler->sweep->lock);
}

/* Between samples is the time for I/O. True, on every rank, if it was time to save. */
static bool report(struct sampler *sampler, const char *doing, double left_s)
{
    struct sweep *sweep = sampler->sweep;
    progress_show(&sweep->progress, doing, sampler->elapsed_s, left_s);
    if (sampler->elapsed_s < sampler->checkpoint_s + CHECKPOINT_EVERY_S)
        return false;
    if (sweep->checkpoint)
        sweep->checkpoint(sweep->context);
    /* Ever more seldom, since there is ever more to save and less to lose. */
    sampler->checkpoint_s = sampler->elapsed_s * 1.1;
    return true;
}

/* A burst is bounded by its buffers, which only the ranks at work know. */
static size_t most_operations(struct sampler *sampler, const struct trial *trial)
{
    if (!method_has(&trial->track->series->method, MODULE_BURST))
        return SIZE_MAX;
    double most = 0;
    if (trial->track->playing)
        most = (double)lane_most_operations(&trial->track->lane, trial->bytes);
    control_max(sampler->control, &most, 1);
    return (size_t)most;
}

/* Reused buffers win their place in the last-level cache slowly; bounced ones are rewritten in
 * every operation, and cold ones have no place to win. */
static double settling_passes(const struct sweep *sweep, const struct trial *trial)
{
    static const double passes[] = {[BUFFERS_BOUNCE] = 4, [BUFFERS_REUSE] = 20, [BUFFERS_COLD] = 2};
    double wanted = passes[trial->track->series->method.buffers];
    bool hurried = sweep->sampling.budget_s < HURRIED_BUDGET_S * (double)sweep->track_count;
    return hurried ? fmin(wanted, HURRIED_PASSES) : wanted;
}

static void calibrate(struct sampler *sampler, struct trial *trial)
{
    trial->most_operations = most_operations(sampler, trial);
    struct calibration calibration = calibration_start(
        sampler->sample_s, sampler->sweep->sampling.repeats, trial->most_operations);
    if (trial > sampler->sweep->trials && trial[-1].track == trial->track)
        calibration.smaller_s = trial[-1].operation_s;
    for (bool more = true; more && going_on(sampler);) {
        struct timing timing = sample(sampler, trial, 0, calibration.batch);
        more = calibration_step(&calibration, timing.wall_s);
        trial->operation_s = calibration.operation_s;
        if (trial->status == POINT_CORRUPT)
            record(sampler, trial, timing.measured_s);
    }
    trial->repeats = calibration.repeats;
    trial->warm = SIMULATED ? 1 : calibration.warm;
    size_t settling = settling_operations(
        settling_passes(sampler->sweep, trial), trial->bytes,
        method_window(&trial->track->series->method, trial->bytes), trial->operation_s);
    trial->settling =
        SIMULATED ? 1 : MIN(MAX(settling, trial->warm), trial->most_operations - trial->repeats);
}

/* Sizes a few bytes apart leave the caches in the same state, so in a round they stay together and
 * share one settling. */
static bool same_footprint(const struct trial *trial, const struct trial *other)
{
    return other && trial->track == other->track &&
           fabs((double)trial->bytes - (double)other->bytes) < 1e-3 * (double)trial->bytes;
}

static size_t warm_up_after(const struct trial *trial, const struct trial *previous)
{
    return same_footprint(trial, previous) ? trial->warm : trial->settling;
}

/* Gives the expected length of a round. */
static double calibrate_all(struct sampler *sampler)
{
    struct sweep *sweep = sampler->sweep;
    /* Until the sizes have been tried, guess that time goes with their bytes. */
    double all_bytes = 0;
    for (size_t i = 0; i < sweep->trial_count; i++)
        all_bytes += (double)sweep->trials[i].bytes + 0x1p18;
    double rounds = (double)(sweep->sampling.samples ? sweep->sampling.samples : LEAST_ROUNDS);
    double done_bytes = 0;
    double round_s = 0;
    for (size_t i = 0; i < sweep->trial_count && going_on(sampler); i++) {
        struct trial *trial = &sweep->trials[i];
        calibrate(sampler, trial);
        round_s += trial->operation_s *
                   (double)(warm_up_after(trial, i ? trial - 1 : NULL) + trial->repeats);
        done_bytes += (double)trial->bytes + 0x1p18;
        report(sampler, "calibrating", round_s * all_bytes / done_bytes * (rounds + 1));
    }
    return round_s;
}

static bool all_precise(struct sweep *sweep)
{
    bool precise = true;
    pthread_mutex_lock(&sweep->lock);
    for (size_t i = 0; precise && i < sweep->trial_count; i++) {
        struct trial *trial = &sweep->trials[i];
        struct estimate estimate = estimate_median(trial->samples_s, trial->sample_count);
        precise = !(estimate_spread(estimate) > sweep->sampling.precision);
    }
    pthread_mutex_unlock(&sweep->lock);
    return precise;
}

/* How many more rounds there can be, after `done`. */
static double rounds_left(const struct sampler *sampler, size_t done, double round_s)
{
    const struct sampling *sampling = &sampler->sweep->sampling;
    if (sampling->samples)
        return (double)(sampling->samples - done);
    if (sampling->verify)
        return done == 0;
    double affordable = floor((sampling->budget_s - sampler->elapsed_s) / fmax(round_s, 1e-9));
    return fmax(affordable, done < LEAST_ROUNDS ? (double)(LEAST_ROUNDS - done) : 0);
}

static void sample_in_rounds(struct sampler *sampler, double round_s)
{
    struct sweep *sweep = sampler->sweep;
    size_t *order = allocate(sweep->trial_count, sizeof *order);
    bool *continues = allocate(sweep->trial_count, sizeof *continues);
    for (size_t i = 1; i < sweep->trial_count; i++)
        continues[i] = same_footprint(&sweep->trials[i], &sweep->trials[i - 1]);
    const struct trial *previous = NULL;
    uint64_t random = sweep->sampling.seed;
    double began_s = sampler->elapsed_s;
    size_t next_look = SIMULATED ? LEAST_ROUNDS : ROUNDS_BEFORE_STOPPING;
    for (size_t done = 0; going_on(sampler) && rounds_left(sampler, done, round_s) > 0;) {
        double end_s = sampler->elapsed_s + rounds_left(sampler, done, round_s) * round_s;
        shuffle_runs(&random, continues, sweep->trial_count, order);
        for (size_t i = 0; i < sweep->trial_count && going_on(sampler); i++) {
            struct trial *trial = &sweep->trials[order[i]];
            size_t warm = warm_up_after(trial, previous);
            record(sampler, trial, sample(sampler, trial, warm, trial->repeats).measured_s);
            previous = report(sampler, "measuring", end_s - sampler->elapsed_s) ? NULL : trial;
        }
        round_s = (sampler->elapsed_s - began_s) / (double)++done;
        if (!sweep->sampling.samples && done >= next_look) {
            if (all_precise(sweep))
                break;
            next_look = done + done / 16 + 1;
        }
    }
    free(continues);
    free(order);
}

static void time_tail(struct sampler *sampler, struct trial *trial)
{
    size_t count = SIMULATED ? TAIL_LEAST : tail_operations(trial->operation_s);
    size_t most = MIN(trial->most_operations - trial->settling, BATCH_OPERATIONS);
    double *seconds = allocate(count, sizeof *seconds);
    for (size_t done = 0; done < count; done += most) {
        size_t batch = MIN(count - done, most);
        lead_in(sampler, trial, trial->settling, batch);
        time_each(sampler, trial, batch, seconds + done);
    }
    trial->p99_s = percentile_of(seconds, count, 0.99);
    free(seconds);
    share(sampler, (struct timing){0});
}

static void time_tails(struct sampler *sampler)
{
    struct sweep *sweep = sampler->sweep;
    double left_s = 0;
    for (size_t i = 0; i < sweep->trial_count; i++)
        left_s += tail_seconds(sweep->trials[i].operation_s);
    for (size_t i = 0; i < sweep->trial_count && going_on(sampler); i++) {
        time_tail(sampler, &sweep->trials[i]);
        left_s -= tail_seconds(sweep->trials[i].operation_s);
        report(sampler, "timing tails", left_s);
    }
}

/* Goes on after a failure, so that the file shows which sizes are affected. */
static void check_all(struct sampler *sampler)
{
    struct sweep *sweep = sampler->sweep;
    for (size_t i = 0; i < sweep->trial_count && sampler->problem->status != STATUS_INCOMPLETE;
         i++) {
        sweep->trials[i].status = check(sampler, &sweep->trials[i], 1);
        share(sampler, (struct timing){0});
    }
}

bool sweep_measure(struct sweep *sweep, struct problem *problem)
{
    struct sampler sampler = {
        .sweep = sweep,
        .control = &sweep->job->control,
        .problem = problem,
        .start_ns = clock_ns(),
        .sample_s = SIMULATED ? SIMULATED_SAMPLE_S
                              : sample_seconds(sweep->sampling.budget_s, sweep->trial_count),
        .each_s = allocate(BATCH_OPERATIONS, sizeof(double)),
    };
    sample_in_rounds(&sampler, calibrate_all(&sampler));
    if (sweep->sampling.tail)
        time_tails(&sampler);
    if (!sweep->sampling.verify)
        check_all(&sampler);
    free(sampler.each_s);
    return going_on(&sampler);
}
