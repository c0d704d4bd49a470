/* The sizes at which a ping-pong's time jumps, as a result's notes hold them:
 *
 *   # steps: mpi:send, pingpong, bounce buffers, 2 ranks: 1.02 us at 2366 B, 1.61 us at 2367 B |
 * ...
 *
 * The list ends with any stretches that were left out, as in "not searched from 8 B to 4096 B".
 * Further curves have the keys "steps 2" and so on. A curve that was not searched has no note. */
#ifndef PIPESWEEP_STEPS_H
#define PIPESWEEP_STEPS_H

#include "results/result.h"

/* The sizes are one byte apart, unless the search ran out of time. */
struct step {
    uint64_t before_bytes;
    uint64_t after_bytes;
    double before_us;
    double after_us;
};

/* Both lists are by rising size. All zero is none. */
struct steps {
    struct step *items;
    size_t count;
    struct stretch {
        uint64_t first_bytes;
        uint64_t last_bytes;
    } * unsearched;
    size_t unsearched_count;
};

void steps_free(struct steps *steps);
/* Whether the search covered all of a step's place, given that the curve does. */
bool steps_cover(const struct steps *steps, const struct step *step);

struct step step_between(const struct point *before, const struct point *after);

void steps_note(struct result *result, const struct curve *curve, const struct steps *steps);
bool steps_are_in(const struct note *note);
/* False, with no steps, if the curve was not searched or its note cannot be read. */
bool steps_read(const struct result *result, const struct curve *curve, struct steps *steps);

#endif
