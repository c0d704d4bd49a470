#include "measure/steps/search.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "measure/pace.h"
#include "measure/steps/bisect.h"
#include "results/summary.h"

/* Shorter than a sweep's samples, since neighbours in time are what is compared. */
#define PROBE_S 20e-6
/* About what narrowing one step takes. A gap is not begun without the time for them. */
#define PROBES_FOR_STEP 100

struct prober {
    struct sampler *sampler;
    struct trial trial; /* the gap's larger end, with the size of the moment */
    double until_s;
};

static double probe(void *context, uint64_t bytes)
{
    struct prober *prober = context;
    struct trial *trial = &prober->trial;
    if (!sampler_going_on(prober->sampler) || prober->sampler->elapsed_s > prober->until_s)
        return NAN;
    trial->bytes =
        method_round(&trial->track->series->method, prober->sampler->control->ranks, bytes);
    struct timing timing = sampler_sample(prober->sampler, trial, trial->warm, trial->repeats);
    return timing.measured_s * 1e6 / trial_units(trial);
}

static bool search_gap(struct prober *prober, const struct gap *gap, struct steps *steps)
{
    struct trial *trial = &prober->trial;
    trial->repeats = MIN(trial->repeats, (size_t)ceil(PROBE_S / fmax(trial->operation_s, 1e-9)));
    trial->warm = MIN(trial->warm, most_warm_operations(trial->repeats));
    double needed_s = PROBES_FOR_STEP * trial->operation_s * (double)(trial->warm + trial->repeats);
    return !gap->wide && prober->sampler->elapsed_s + needed_s < prober->until_s &&
           bisect_gap(gap, probe, prober, steps);
}

/* A step and a stretch both start with their smaller size. */
static int smaller_first(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first;
    uint64_t b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

/* Also joins the stretches that touch. */
static void put_in_order(struct steps *steps)
{
    if (steps->count > 1)
        qsort(steps->items, steps->count, sizeof *steps->items, smaller_first);
    if (steps->unsearched_count < 2)
        return;
    qsort(steps->unsearched, steps->unsearched_count, sizeof *steps->unsearched, smaller_first);
    struct stretch *last = steps->unsearched;
    for (size_t i = 1; i < steps->unsearched_count; i++) {
        if (steps->unsearched[i].first_bytes == last->last_bytes)
            last->last_bytes = steps->unsearched[i].last_bytes;
        else
            *++last = steps->unsearched[i];
    }
    steps->unsearched_count = last - steps->unsearched + 1;
}

static bool holds_step(const struct steps *steps, uint64_t first_bytes, uint64_t last_bytes)
{
    for (size_t i = 0; i < steps->count; i++)
        if (steps->items[i].before_bytes < last_bytes && steps->items[i].after_bytes > first_bytes)
            return true;
    return false;
}

/* The ladder's own steps stand there. */
static void leave_unsearched(const struct summary *summary, const struct gap *gap,
                             struct steps *steps)
{
    *APPEND(steps->unsearched, steps->unsearched_count) =
        (struct stretch){gap->first->bytes, gap->last->bytes};
    for (size_t i = 0; i < summary->feature_count; i++) {
        const struct feature *at = &summary->features[i];
        if (at->kind == FEATURE_STEP && at->before >= gap->first && at->after <= gap->last &&
            !holds_step(steps, at->first_bytes, at->last_bytes))
            *APPEND(steps->items, steps->count) = step_between(at->before, at->after);
    }
}

static struct steps search_curve(struct sampler *sampler, const struct trial *trials,
                                 const struct curve *curve, double until_s)
{
    struct steps steps = {0};
    struct summary summary = summarize(curve);
    size_t count;
    struct gap *gaps = gaps_to_search(curve, &count);
    for (const struct gap *gap = gaps; gap < gaps + count; gap++) {
        struct prober prober = {sampler, trials[gap->last - curve->points], until_s};
        if (!search_gap(&prober, gap, &steps))
            leave_unsearched(&summary, gap, &steps);
    }
    put_in_order(&steps);
    free(gaps);
    free(summary.features);
    return steps;
}

/* A curve without intervals is too rough to say where to look. */
static bool is_searched(const struct trial *trial)
{
    return trial_pattern(trial)->round_trip && trial->sample_count >= LEAST_ROUNDS;
}

void search_for_steps(struct sweep *sweep, struct sampler *sampler, double until_s)
{
    struct result result = {0};
    sweep_collect(sweep, &result);
    size_t left = 0;
    for (size_t i = 0, first = 0; i < sweep->track_count;
         first += sweep->tracks[i++].series->sizes.count)
        left += is_searched(&sweep->trials[first]);
    const struct trial *trials = sweep->trials;
    for (size_t i = 0; i < sweep->track_count && sampler_going_on(sampler); i++) {
        if (is_searched(trials)) {
            double share_s = (until_s - sampler->elapsed_s) / (double)left--;
            sweep_record_steps(
                sweep, &sweep->tracks[i],
                search_curve(sampler, trials, &result.curves[i], sampler->elapsed_s + share_s));
        }
        trials += sweep->tracks[i].series->sizes.count;
    }
    result_free(&result);
}
