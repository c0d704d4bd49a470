/* A verdict for people: a few lines on the terminal, and a page for sign-off. */
#ifndef PIPESWEEP_REPORT_H
#define PIPESWEEP_REPORT_H

#include "verdict/acceptance.h"

struct report {
    const struct acceptance *acceptance; /* concluded */
    const char *run_criteria; /* as folder_other_criteria gives them; NULL if these were used */
};

/* `folder` is where the verdict's files are, or NULL. */
void report_print(FILE *terminal, const struct report *report, const char *folder);
/* findings.csv, drain.txt and report.html. */
bool report_write_files(const char *folder, const struct report *report, struct problem *problem);
/* Refuses a folder in which that would replace a file that pipesweep has not written. */
bool report_may_write(const char *folder, struct problem *problem);

void report_write_page(FILE *stream, const struct report *report);
void findings_write(FILE *stream, const struct findings *findings);
/* The failed hosts, one a line. */
void findings_write_drain(FILE *stream, const struct findings *findings);

#define JUDGED_AGAIN "Judged again under other criteria. The run had "
/* What a page's title ends with, and what findings.csv begins with, in every format. */
#define PAGE_MARK " - pipesweep</title>"
#define FINDINGS_MARK "severity,kind,subject,metric,"

/* The caller frees each. */
char *report_headline(const struct verdict *verdict);
/* With rates in Gb/s. */
char *finding_evidence(const struct finding *finding);

extern const char *const severity_names[];
extern const char *const kind_names[KIND_COUNT];
extern const char *const way_names[]; /* by a finding's `ways` */
/* As findings.csv has them; "" where there is none. */
const char *metric_name(enum metric metric);
const char *metric_unit(enum metric metric);
const char *criterion_name(enum criterion criterion);

/* From best to worst. */
enum host_state {
    HOST_SOUND,
    HOST_WARNED,
    HOST_NOT_JUDGED, /* not measured in full, or slow for a reason that may not be its own */
    HOST_FAILED,
    HOST_STATES,
};

extern const char *const host_state_names[HOST_STATES];

/* Every host of a run once, whether it was measured or not. */
struct host_states {
    struct roster hosts;
    enum host_state *states; /* by host */
    int counts[HOST_STATES];
    int *host_of; /* by the readings' hosts, which with --per-rank are ranks */
};

struct host_states report_host_states(const struct report *report);
void host_states_free(struct host_states *states);

/* Of one of the readings' hosts; all zero where the rail has none. RAIL_ALL's line rate is the sum
 * of the others'. */
struct host_figures figures_on(const struct acceptance *acceptance, int rail, int host);

#endif
