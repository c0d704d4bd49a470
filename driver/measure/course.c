/* The course of a sweep: calibrate, sample in rounds, narrow the steps, time the tails, check
 * delivery.
 *
 * Every decision is taken from figures that all ranks share, so they stay in step without orders.
 */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/memory.h"
#include "measure/fitting.h"
#include "measure/pace.h"
#include "measure/steps/search.h"
#include "measure/sweep.h"
#include "modules/support/platform.h"
#include "results/statistics.h"

#define CHECKPOINT_EVERY_S 1.0
/* With less than this budget for a curve, reused buffers get few passes to settle: the faster an
 * operation, the more a cache miss weighs in it, and the more passes it gets. */
#define HURRIED_BUDGET_S 0.5
#define HURRIED_LEAST_PASSES 2
#define HURRIED_MOST_PASSES 4
#define HURRIED_BYTES_PER_S_AND_PASS 1.4e9
/* Beside this, the traffic between two samples is nothing. */
#define LONG_TRIP_S 200e-6
/* The search for steps can add this much to the time of the rounds. */
#define STEPS_SHARE 0.15

struct course {
    struct sweep *sweep;
    struct sampler sampler;
    double checkpoint_s;
};

/* Between samples is the time for I/O. True, on every rank, if it was time to save. */
static bool report(struct course *course, const char *doing, double left_s)
{
    struct sweep *sweep = course->sweep;
    progress_show(&sweep->progress, doing, course->sampler.elapsed_s, left_s);
    if (course->sampler.elapsed_s < course->checkpoint_s + CHECKPOINT_EVERY_S)
        return false;
    if (sweep->checkpoint)
        sweep->checkpoint(sweep->context);
    /* Ever more seldom, since there is ever more to save and less to lose. */
    course->checkpoint_s = course->sampler.elapsed_s * 1.1;
    return true;
}

/* Reused buffers win their place in the last-level cache slowly; bounced ones are rewritten in
 * every operation, and cold ones have no place to win. */
static double settling_passes(const struct sweep *sweep, const struct trial *trial)
{
    static const double passes[] = {[BUFFERS_BOUNCE] = 4, [BUFFERS_REUSE] = 20, [BUFFERS_COLD] = 2};
    enum buffers buffers = trial->track->series->method.buffers;
    /* A window makes several passes at once, so it has little to save. */
    bool hurried = buffers == BUFFERS_REUSE && !trial_pattern(trial)->windowed &&
                   sweep->sampling.budget_s < HURRIED_BUDGET_S * (double)sweep->track_count;
    if (!hurried)
        return passes[buffers];
    double bytes = (double)trial->bytes * (trial_pattern(trial)->round_trip ? 2 : 1);
    double by_rate = round(bytes / trial->operation_s / HURRIED_BYTES_PER_S_AND_PASS);
    return fmin(fmax(by_rate, HURRIED_LEAST_PASSES), HURRIED_MOST_PASSES);
}

static void calibrate(struct course *course, struct trial *trial)
{
    bool follows = trial > course->sweep->trials && trial[-1].track == trial->track;
    struct timing timing =
        sampler_calibrate(&course->sampler, trial, follows ? trial[-1].operation_s : 0);
    fit_window(&course->sampler, trial);
    if (trial->status == POINT_CORRUPT)
        sweep_record(course->sweep, trial, timing, NAN);
    size_t settling = settling_operations(settling_passes(course->sweep, trial), trial->bytes,
                                          trial_window(trial), trial->operation_s);
    /* Ranks that start only roughly together keep their long samples. */
    const struct sampling *sampling = &course->sweep->sampling;
    bool free_to_cut = platform.noisy && !sampling->samples && !sampling->repeats &&
                       !sampling->verify && !trial_starts_together(trial);
    trial->visits =
        free_to_cut ? samples_in_round(trial->repeats, settling, trial->operation_s) : 1;
    trial->repeats = howmany(trial->repeats, trial->visits);
    trial->warm = howmany(trial->warm, trial->visits);
    trial->settling = platform.noisy
                          ? MIN(MAX(settling, trial->warm), trial->most_operations - trial->repeats)
                          : 1;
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
    if (!same_footprint(trial, previous))
        return trial->settling;
    /* A long round trip through memory is as warm as its neighbour's last one left it. */
    bool warm = platform.noisy && trial_pattern(trial)->round_trip &&
                trial->operation_s > LONG_TRIP_S &&
                is_memory_bound((double)trial->bytes, trial->operation_s);
    return warm ? 0 : trial->warm;
}

/* Gives the expected length of a round. */
static double calibrate_all(struct course *course)
{
    struct sweep *sweep = course->sweep;
    /* Until the sizes have been tried, guess that time goes with their bytes. */
    double all_bytes = 0;
    for (size_t i = 0; i < sweep->trial_count; i++)
        all_bytes += (double)sweep->trials[i].bytes + 0x1p18;
    double rounds = (double)(sweep->sampling.samples ? sweep->sampling.samples : LEAST_ROUNDS);
    double done_bytes = 0;
    double round_s = 0;
    for (size_t i = 0; i < sweep->trial_count && sampler_going_on(&course->sampler); i++) {
        struct trial *trial = &sweep->trials[i];
        calibrate(course, trial);
        round_s += trial->operation_s * (double)trial->visits *
                   (double)(warm_up_after(trial, i ? trial - 1 : NULL) + trial->repeats);
        done_bytes += (double)trial->bytes + 0x1p18;
        report(course, "calibrating", round_s * all_bytes / done_bytes * (rounds + 1));
    }
    return round_s;
}

static bool all_precise(struct sweep *sweep)
{
    bool precise = true;
    pthread_mutex_lock(&sweep->lock);
    for (size_t i = 0; precise && i < sweep->trial_count; i++)
        precise = !(trial_spread(&sweep->trials[i]) > sweep->sampling.precision);
    pthread_mutex_unlock(&sweep->lock);
    return precise;
}

/* How many more rounds there can be, after `done`. */
static double rounds_left(const struct course *course, size_t done, double round_s)
{
    const struct sampling *sampling = &course->sweep->sampling;
    if (sampling->samples)
        return (double)(sampling->samples - done);
    if (sampling->verify)
        return done == 0;
    double affordable =
        floor((sampling->budget_s - course->sampler.elapsed_s) / fmax(round_s, 1e-9));
    return fmax(affordable, done < LEAST_ROUNDS ? (double)(LEAST_ROUNDS - done) : 0);
}

static void take_sample(struct course *course, struct trial *trial, size_t warm)
{
    struct timing timing = sampler_sample(&course->sampler, trial, warm, trial->repeats);
    double hidden = NAN;
    if (trial->track->series->method.overlap)
        hidden = sampler_overlap(&course->sampler, trial, timing.measured_s);
    sweep_record(course->sweep, trial, timing, hidden);
}

/* A round before it is shuffled: each trial as often as it is visited. */
static struct trial **list_visits(const struct sweep *sweep, size_t *count)
{
    struct trial **visits = NULL;
    *count = 0;
    for (size_t lap = 0, before = SIZE_MAX; *count != before; lap++) {
        before = *count;
        for (size_t i = 0; i < sweep->trial_count; i++)
            if (lap < sweep->trials[i].visits)
                *APPEND(visits, *count) = &sweep->trials[i];
    }
    return visits;
}

static void sample_in_rounds(struct course *course, double round_s)
{
    struct sweep *sweep = course->sweep;
    size_t count;
    struct trial **visits = list_visits(sweep, &count);
    size_t *order = allocate(count, sizeof *order);
    bool *continues = allocate(count, sizeof *continues);
    for (size_t i = 1; i < count; i++)
        continues[i] = visits[i] > visits[i - 1] && same_footprint(visits[i], visits[i - 1]);
    const struct trial *previous = NULL;
    uint64_t random = sweep->sampling.seed;
    double began_s = course->sampler.elapsed_s;
    size_t next_look = platform.noisy ? ROUNDS_BEFORE_STOPPING : LEAST_ROUNDS;
    for (size_t done = 0;
         sampler_going_on(&course->sampler) && rounds_left(course, done, round_s) > 0;) {
        double end_s = course->sampler.elapsed_s + rounds_left(course, done, round_s) * round_s;
        shuffle_runs(&random, continues, count, order);
        for (size_t i = 0; i < count && sampler_going_on(&course->sampler); i++) {
            struct trial *trial = visits[order[i]];
            take_sample(course, trial, warm_up_after(trial, previous));
            previous =
                report(course, "measuring", end_s - course->sampler.elapsed_s) ? NULL : trial;
        }
        round_s = (course->sampler.elapsed_s - began_s) / (double)++done;
        if (!sweep->sampling.samples && done >= next_look) {
            if (all_precise(sweep))
                break;
            next_look = done + done / 16 + 1;
        }
    }
    free(continues);
    free(order);
    free(visits);
}

/* An operation of many messages has only their mean. A group's units are rank 0's to say. */
static bool has_tail(const struct sweep *sweep, const struct trial *trial)
{
    bool has = trial_pattern(trial)->round_trip || trial_units(trial) == 1;
    control_broadcast(&sweep->job->control, &has, sizeof has, 0);
    return has;
}

static void time_tails(struct course *course)
{
    struct sweep *sweep = course->sweep;
    double left_s = 0;
    bool all = true;
    for (size_t i = 0; i < sweep->trial_count; i++) {
        bool has = has_tail(sweep, &sweep->trials[i]);
        left_s += has * tail_seconds(sweep->trials[i].operation_s);
        all &= has;
    }
    if (!all && sweep->job->control.rank == 0)
        notify("p99_us stays empty where an operation is many messages; for a stream's, give "
               "--window 1");
    for (size_t i = 0; i < sweep->trial_count && sampler_going_on(&course->sampler); i++) {
        struct trial *trial = &sweep->trials[i];
        if (!has_tail(sweep, trial))
            continue;
        sampler_time_tail(&course->sampler, trial,
                          platform.noisy ? tail_operations(trial->operation_s) : TAIL_LEAST);
        sweep_update(sweep, trial);
        left_s -= tail_seconds(trial->operation_s);
        report(course, "timing tails", left_s);
    }
}

/* Goes on after a failure, so that the file shows which sizes are affected. */
static void check_all(struct course *course)
{
    struct sweep *sweep = course->sweep;
    for (size_t i = 0;
         i < sweep->trial_count && course->sampler.problem->status != STATUS_INCOMPLETE; i++) {
        sampler_check(&course->sampler, &sweep->trials[i]);
        sweep_update(sweep, &sweep->trials[i]);
    }
}

bool sweep_measure(struct sweep *sweep, struct problem *problem)
{
    struct sampler sampler = {
        .control = &sweep->job->control,
        .verify = sweep->sampling.verify,
        .sample_s = platform.fixed_sample_s > 0
                        ? platform.fixed_sample_s
                        : sample_seconds(sweep->sampling.budget_s, sweep->trial_count),
        .fixed_repeats = sweep->sampling.repeats,
        .problem = problem,
        .start_ns = clock_ns(),
    };
    struct course course = {sweep, sampler};
    sample_in_rounds(&course, calibrate_all(&course));
    if (!sweep->sampling.verify && sampler_going_on(&course.sampler)) {
        double elapsed_s = course.sampler.elapsed_s;
        search_for_steps(sweep, &course.sampler,
                         elapsed_s + STEPS_SHARE * fmax(elapsed_s, sweep->sampling.budget_s));
    }
    if (sweep->sampling.tail)
        time_tails(&course);
    if (!sweep->sampling.verify)
        check_all(&course);
    return sampler_going_on(&course.sampler);
}
