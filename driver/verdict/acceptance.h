/* A whole acceptance: its passes, read from a folder or as they are measured, and their verdict. */
#ifndef PIPESWEEP_ACCEPTANCE_H
#define PIPESWEEP_ACCEPTANCE_H

#include "fabric/thresholds.h"
#include "folder/folder.h"
#include "folder/inventory.h"
#include "verdict/judge.h"

/* What the passes over one rail have shown. The survey and the estimates are those of the first
 * that failed, or else of the last whole one. */
struct rail {
    uint32_t passes; /* 0 if it was not measured */
    bool failed;
    struct survey survey;
    struct baseline estimates;
    struct baseline history[HISTORY_PASSES];
    int history_count;
};

/* All zero is an empty one. */
struct acceptance {
    struct run run;
    struct criteria criteria;
    struct inventory inventory;
    struct readings readings; /* the latest pass, over one rail */
    /* Of the passes before it; after acceptance_conclude, of all. */
    struct verdict verdict;
    struct rail rails[RAIL_SLOTS];
};

/* The adapter's usual name, or ALL_RAILS; NULL if the run has only one rail. */
const char *rail_name(const struct run *run, int rail);
/* Whether a host has a working adapter on the rail. One that shows none is on the first. */
bool rail_has_host(const struct acceptance *acceptance, int rail, const char *host);

/* False if one of a host's adapters had no rank, or if its bytes took another way. */
bool host_took_its_adapters(const struct acceptance *acceptance, const char *host);

/* Reads a folder or a bare table; NULL reads only the criteria. Call acceptance_free whatever this
 * returns. */
bool acceptance_read(struct acceptance *acceptance, const char *path,
                     const struct criteria_options *given, struct problem *problem);
/* For acceptance_read: takes on the criteria of a baseline that did not pass, where there are none
 * of its own, and notes what it takes to see that one's failures. */
void acceptance_inherit(struct acceptance *acceptance, const struct acceptance *earlier,
                        const struct criteria_options *given);
/* Enters the run's hosts and sizes in the readings, so that one without a single row is missed. */
bool acceptance_enter_plan(struct acceptance *acceptance, struct problem *problem);

/* Whether the run came to its end, and all its rows have been read. */
bool acceptance_is_finished(const struct acceptance *acceptance);

/* Judges the latest pass as it stands, and leaves the acceptance as it is. `absent` may be NULL. */
bool acceptance_judge(const struct acceptance *acceptance, bool finished, const bool *absent,
                      struct judgement *judgement, struct problem *problem);
/* Judges the latest pass and adds that to the verdict. */
bool acceptance_end_pass(struct acceptance *acceptance, bool finished, struct problem *problem);
/* The same for the last pass of all. */
bool acceptance_conclude(struct acceptance *acceptance, struct problem *problem);
/* The acceptance as it would be concluded now, which borrows from the real one. Call preview_free
 * whatever the first returns. */
struct preview {
    struct acceptance acceptance;
    struct judgement pass;
};
bool acceptance_preview(const struct acceptance *acceptance, struct preview *preview,
                        struct problem *problem);
void preview_free(struct preview *preview);
/* Adds what concerns the run as a whole to the verdict on all its passes. */
void verdict_conclude(struct verdict *verdict, const struct survey *survey, const struct run *run);
void acceptance_free(struct acceptance *acceptance);

#endif
