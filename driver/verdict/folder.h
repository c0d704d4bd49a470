/* The acceptance folder: reading one, or a bare table of links, and writing the verdict's files. */
#ifndef PIPESWEEP_FOLDER_H
#define PIPESWEEP_FOLDER_H

#include "verdict/verdict.h"

#define LINKS_FILE "links.csv"
#define RUN_FILE "run.csv"
#define TOPOLOGY_FILE "topology.conf"
#define LIMITS_FILE "limits.csv"
#define BASELINE_FILE "baseline.csv"
#define REPORT_FILE "report.html"

/* As the user gave them. What is 0 or NULL comes from the folder, or else from the defaults. */
struct criteria_options {
    struct tolerances tolerances;
    const char *topology;
    const char *limits;
    const char *baseline;
};

/* All zero is an empty one. */
struct acceptance {
    struct run run;
    struct criteria criteria;
    struct readings readings; /* the latest pass */
    struct verdict verdict;   /* on the passes before it; after acceptance_conclude, on all */
};

/* Reads a folder or a bare table; NULL reads only the yardsticks. Call acceptance_free whatever
 * this returns. */
bool acceptance_read(struct acceptance *acceptance, const char *path,
                     const struct criteria_options *yardsticks, struct problem *problem);
/* Enters the run's hosts and sizes in the links, so that one without a single row is missed. */
bool acceptance_enter_plan(struct acceptance *acceptance, struct problem *problem);
/* Judges the latest pass and adds that to the verdict. */
bool acceptance_end_pass(struct acceptance *acceptance, bool finished, struct problem *problem);
/* The same for the last pass of all. */
bool acceptance_conclude(struct acceptance *acceptance, struct problem *problem);
void acceptance_free(struct acceptance *acceptance);

/* The caller frees the path. */
char *folder_file(const char *folder, const char *name);
bool folder_has(const char *folder, const char *name);
bool is_folder(const char *path);
/* Makes the folder and those above it, unless it is there. */
bool folder_create(const char *folder, struct problem *problem);
/* Refuses a pipe or a device, which could not be read twice. */
bool require_file(const char *path, struct problem *problem);

/* Copies the yardsticks that were given into the folder, so that it can be judged anywhere. */
bool folder_keep_criteria(const char *folder, struct acceptance *acceptance,
                          const struct criteria_options *yardsticks, struct problem *problem);
/* Makes a folder of a bare table, unless it holds other measurements. */
bool folder_adopt(const char *folder, const char *table, struct acceptance *acceptance,
                  const struct criteria_options *yardsticks, struct problem *problem);
bool folder_write_run(const char *folder, const struct run *run, struct problem *problem);
/* findings.csv, drain.txt and report.html. The acceptance's own verdict is not used. */
bool folder_write_verdict(const char *folder, const struct acceptance *acceptance,
                          const struct verdict *verdict, bool pictures, struct problem *problem);

#endif
