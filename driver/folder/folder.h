/* The acceptance folder: its files' names, and those that record the run and its criteria. */
#ifndef PIPESWEEP_FOLDER_H
#define PIPESWEEP_FOLDER_H

#include "base/output.h"
#include "folder/criteria.h"

#define LINKS_FILE "links.csv"
#define RUN_FILE "run.csv"
#define TOPOLOGY_FILE "topology.conf"
#define ROUTES_FILE "routes.txt"
#define LIMITS_FILE "limits.csv"
#define BASELINE_FILE "baseline.csv"
#define ADAPTERS_FILE "adapters.csv"
#define FINDINGS_FILE "findings.csv"
#define DRAIN_FILE "drain.txt"
#define REPORT_FILE "report.html"
#define VERDICT_FILE "verdict.json"

/* The caller frees the path. */
char *folder_file(const char *folder, const char *name);
bool folder_has(const char *folder, const char *name);
bool is_folder(const char *path);
/* Refuses a pipe or a device, which could not be read twice. */
bool require_file(const char *path, struct problem *problem);
/* Call run_free whatever this returns. */
bool folder_read_run(const char *folder, struct run *run, struct problem *problem);

/* Whether the verdict that was last written there, by this format's rules, is a failure. */
bool folder_shows_failure(const char *folder);
/* Whether the folder's file has the same bytes as the one at `path`. */
bool folder_holds_file(const char *folder, const char *name, const char *path);
/* What the folder's run has in place of these criteria, such as "--tolerance 5%, no --limits"; NULL
 * if it has the same, or there is no run. The caller frees the text. */
char *folder_other_criteria(const char *folder, const struct criteria *criteria,
                            const struct criteria_options *given);

/* Makes the folder and those above it, unless it is there. */
bool folder_create(const char *folder, struct problem *problem);
bool folder_open(struct output *output, const char *folder, const char *name,
                 struct problem *problem);
/* Copies the files that were given into the folder, so that it can be judged anywhere. */
bool folder_keep_criteria(const char *folder, struct run *run, const struct criteria *criteria,
                          const struct criteria_options *given, struct problem *problem);
/* Makes a folder of a bare table. Any links.csv in it must be that table. */
bool folder_adopt(const char *folder, const char *table, struct run *run,
                  const struct criteria *criteria, const struct criteria_options *given,
                  struct problem *problem);
bool folder_write_run(const char *folder, const struct run *run, struct problem *problem);

#endif
