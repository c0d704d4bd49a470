/* The result files that a command is given, and the sides that they form. */
#ifndef PIPESWEEP_INPUTS_H
#define PIPESWEEP_INPUTS_H

#include "base/names.h"
#include "results/result.h"

#define DIVIDER "vs"

/* Launches that belong together. */
struct input_side {
    size_t first; /* of the paths and results */
    size_t count;
    const char *operand; /* the first of those that named them */
    size_t operand_count;
};

struct inputs {
    struct names paths;
    struct result *results; /* by path, once they are read */
    struct input_side *sides;
    size_t side_count;
    bool divided; /* by DIVIDER */
};

/* DIVIDER parts the sides; without it each operand is one. A folder stands for the CSV files in it,
 * and with `acceptances` for the acceptance folders too. Call inputs_free whatever this returns. */
bool inputs_find(const struct names *operands, bool acceptances, struct inputs *inputs,
                 struct problem *problem);
bool inputs_read(struct inputs *inputs, struct problem *problem);
void inputs_free(struct inputs *inputs);

/* An acceptance as curves: its median pair, its worst host and its worst pair, for each rail.
 * docs/plotting.md defines them. Call result_free whatever this returns. */
bool acceptance_read_result(const char *folder, struct result *result, struct problem *problem);

/* Checks that `output`, which may be NULL, can be written and would not replace an input. */
bool inputs_allow_output(const struct names *paths, const char *output, struct problem *problem);

#endif
