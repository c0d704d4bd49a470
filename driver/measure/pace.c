#include "measure/pace.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/units.h"
#include "folder/readings.h"
#include "modules/support/random.h"

/* The shortest sample makes a clock read a thousandth of it or less. */
#define SHORTEST_SAMPLE_S 50e-6
#define LONGEST_SAMPLE_S 2e-3
#define SAMPLES_IN_BUDGET 64
#define MOST_SAMPLES_IN_ROUND 4
#define MOST_REPEATS 1000000

/* At rates below this, the caches' state is an ever smaller part of an operation's time. */
#define MEMORY_BOUND_BYTES_PER_S 2e9
/* A shaped link lets a burst through after a pause. The warm-up uses that credit up. */
#define DRAINING_MESSAGES 16
#define DRAINING_S 1e-3

#define TAIL_S 20e-3
#define TAIL_MOST 10000

static double clamp(double value, double least, double most)
{
    return fmin(fmax(value, least), most);
}

double sample_seconds(double budget_s, size_t points)
{
    return clamp(budget_s / SAMPLES_IN_BUDGET / (double)points, SHORTEST_SAMPLE_S,
                 LONGEST_SAMPLE_S);
}

size_t samples_in_round(size_t repeats, size_t settling, double operation_s)
{
    double long_enough = fmin(operation_s / SHORTEST_SAMPLE_S, 1) * (double)repeats;
    /* Every sample is settled anew, which must not take the time over. */
    double worth_settling = MOST_SAMPLES_IN_ROUND * (double)repeats / (double)settling;
    return (size_t)clamp(fmin(long_enough, worth_settling), 1, MOST_SAMPLES_IN_ROUND);
}

size_t most_warm_operations(size_t repeats)
{
    return 1 + repeats / 4;
}

struct calibration calibration_start(double sample_s, size_t fixed_repeats, size_t most_operations)
{
    return (struct calibration){
        .batch = 1,
        .operation_s = INFINITY,
        .repeats = 1,
        .sample_s = sample_s,
        .fixed_repeats = fixed_repeats,
        .most_operations = most_operations,
    };
}

bool calibration_step(struct calibration *calibration, double operation_s)
{
    operation_s = calibration->operation_s = fmin(calibration->operation_s, operation_s);
    /* A simulated operation can take no time at all. */
    double fitting = operation_s > 0 ? ceil(calibration->sample_s / operation_s) : 1;
    size_t most = MIN(calibration->most_operations, MOST_REPEATS);
    size_t repeats = (size_t)clamp(fitting, 1, (double)MAX(most * 3 / 4, 1));
    if (calibration->fixed_repeats)
        repeats = calibration->fixed_repeats;

    size_t warm = most_warm_operations(MIN(repeats, (size_t)fitting));
    calibration->repeats = repeats;
    calibration->warm = MIN(warm, calibration->most_operations - repeats);

    /* Two batches of about the full length, since one may have been disturbed, unless a smaller
     * size vouches for it. */
    size_t full = MIN(repeats, (size_t)fitting);
    calibration->long_batches = 2 * calibration->batch >= full ? calibration->long_batches + 1 : 0;
    calibration->batch = MIN(full, 32 * calibration->batch);
    bool vouched = fitting == 1 && calibration->smaller_s >= calibration->sample_s;
    return calibration->long_batches < 2 && !vouched;
}

bool is_memory_bound(double bytes, double seconds)
{
    return bytes >= MEMORY_BOUND_BYTES_PER_S * seconds;
}

size_t settling_operations(double passes, size_t bytes, size_t window, double operation_s)
{
    double share = (double)bytes * (double)window / operation_s / MEMORY_BOUND_BYTES_PER_S;
    if (share >= 1)
        return (size_t)ceil(passes / (double)window);
    double draining = fmin(DRAINING_MESSAGES / (double)window, DRAINING_S / operation_s);
    return (size_t)ceil(fmax(passes * share / (double)window, draining));
}

size_t window_for_latency(size_t window, size_t bytes, double window_s, double latency_s)
{
    double wanted_s = WINDOW_CROSSINGS * latency_s / WINDOW_LATENCY_SHARE;
    if (window_s >= wanted_s)
        return window;
    /* The data and the answer each cross once, whatever the protocol. */
    double sending_s = fmax(window_s - 2 * latency_s, 1e-9);
    double wanted = ceil((double)window * wanted_s / sending_s);
    double affordable = (double)window * WINDOW_LONGEST_S / window_s;
    size_t most = MIN(WINDOW_MESSAGES_MOST, WINDOW_BYTES_MOST / bytes);
    size_t longer = (size_t)fmin(fmin(wanted, affordable), (double)most);
    return MAX(window, longer);
}

size_t tail_operations(double operation_s)
{
    return (size_t)clamp(TAIL_S / operation_s, TAIL_LEAST, TAIL_MOST);
}

double tail_seconds(double operation_s)
{
    return operation_s * (double)tail_operations(operation_s);
}

void shuffle_runs(uint64_t *random, const bool *continues, size_t count, size_t *order)
{
    size_t *starts = allocate(count, sizeof *starts);
    size_t runs = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || !continues[i])
            starts[runs++] = i;
    random_shuffle(random, starts, runs);
    for (size_t run = 0; run < runs; run++) {
        size_t length = 0;
        for (size_t i = starts[run]; length == 0 || (i < count && continues[i]); i++)
            order[length++] = i;
        random_shuffle(random, order, length);
        order += length;
    }
    free(starts);
}
