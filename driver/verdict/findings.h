/* What a verdict has found, as findings.csv holds it. */
#ifndef PIPESWEEP_FINDINGS_H
#define PIPESWEEP_FINDINGS_H

#include <stdint.h>
#include <stdio.h>

#include "base/names.h"

enum severity {
    SEVERITY_FAIL,
    SEVERITY_WARN,
};

enum kind {
    KIND_FABRIC,
    KIND_GROUP,
    KIND_HOST,
    KIND_LINK,
};

enum metric {
    METRIC_DELIVERY, /* wrong data; no figures */
    METRIC_BANDWIDTH,
    METRIC_UPLINK,
    METRIC_LATENCY,
    METRIC_TIME, /* of a message of any size, in a sweep */
    METRIC_MESSAGE_RATE,
    METRIC_COVERAGE, /* something was not measured; no figures */
};

/* As bits. For a link, sending is from the first host of its subject to the second. */
enum way {
    WAY_SEND = 1,
    WAY_RECEIVE = 2,
    WAY_BOTH = 3,
};

enum yardstick {
    YARDSTICK_NONE,
    YARDSTICK_PEERS,
    YARDSTICK_LINE_RATE,
    YARDSTICK_LIMITS,
    YARDSTICK_BASELINE,
    YARDSTICK_OTHER_PASSES,
};

struct finding {
    enum severity severity;
    enum kind kind;
    char *subject; /* host names in natural order; empty for the fabric */
    enum metric metric;
    unsigned ways;
    uint64_t bytes;
    double measured; /* in the metric's unit */
    double expected;
    enum yardstick yardstick;
    char *detail; /* may be NULL */
    /* When it was so, in seconds since a soak test began; both 0 otherwise. */
    double first_s;
    double last_s;
    unsigned metrics; /* a bit for each metric that was merged into this one */
};

struct findings {
    struct finding *items;
    size_t count;
};

extern const char *const severity_names[];
extern const char *const kind_names[];

/* Takes the finding's texts over. The address holds until the next call. */
struct finding *findings_add(struct findings *findings, struct finding finding);
void findings_free(struct findings *findings);

/* The start of a finding on a message's time: latency, bandwidth, or delivery if it is infinite. */
struct finding finding_of_time(uint64_t bytes, double time_us, double expected_us);
/* The caller frees the text. */
char *subject_of(const struct names *hosts, const int *chosen, int count);

/* Leaves one finding per subject, with its worst figures, and none for a link of a failed host.
 * The gravest come first. */
void findings_settle(struct findings *findings);
size_t findings_count(const struct findings *findings, enum severity severity);

/* The evidence as a sentence. The caller frees it. */
char *finding_evidence(const struct finding *finding);

void findings_write(FILE *stream, const struct findings *findings);
/* The failed hosts, one a line. */
void findings_write_drain(FILE *stream, const struct findings *findings);

#endif
