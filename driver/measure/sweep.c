/* Setting a sweep up, and turning its samples into results. */
#include "measure/sweep.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/units.h"
#include "cluster/memory/devices.h"
#include "cluster/watchdog.h"
#include "measure/fitting.h"
#include "results/statistics.h"

/* Called before and after a step that the pairs inside a host must not take at once. Pairs are
 * inside a host only where there is no other. */
static void take_turns(const struct track *track, const struct job *job, bool before)
{
    if (!method_has(&track->series->method, MODULE_IN_TURN) || job->hosts.count > 1)
        return;
    int waits = before ? track->turn : track->series->copies - track->turn;
    for (int i = 0; i < waits; i++) {
        watchdog_waiting(0, true);
        control_barrier(&job->control);
    }
}

/* Gives a group of fewer than all ranks a job of its own. */
static void narrow_job(struct track *track)
{
    struct control *control = &track->job.control;
    MPI_Comm comm;
    MPI_Comm_split(control->comm, track->playing ? 0 : 1, control->rank, &comm);
    bool crowded = control->crowded;
    *control = control_create(comm);
    control->crowded = crowded;
}

static void open_track(struct track *track, const struct job *job, const struct matching *all)
{
    const struct series *series = track->series;
    const struct method *method = &series->method;
    int rank = job->control.rank;
    struct matching matching = {all->pairs, MIN(all->count, (size_t)series->copies)};
    const struct pair *pair = pairs_find(&matching, rank);
    bool initiator = pair ? pair->initiator == rank : rank == 0;
    int peer = MPI_PROC_NULL;
    track->job = *job;
    if (method_pattern(method)->all_ranks) {
        track->playing = rank < series->ranks;
        if (series->ranks < job->control.ranks)
            narrow_job(track);
    } else if (method_has(method, MODULE_LOCAL)) {
        /* One rank of each pair, so that it compares with the pair's transfer. */
        track->playing = initiator;
        peer = rank;
    } else {
        track->playing = pair != NULL;
        if (pair)
            peer = initiator ? pair->responder : pair->initiator;
    }
    MPI_Comm_dup(track->job.control.comm, &track->comm);
    track->turn = pair ? (int)(pair - matching.pairs) : 0;
    take_turns(track, job, true);
    if (track->playing)
        lane_open(&track->lane, &track->job, method, track->comm, peer, initiator);
    take_turns(track, job, false);
}

static void add_trials(struct sweep *sweep, struct track *track)
{
    const struct sizes *sizes = &track->series->sizes;
    for (size_t i = 0; i < sizes->count; i++) {
        struct trial *trial = APPEND(sweep->trials, sweep->trial_count);
        *trial = (struct trial){
            .track = track, .bytes = sizes->bytes[i], .p99_s = NAN, .status = POINT_INCOMPLETE};
        if (track->playing)
            trial->needs = lane_include(&track->lane, trial->bytes);
    }
}

/* Curves that share the pool cut it alike, so that what one receives or packs never becomes what
 * another adds up: small integers are denormal floats. */
static void share_regions(struct sweep *sweep)
{
    struct regions shared = {0};
    for (size_t i = 0; i < sweep->track_count; i++)
        if (!sweep->tracks[i].series->method.module->AllocatePool)
            regions_merge(&shared, &sweep->tracks[i].lane.regions);
    for (size_t i = 0; i < sweep->track_count; i++)
        if (!sweep->tracks[i].series->method.module->AllocatePool)
            sweep->tracks[i].lane.regions = shared;
    for (size_t i = 0; i < sweep->track_count; i++)
        if (sweep->tracks[i].playing)
            lane_reserve(&sweep->tracks[i].lane, &sweep->pools);
}

static bool open_devices(struct sweep *sweep, struct problem *problem)
{
    enum memory_use uses[MEMORY_KINDS] = {0};
    bool on_host = true;
    for (const struct track *track = sweep->tracks; track < sweep->tracks + sweep->track_count;
         track++) {
        const struct method *method = &track->series->method;
        on_host &= residence_is_host(method->memory);
        for (int receiving = 0; receiving <= 1 && track->playing; receiving++) {
            enum memory_use *use = &uses[lane_memory(&track->lane, receiving)];
            *use = MAX(*use, method_has(method, MODULE_LOCAL) ? MEMORY_COPIED : MEMORY_SENT);
        }
    }
    return on_host ||
           devices_open(sweep->job, uses, sweep->sampling.oversubscribe, &sweep->devices, problem);
}

static bool sends_from_devices(const struct sweep *sweep)
{
    for (size_t i = 0; i < sweep->track_count; i++) {
        const struct method *method = &sweep->tracks[i].series->method;
        if (!residence_is_host(method->memory) && !method_has(method, MODULE_LOCAL))
            return true;
    }
    return false;
}

static bool allocate_pools(struct sweep *sweep, struct problem *problem)
{
    double supplied = 0;
    double own = 0;
    double largest = 0;
    const char *shrink = "--sizes";
    for (size_t i = 0, last = 0; i < sweep->track_count; i++) {
        const struct track *track = &sweep->tracks[i];
        last += track->series->sizes.count;
        if (!track->playing)
            continue;
        double bytes = regions_total(&track->lane.regions);
        if (track->lane.module->AllocatePool)
            supplied += bytes;
        own += track->lane.own_bytes;
        if (bytes + track->lane.own_bytes > largest) {
            largest = bytes + track->lane.own_bytes;
            shrink = sweep->trials[last - 1].needs.shrink;
        }
    }
    share_regions(sweep);
    double shared = pools_host_bytes(&sweep->pools);
    watchdog_doing("allocating buffers");
    if (!job_check_memory(sweep->job, shared + supplied + own, supplied, shrink, problem))
        return false;
    if (!pools_create(&sweep->pools, problem))
        problem_prefix(problem, "on %s", job_host(sweep->job, sweep->job->control.rank));
    if (!control_agree(&sweep->job->control, problem))
        return false;
    if (sends_from_devices(sweep))
        devices_try_mpi(&sweep->job->control, pools_on_device(&sweep->pools));
    for (size_t i = 0; i < sweep->track_count; i++) {
        take_turns(&sweep->tracks[i], sweep->job, true);
        if (sweep->tracks[i].playing)
            lane_attach(&sweep->tracks[i].lane, &sweep->pools);
        take_turns(&sweep->tracks[i], sweep->job, false);
    }
    return true;
}

bool sweep_open(struct sweep *sweep, const struct job *job, const struct matching *matching,
                const struct series *series, size_t count, struct sampling sampling,
                struct problem *problem)
{
    *sweep = (struct sweep){
        .job = job,
        .sampling = sampling,
        .tracks = allocate(count, sizeof *sweep->tracks),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    for (size_t i = 0; i < count; i++)
        if (series[i].method.buffers == BUFFERS_COLD && job->last_cache_bytes == 0)
            return REFUSE(problem, "--buffers cold needs the size of the last-level cache, and "
                                   "hwloc reports none on these hosts");
    for (size_t i = 0; i < count; i++) {
        struct track *track = &sweep->tracks[sweep->track_count++];
        track->series = &series[i];
        open_track(track, job, matching);
        fitting_prepare(track, &job->control);
        add_trials(sweep, track);
    }
    sweep->recorded = allocate(sweep->trial_count, sizeof *sweep->recorded);
    return open_devices(sweep, problem) && allocate_pools(sweep, problem);
}

void sweep_close(struct sweep *sweep)
{
    for (size_t i = 0; i < sweep->track_count; i++) {
        if (sweep->tracks[i].playing)
            lane_close(&sweep->tracks[i].lane);
        steps_free(&sweep->tracks[i].steps);
        MPI_Comm_free(&sweep->tracks[i].comm);
        if (sweep->tracks[i].job.control.comm != sweep->job->control.comm)
            control_free(&sweep->tracks[i].job.control);
    }
    for (size_t i = 0; i < sweep->trial_count; i++)
        for (int figure = 0; figure < FIGURE_COUNT; figure++)
            free(sweep->trials[i].samples[figure]);
    pools_destroy(&sweep->pools);
    notes_free(&sweep->devices);
    free(sweep->recorded);
    free(sweep->trials);
    free(sweep->tracks);
}

void sweep_record(struct sweep *sweep, struct trial *trial, struct timing timing, double hidden)
{
    const double figures[FIGURE_COUNT] = {timing.measured_s, timing.mean_s, hidden};
    pthread_mutex_lock(&sweep->lock);
    for (int figure = 0; figure < FIGURE_COUNT; figure++) {
        size_t count = trial->sample_count;
        *APPEND(trial->samples[figure], count) = figures[figure];
    }
    trial->sample_count++;
    sweep->recorded[trial - sweep->trials] = *trial;
    pthread_mutex_unlock(&sweep->lock);
}

void sweep_update(struct sweep *sweep, const struct trial *trial)
{
    pthread_mutex_lock(&sweep->lock);
    sweep->recorded[trial - sweep->trials] = *trial;
    pthread_mutex_unlock(&sweep->lock);
}

void sweep_record_steps(struct sweep *sweep, struct track *track, struct steps steps)
{
    pthread_mutex_lock(&sweep->lock);
    track->searched = true;
    track->steps = steps;
    pthread_mutex_unlock(&sweep->lock);
}

static struct estimate estimate_of(struct trial *trial, enum figure figure)
{
    double *samples = trial->samples[figure];
    return estimate_median(samples,
                           trial->sample_count && isnan(*samples) ? 0 : trial->sample_count);
}

/* An overlap can be near 0, so its interval is held to the precision in percentage points. */
double trial_spread(struct trial *trial)
{
    struct estimate hidden = estimate_of(trial, FIGURE_HIDDEN);
    return fmax(estimate_spread(estimate_of(trial, FIGURE_OPERATION_S)),
                fmax(hidden.high - hidden.median, hidden.median - hidden.low));
}

static void add_point(struct curve *curve, struct trial *trial, double precision)
{
    struct estimate operation_s = estimate_of(trial, FIGURE_OPERATION_S);
    double to_us = 1e6 / trial_units(trial);
    double time_us = operation_s.median * to_us;

    /* What moves in time_us. */
    double messages = trial->track->series->copies * (trial_pattern(trial)->duplex ? 2 : 1);
    double bytes = messages * (double)trial->bytes;
    if (trial_pattern(trial)->all_ranks) {
        messages = trial->needs.messages / trial->needs.units;
        bytes = trial->needs.payload_bytes / trial->needs.units;
    }

    struct point *point = curve_add_point(curve, trial->bytes);
    point->values[VALUE_TIME_US] = time_us;
    point->values[VALUE_TIME_LOW_US] = operation_s.low * to_us;
    point->values[VALUE_TIME_HIGH_US] = operation_s.high * to_us;
    point->values[VALUE_P99_US] = trial->p99_s * to_us;
    point->values[VALUE_MB_PER_S] = time_us > 0 ? bytes / time_us : NAN;
    point->values[VALUE_BUS_MB_PER_S] =
        time_us > 0 ? trial->needs.bus_bytes / trial->needs.units / time_us : NAN;
    point->values[VALUE_MSG_PER_S] = time_us > 0 ? messages / time_us * 1e6 : NAN;
    point->values[VALUE_TIME_MEAN_US] = estimate_of(trial, FIGURE_MEAN_S).median * to_us;
    point->values[VALUE_OVERLAP_PERCENT] = 100 * estimate_of(trial, FIGURE_HIDDEN).median;
    point->values[VALUE_SAMPLES] = (double)trial->sample_count;
    point->values[VALUE_REPEATS] = (double)trial->repeats;
    bool noisy = trial->status == POINT_OK && trial_spread(trial) > precision;
    point->status = noisy ? POINT_NOISY : trial->status;
}

static struct curve *add_curve(struct result *result, const struct track *track)
{
    const struct method *method = &track->series->method;
    struct label window = {""};
    struct label ranks;
    if (method_pattern(method)->windowed)
        snprintf(window.text, sizeof window.text, "%zu", method->window);
    snprintf(ranks.text, sizeof ranks.text, "%d", track->series->ranks);
    const char *keys[KEY_COUNT] = {
        [KEY_MODULE] = method->module->name,
        [KEY_VARIANT] = method->module->variants[method->variant].name,
        [KEY_OPTIONS] = track->series->options,
        [KEY_PATTERN] = patterns[method->pattern].name,
        [KEY_BUFFERS] = buffers_name(method->buffers),
        [KEY_WINDOW] = window.text,
        [KEY_RANKS] = ranks.text,
    };
    return result_add_curve(result, keys);
}

void sweep_collect(struct sweep *sweep, struct result *result)
{
    pthread_mutex_lock(&sweep->lock);
    struct trial *trial = sweep->recorded;
    for (size_t i = 0; i < sweep->track_count; i++) {
        struct curve *curve = add_curve(result, &sweep->tracks[i]);
        for (size_t j = 0; j < sweep->tracks[i].series->sizes.count; j++, trial++)
            if (trial->sample_count > 0)
                add_point(curve, trial, sweep->sampling.precision);
        if (sweep->tracks[i].searched)
            steps_note(result, curve, &sweep->tracks[i].steps);
    }
    pthread_mutex_unlock(&sweep->lock);
}
