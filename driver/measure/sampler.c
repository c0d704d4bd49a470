#include "measure/sampler.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/memory.h"
#include "cluster/watchdog.h"
#include "measure/pace.h"
#include "modules/support/platform.h"
#include "results/statistics.h"

/* Operations that are timed one by one are reduced over the ranks this many at a time. */
#define BATCH_OPERATIONS 4096
#define BARRIERS_IN_RING_SAMPLE 50

size_t trial_window(const struct trial *trial)
{
    return MAX(method_window(&trial->track->series->method, trial->bytes), trial->fit.window);
}

double trial_units(const struct trial *trial)
{
    const struct pattern_rules *pattern = trial_pattern(trial);
    if (pattern->all_ranks)
        return trial->needs.units;
    return pattern->round_trip ? 2 : (double)trial_window(trial);
}

bool sampler_going_on(const struct sampler *sampler)
{
    return !sampler->problem || sampler->problem->status == STATUS_DONE;
}

static void take_max(const struct sampler *sampler, double *values, size_t count)
{
    const struct lane *pair = sampler->pair;
    if (pair)
        control_pair_max(sampler->control, pair->config.peer, pair->config.initiator, values,
                         count);
    else
        control_max(sampler->control, values, count);
}

/* Before a collective, behind which other ranks may still be at `operations`. */
static void start_waiting(const struct sampler *sampler, const struct trial *trial,
                          size_t operations)
{
    const struct track *track = trial->track;
    /* Ranks that are at work themselves finish together; the others cannot see the progress. */
    const struct pattern_rules *pattern = trial_pattern(trial);
    bool blind = !track->playing || track->series->copies > 1 ||
                 !(pattern->all_ranks || pattern->answered || pattern->duplex);
    watchdog_waiting(blind ? 2 * trial->operation_s * (double)operations : 0,
                     (!sampler->pair && sampler->control->ranks > 2) || !track->playing);
}

/* Ends every step: the slowest rank's timing, the time of day, and whether to stop. */
static struct timing share(struct sampler *sampler, struct timing timing)
{
    double values[] = {timing.measured_s, timing.wall_s, seconds_since(sampler->start_ns),
                       watchdog_interrupted()};
    take_max(sampler, values, COUNT_OF(values));
    sampler->elapsed_s = values[2];
    if (values[3] > 0 && sampler->problem && sampler_going_on(sampler)) {
        watchdog_winding_up();
        problem_set(sampler->problem, STATUS_INCOMPLETE, "interrupted");
    }
    return (struct timing){values[0], values[1], timing.mean_s};
}

/* Warms up, and has several pairs, or the ranks of a ring, start together. */
static void lead_in(struct sampler *sampler, struct trial *trial, size_t warm, size_t timed)
{
    struct track *track = trial->track;
    if (track->playing)
        lane_warm(&track->lane, trial->bytes, trial->fit, warm, timed);
    if (trial_starts_together(trial)) {
        start_waiting(sampler, trial, warm);
        control_barrier(sampler->control);
        if (track->playing)
            lane_resume(&track->lane);
    }
}

/* Leaves in `seconds` each operation's time on its slowest rank, and gives this rank's total. */
static double time_each(struct sampler *sampler, struct trial *trial, size_t operations,
                        double *seconds)
{
    for (size_t i = 0; i < operations; i++)
        seconds[i] = 0;
    if (trial->track->playing)
        lane_time_each(&trial->track->lane, operations, seconds);
    double own_s = 0;
    for (size_t i = 0; i < operations; i++)
        own_s += seconds[i];
    start_waiting(sampler, trial, operations);
    take_max(sampler, seconds, operations);
    return own_s;
}

static double time_group(struct sampler *sampler, struct trial *trial, size_t operations,
                         double *own_s)
{
    double each_s[BATCH_OPERATIONS];
    double total_s = 0;
    for (size_t done = 0; done < operations; done += BATCH_OPERATIONS) {
        size_t batch = MIN(operations - done, BATCH_OPERATIONS);
        if (done > 0 && trial->track->playing)
            lane_resume(&trial->track->lane);
        *own_s += time_each(sampler, trial, batch, each_s);
        for (size_t i = 0; i < batch; i++)
            total_s += each_s[i];
    }
    return total_s;
}

/* Gives the status of the trial after these checks; the run's first failure is kept. */
static enum point_status check(struct sampler *sampler, struct trial *trial, size_t operations)
{
    struct problem found = {0};
    struct problem later;
    for (size_t i = 0; trial->track->playing && i < operations; i++)
        lane_check(&trial->track->lane, trial->bytes, trial->fit, sampler->checks + i,
                   found.status == STATUS_DONE ? &found : &later);
    sampler->checks += operations;
    start_waiting(sampler, trial, operations);
    if (control_agree(sampler->control, &found))
        return sampler->verify ? POINT_VERIFY : POINT_OK;
    if (sampler->problem->status != STATUS_FAILED)
        *sampler->problem = found;
    watchdog_remember(sampler->problem);
    return POINT_CORRUPT;
}

/* 0 for a trial without a mean over ranks. */
static int clocks_in_mean(const struct trial *trial)
{
    const struct series *series = trial->track->series;
    if (trial_pattern(trial)->all_ranks)
        return series->ranks;
    return trial_pattern(trial)->answered && series->copies > 1 ? series->copies : 0;
}

struct timing sampler_sample(struct sampler *sampler, struct trial *trial, size_t warm,
                             size_t repeats)
{
    struct track *track = trial->track;
    if (!sampler->verify)
        lead_in(sampler, trial, warm, repeats);

    struct timing timing = {.mean_s = NAN};
    double own_s = 0;
    int64_t start_ns = clock_ns();
    if (sampler->verify) {
        trial->status = check(sampler, trial, repeats);
        timing.wall_s = timing.measured_s = seconds_since(start_ns);
    } else if (trial_pattern(trial)->separated) {
        timing.measured_s = time_group(sampler, trial, repeats, &own_s);
        timing.wall_s = seconds_since(start_ns);
    } else if (track->playing) {
        timing.wall_s = timing.measured_s = own_s = lane_time(&track->lane, repeats);
    }
    start_waiting(sampler, trial, warm + repeats);
    int clocks = clocks_in_mean(trial);
    if (clocks > 0 && !sampler->verify) {
        control_sum(sampler->control, &own_s, 1);
        timing.mean_s = own_s / clocks;
    }
    timing = share(sampler, timing);
    double count = (double)repeats;
    return (struct timing){timing.measured_s / count, timing.wall_s / count, timing.mean_s / count};
}

double sampler_overlap(struct sampler *sampler, struct trial *trial, double pure_s)
{
    struct track *track = trial->track;
    if (track->playing)
        lane_overlap(&track->lane, pure_s);
    double exposed_s = sampler_sample(sampler, trial, trial->warm, trial->repeats).measured_s;
    if (track->playing)
        lane_overlap(&track->lane, 0);
    return 1 - exposed_s / pure_s;
}

/* A burst is bounded by its buffers, which only the ranks at work know. */
static size_t most_operations(struct sampler *sampler, const struct trial *trial)
{
    if (!method_has(&trial->track->series->method, MODULE_BURST))
        return SIZE_MAX;
    double most = 0;
    if (trial->track->playing)
        most = (double)lane_most_operations(&trial->track->lane, trial->bytes);
    take_max(sampler, &most, 1);
    return (size_t)most;
}

/* Ranks leave a barrier up to a barrier's time apart. In a ring that head start goes round for
 * good, and adds to some rank's time however long the warm-up is. */
static double least_sample_s(const struct sampler *sampler, const struct trial *trial)
{
    if (!trial_pattern(trial)->all_ranks || !trial_starts_together(trial) ||
        sampler->control->crowded)
        return 0;
    double barrier_s = INFINITY;
    start_waiting(sampler, trial, 0);
    for (int i = 0; i < 3; i++) {
        int64_t start_ns = clock_ns();
        control_barrier(sampler->control);
        barrier_s = i > 0 ? fmin(barrier_s, seconds_since(start_ns)) : barrier_s;
    }
    take_max(sampler, &barrier_s, 1);
    return BARRIERS_IN_RING_SAMPLE * barrier_s;
}

struct timing sampler_calibrate(struct sampler *sampler, struct trial *trial, double smaller_s)
{
    trial->most_operations = most_operations(sampler, trial);
    struct calibration calibration =
        calibration_start(fmax(sampler->sample_s, least_sample_s(sampler, trial)),
                          sampler->fixed_repeats, trial->most_operations);
    calibration.smaller_s = smaller_s;
    struct timing timing = {0};
    for (bool more = true; more && sampler_going_on(sampler);) {
        timing = sampler_sample(sampler, trial, 0, calibration.batch);
        more = calibration_step(&calibration, timing.wall_s);
        trial->operation_s = calibration.operation_s;
    }
    trial->repeats = calibration.repeats;
    trial->warm = platform.noisy ? calibration.warm : 1;
    return timing;
}

void sampler_time_tail(struct sampler *sampler, struct trial *trial, size_t count)
{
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

void sampler_check(struct sampler *sampler, struct trial *trial)
{
    trial->status = check(sampler, trial, 1);
    share(sampler, (struct timing){0});
}
