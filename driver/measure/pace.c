#include "measure/pace.h"

#include <math.h>
#include <sys/param.h>

/* The shortest sample makes a clock read a thousandth of it or less. */
#define SHORTEST_SAMPLE_S 60e-6
#define LONGEST_SAMPLE_S 2e-3
#define SAMPLES_IN_BUDGET 64
#define MOST_REPEATS 1000000

/* Caches settle within a few operations. Where one takes longer than any copy through a cache
 * would, the wire is the limit, and one is enough. */
#define WARM_OPERATIONS 3
#define WIRE_BOUND_S 10e-3

#define TAIL_S 20e-3
#define TAIL_LEAST 100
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

size_t most_warm_operations(size_t repeats)
{
    return MAX(WARM_OPERATIONS, repeats / 4);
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
    if (operation_s > WIRE_BOUND_S)
        warm = 1;
    calibration->repeats = repeats;
    calibration->warm = MIN(warm, calibration->most_operations - repeats);

    /* Two batches of about the full length, since one may have been disturbed. */
    size_t full = MIN(repeats, (size_t)fitting);
    calibration->long_batches = 2 * calibration->batch >= full ? calibration->long_batches + 1 : 0;
    calibration->batch = MIN(full, 32 * calibration->batch);
    return calibration->long_batches < 2;
}

size_t tail_operations(double operation_s)
{
    return (size_t)clamp(TAIL_S / operation_s, TAIL_LEAST, TAIL_MOST);
}

double tail_seconds(double operation_s)
{
    return operation_s * (double)tail_operations(operation_s);
}
