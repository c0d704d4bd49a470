#include "measure/pair.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/units.h"
#include "folder/readings.h"
#include "measure/pace.h"
#include "results/statistics.h"

/* Enough in flight to hide a near receiver's answer, and no more, since every pair pays for it. */
#define WINDOW 16
#define WINDOW_BYTES (4 * MIB)
#define WINDOW_MB_PER_S 12500
#define LATENCY_SAMPLE_S 25e-6
#define BANDWIDTH_SAMPLE_S 250e-6
/* Many of the scheduler's time slices. */
#define CROWDED_SAMPLE_S 0.06

/* A sweep of one point. It must not move while it is open. */
struct stage {
    struct series series;
    struct track track;
    struct trial trial;
    struct sampler sampler;
};

/* On a fast link the answer would weigh more, and count against its line rate. */
static size_t window_bytes(const struct pair_setup *setup)
{
    double speed = fmin(setup->line_mb_per_s / WINDOW_MB_PER_S, WINDOW);
    return speed > 1 ? (size_t)(2 * speed * WINDOW_BYTES) : WINDOW_BYTES;
}

static void stage_open(struct stage *stage, const struct pair_setup *setup, int peer, size_t bytes,
                       bool sending)
{
    bool latency = bytes <= LATENCY_BYTES;
    enum pattern pattern = latency ? PATTERN_PINGPONG : PATTERN_STREAM;
    stage->series = (struct series){{
        .module = setup->module,
        .pattern = pattern,
        .buffers = default_buffers(pattern),
        .memory = setup->memory,
        .window = WINDOW,
        .window_bytes = window_bytes(setup),
        .long_window = WINDOW_MESSAGES_MOST,
        .max_bytes = setup->max_bytes,
    }};
    stage->track = (struct track){&stage->series, .playing = true};
    stage->series.ranks = 2;
    stage->series.copies = 1;
    struct lane *lane = &stage->track.lane;
    lane_open(lane, &setup->job, &stage->series.method, setup->comm, peer, sending);
    stage->trial = (struct trial){&stage->track, bytes, lane_include(lane, bytes)};
    double bandwidth_s = setup->job.oversubscribed ? CROWDED_SAMPLE_S : BANDWIDTH_SAMPLE_S;
    stage->sampler = (struct sampler){
        .control = &setup->job.control,
        .pair = lane,
        .sample_s = latency ? LATENCY_SAMPLE_S : bandwidth_s,
        .fixed_repeats = setup->fixed_repeats,
    };
}

double pair_reserve(struct pair_setup *setup, size_t bytes)
{
    struct stage stage;
    for (int sending = 0; sending <= 1; sending++) {
        stage_open(&stage, setup, MPI_PROC_NULL, bytes, sending);
        lane_reserve(&stage.track.lane, &setup->pools);
        lane_close(&stage.track.lane);
    }
    return stage.track.lane.own_bytes;
}

struct pair_result pair_calibrate(struct pair_end *end, size_t bytes, bool sending)
{
    struct stage stage;
    stage_open(&stage, end->setup, end->peer, bytes, sending);
    lane_attach(&stage.track.lane, &end->setup->pools);
    sampler_calibrate(&stage.sampler, &stage.trial, 0);
    lane_close(&stage.track.lane);
    return (struct pair_result){{stage.trial.repeats, stage.trial.warm}, stage.trial.operation_s};
}

/* Tries ever longer windows until the latency weighs little, and gives the pace that is left: those
 * windows count towards the warm-up, and a sample needs fewer long ones. Their messages share the
 * receive slots that there are: all carry the same bytes, which nothing reads. */
static struct pace lengthen_window(struct stage *stage, double latency_s, struct pace pace)
{
    size_t bytes = stage->trial.bytes;
    size_t least = method_window(&stage->series.method, bytes);
    size_t next = least;
    size_t window;
    do {
        window = stage->trial.fit.window = next;
        double window_s = sampler_sample(&stage->sampler, &stage->trial, 0, 1).measured_s;
        next = window_for_latency(window, bytes, window_s, latency_s);
    } while (next > window);
    if (!stage->sampler.fixed_repeats)
        pace.repeats = howmany(pace.repeats * least, window);
    pace.warm = (pace.warm - 1) * least / window;
    return pace;
}

static bool check_delivery(struct pair_setup *setup, struct stage *stage, uint64_t check)
{
    struct problem problem = {0};
    if (lane_check(&stage->track.lane, stage->trial.bytes, stage->trial.fit, check, &problem))
        return true;
    if (!setup->complained)
        problem_report(&problem);
    setup->complained = true;
    return false;
}

struct pair_result pair_measure(struct pair_end *end, size_t bytes, bool sending, struct pace pace,
                                size_t samples, uint64_t check)
{
    struct stage stage;
    struct lane *lane = &stage.track.lane;
    stage_open(&stage, end->setup, end->peer, bytes, sending);
    lane_attach(lane, &end->setup->pools);
    /* On shared cores latency is the scheduler's, and the best sample the least disturbed. */
    bool crowded = end->setup->job.oversubscribed;
    if (bytes > LATENCY_BYTES && !crowded) {
        if (end->latency_s == 0)
            end->latency_s = lane_latency_s(lane);
        pace = lengthen_window(&stage, end->latency_s, pace);
    }
    double *samples_s = allocate(samples, sizeof *samples_s);
    for (size_t i = 0; i < samples; i++)
        samples_s[i] = sampler_sample(&stage.sampler, &stage.trial, i ? 0 : pace.warm, pace.repeats)
                           .measured_s;
    struct pair_result result = {pace};
    result.operation_s =
        crowded ? percentile_of(samples_s, samples, 0) : median_of(samples_s, samples);
    free(samples_s);

    result.time_us = 1e6 * result.operation_s / trial_units(&stage.trial);
    result.corrupt = !check_delivery(end->setup, &stage, check);
    lane_close(lane);
    return result;
}
