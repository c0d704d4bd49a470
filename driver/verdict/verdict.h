/* The verdict on a run: what was found, and what stands in the way of a pass. */
#ifndef PIPESWEEP_VERDICT_H
#define PIPESWEEP_VERDICT_H

#include "folder/readings.h"
#include "verdict/findings.h"

/* All zero is the verdict on no passes. */
struct verdict {
    struct findings findings;
    struct names gaps;    /* why it cannot be a pass */
    struct names remarks; /* what it does not say */
    unsigned criteria;    /* a bit for each that was applied */
    uint32_t passes;
    size_t rows[PHASE_COUNT];
    double elapsed_s;
    /* Of a sweep, by limit; else NULL. */
    struct limit_check {
        double least; /* among the curves that it is for; NAN if none has the figure */
        double most;
        bool whole; /* each of them has it */
    } * limit_checks;
};

/* Adds what the verdict on other passes has found and counted. */
void verdict_include(struct verdict *verdict, const struct verdict *other);
/* Has the findings show that something is missing, and puts them in order. */
void verdict_close(struct verdict *verdict);

/* A proven failure outranks a gap. */
enum status verdict_status(const struct verdict *verdict);
uint64_t verdict_rows(const struct verdict *verdict);
void verdict_free(struct verdict *verdict);

#endif
