/* A round of pairs: every size, in one direction and then the other. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "accept/crew_order.h"
#include "base/memory.h"
#include "measure/pace.h"

#define SAMPLES 3
/* The warm-up, the windows that are tried, and the check take no longer than this many samples. */
#define UNTIMED_SAMPLES 3

/* Among many pairs one bandwidth sample will do, since whatever reads slow is measured again. */
static size_t samples_for(const struct crew *crew, int size)
{
    bool hurried =
        crew->order->together && !crew->shared_cores && crew->workload.sizes[size] > LATENCY_BYTES;
    return crew->workload.samples ? crew->workload.samples : hurried ? 1 : SAMPLES;
}

static double most_samples(const struct crew *crew)
{
    return (double)(crew->workload.samples ? crew->workload.samples : SAMPLES) + UNTIMED_SAMPLES;
}

/* What a step may take. A pair that is farther apart than any before has longer windows. */
static double step_allowance_s(const struct crew *crew)
{
    double far_s = crew->shared_cores ? 0 : most_samples(crew) * WINDOW_LONGEST_S;
    double step_s = crew->order->step_s;
    return step_s > 0 ? fmax(2 * step_s, far_s) : crew->workload.timeout_s;
}

/* Keeps what this end sent, and whether what it received was intact. */
static void take_step(struct crew *crew, struct pair_end *end, int size, int turn,
                      struct pair_result *result)
{
    const struct order *order = crew->order;
    size_t bytes = crew->workload.sizes[size];
    bool sending = order->parts[crew->control.rank].first == (turn == 0);
    uint64_t check = (order->number * READING_SIZES_MAX + size) * 2 + turn;
    struct pair_result step =
        order->task == TASK_CALIBRATE
            ? pair_calibrate(end, bytes, sending)
            : pair_measure(end, bytes, sending, order->paces[size], samples_for(crew, size), check);
    bool corrupt = result->corrupt || step.corrupt;
    if (sending)
        *result = step;
    result->corrupt = corrupt;
}

struct collection {
    struct pair_result *results; /* by member, then size */
    size_t sizes;
};

static void collect(void *context, int member, const void *data)
{
    struct collection *collection = context;
    memcpy(collection->results + member * collection->sizes, data,
           collection->sizes * sizeof *collection->results);
}

/* Pairs that drifted apart would not see the same load, and would queue one's latency behind
 * another's stream. */
static void carry_out(struct crew *crew, struct collection *collection)
{
    const struct order *order = crew->order;
    int partner = order->parts[crew->control.rank].partner;
    struct pair_end end = {&crew->setup,
                           partner == NOBODY ? NOBODY : crew->members->rank_of[partner]};
    struct pair_result results[READING_SIZES_MAX] = {0};
    int steps = 2 * crew->workload.size_count;
    int lined_up = 0;
    for (int step = 0; step < steps; step++) {
        if (order->together && step > 0 && crew->workload.sizes[step / 2] > LATENCY_BYTES) {
            crew_line_up(crew, (step - lined_up) * step_allowance_s(crew));
            lined_up = step;
        }
        if (partner == NOBODY)
            continue;
        crew_await(crew, 0, true);
        take_step(crew, &end, step / 2, step % 2, &results[step / 2]);
    }
    size_t bytes = crew->workload.size_count * sizeof *results;
    /* A lone pair has no other to wait for. */
    int unseen = !order->together && partner != NOBODY ? 0 : steps - lined_up;
    crew_report(crew, (struct report){results, bytes, bytes, collect, collection},
                unseen * step_allowance_s(crew));
}

void crew_serve_pairs(struct crew *crew)
{
    carry_out(crew, NULL);
}

/* The fastest pair sets the pace, so that a slow host cannot shorten the samples. */
static void learn(struct crew *crew, const struct pair_result *results, size_t count)
{
    struct order *order = crew->order;
    bool calibrated = order->task == TASK_CALIBRATE;
    for (size_t i = 0; calibrated && i < count; i++) {
        struct pace *pace = &order->paces[i % crew->workload.size_count];
        if (results[i].pace.repeats > pace->repeats)
            *pace = results[i].pace;
    }
    for (size_t i = 0; i < count; i++) {
        struct pace pace =
            calibrated ? order->paces[i % crew->workload.size_count] : results[i].pace;
        order->step_s =
            fmax(order->step_s, most_samples(crew) * pace.repeats * results[i].operation_s);
    }
}

static struct pair_result *run_round(struct crew *crew, enum task task, size_t count)
{
    struct collection collection = {allocate(count, sizeof *collection.results),
                                    crew->workload.size_count};
    crew_order(crew, task);
    carry_out(crew, &collection);
    learn(crew, collection.results, count);
    return collection.results;
}

struct outcome *crew_measure(struct crew *crew, const struct round *round)
{
    size_t count = (size_t)crew->control.ranks * crew->workload.size_count;
    crew->order->together = round->count > 1;
    crew_cast(crew, round);
    if (crew->order->paces[0].repeats == 0)
        free(run_round(crew, TASK_CALIBRATE, count));

    struct pair_result *results = run_round(crew, TASK_MEASURE, count);
    struct outcome *outcomes = allocate(count, sizeof *outcomes);
    for (size_t i = 0; i < count; i++)
        outcomes[i] = (struct outcome){results[i].time_us, results[i].corrupt};
    free(results);
    return outcomes;
}
