#include "measure/fitting.h"

#include <math.h>
#include <sys/param.h>

#include "base/units.h"
#include "cluster/watchdog.h"
#include "folder/readings.h"
#include "measure/pace.h"
#include "modules/support/platform.h"

/* A window is lengthened until the latency is this share of its time. */
#define LATENCY_SHARE 0.01
/* Slots are set aside before the rate is known, as for a link of 10 Gbit/s. */
#define FAR_BYTES_PER_S 1.25e9
/* Receive slots of less than this in all stay in any processor's nearer caches. */
#define CACHED_BYTES (1 * MIB)
/* Each way of receiving is timed for this many windows in a row, and the best counts. */
#define TRIES 4

static double wanted_window_s(const struct track *track)
{
    return fmin(WINDOW_CROSSINGS * track->latency_s / LATENCY_SHARE,
                track->series->method.longest_window_s);
}

void fitting_prepare(struct track *track, const struct control *control)
{
    const struct method *method = &track->series->method;
    if (!method_pattern(method)->windowed || !method_has(method, MODULE_SLIDING) ||
        method->buffers != BUFFERS_REUSE)
        return;
    /* On shared cores the latency is the scheduler's. */
    double values[2] = {0, track->playing && track->lane.config.crowded};
    if (track->playing)
        values[0] = lane_latency_s(&track->lane);
    watchdog_waiting(0, true);
    control_max(control, values, 2);
    track->latency_s = values[1] > 0 ? 0 : values[0];
    track->lane.spare_bytes =
        (size_t)fmin(wanted_window_s(track) * FAR_BYTES_PER_S, WINDOW_BYTES_MOST);
}

/* A receiver that copies fills its link with one receive at a time, and the one slot then stays in
 * its cache. An adapter needs several. Only trying both tells them apart. */
static void choose_depth(struct sampler *sampler, struct trial *trial)
{
    double best_s[2] = {INFINITY, INFINITY};
    for (int attempt = 0; attempt < 2 * TRIES && sampler_going_on(sampler); attempt++) {
        size_t depth = trial->fit.depth = attempt / TRIES;
        best_s[depth] = fmin(best_s[depth], sampler_sample(sampler, trial, 0, 1).measured_s);
    }
    trial->fit.depth = best_s[1] < best_s[0];
}

void fit_window(struct sampler *sampler, struct trial *trial)
{
    const struct track *track = trial->track;
    if (track->latency_s == 0 || sampler->verify)
        return;
    size_t slots = trial_window(trial);
    double bytes = (double)slots * (double)trial->bytes;
    /* The data and the answer each cross once, whatever the protocol. */
    double message_s = fmax(trial->operation_s - 2 * track->latency_s, 1e-9) / (double)slots;
    size_t window =
        (size_t)fmin(wanted_window_s(track) / message_s, (double)track->series->method.window);
    if (window > slots) {
        size_t room = track->playing ? lane_slots(&track->lane, trial->bytes) : slots;
        trial->fit = (struct fit){window, MIN(window, room)};
        trial->operation_s += (double)(window - slots) * message_s;
        if (!sampler->fixed_repeats)
            trial->repeats = howmany(trial->repeats * slots, window);
    } else if (platform.noisy && bytes >= CACHED_BYTES &&
               is_memory_bound(bytes, trial->operation_s)) {
        choose_depth(sampler, trial);
    }
}
