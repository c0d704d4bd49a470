/* What a verdict has found, as findings.csv holds it. */
#ifndef PIPESWEEP_FINDINGS_H
#define PIPESWEEP_FINDINGS_H

#include <stdint.h>

#include "base/names.h"

enum severity {
    SEVERITY_FAIL,
    SEVERITY_WARN,
};

enum kind {
    KIND_FABRIC,
    KIND_SWITCH,
    KIND_GROUP,
    KIND_CABLE,
    KIND_HOST,
    KIND_LINK,
    KIND_COUNT,
};

enum metric {
    METRIC_DELIVERY, /* wrong data */
    METRIC_BANDWIDTH,
    METRIC_UPLINK, /* all of a cut's, under load */
    METRIC_CABLE,  /* one of them, filled */
    METRIC_LATENCY,
    METRIC_TIME, /* of a message of any size, in a sweep */
    METRIC_MESSAGE_RATE,
    METRIC_OVERLAP,
    /* For the rest, `detail` is the whole evidence. */
    METRIC_CABLING,  /* ibnetdiscover shows it */
    METRIC_BLOCKING, /* oversubscription that nothing vouches for */
    METRIC_TOPOLOGY, /* the topology and the readings disagree */
    METRIC_COVERAGE, /* something was not measured */
    METRIC_PORT,     /* a host's port is down or missing, or went down */
    METRIC_ERRORS,   /* its error counters grew */
    METRIC_SETUP,    /* its firmware, rate, MTU or PCIe link is not that of the others */
    METRIC_REACH,    /* a host did not answer the roll call */
};

/* As bits. For a link, sending is from the first host of its subject to the second. */
enum way {
    WAY_SEND = 1,
    WAY_RECEIVE = 2,
    WAY_BOTH = 3,
};

enum criterion {
    CRITERION_NONE,
    CRITERION_PEERS,
    CRITERION_LINE_RATE,
    CRITERION_LIMITS,
    CRITERION_BASELINE,
    CRITERION_EARLIER_PASSES,
    CRITERION_BLOCKING,
    CRITERION_PORTS, /* their speeds, as ibnetdiscover gives them */
    CRITERION_COUNT,
};

/* Any text but the subject may be NULL. */
struct finding {
    enum severity severity;
    enum kind kind;
    char *subject; /* host names in natural order; empty for the fabric */
    char *element; /* the switch, cable or adapter */
    char *rail;    /* where there are several: its name, or ALL_RAILS */
    char *cause;   /* what the host shows, such as "PCIe x8 of x16" */
    char *topic;   /* tells a sweep's findings apart, which have no subject */
    enum metric metric;
    unsigned ways;
    uint64_t bytes;
    double measured; /* in the metric's unit; see finding_has_figures */
    double expected;
    enum criterion criterion;
    char *detail;
    /* When it was so, in seconds since a soak test began; both 0 otherwise. */
    double first_s;
    double last_s;
    unsigned metrics; /* a bit for each metric that was merged into this one */
};

struct findings {
    struct finding *items;
    size_t count;
};

/* Takes the finding's texts over. The address holds until the next call. */
struct finding *findings_add(struct findings *findings, struct finding finding);
void findings_add_copy(struct findings *findings, const struct finding *finding);
/* Whether `measured` and `expected` are known. 0 stands for none, except in an overlap. */
bool finding_has_figures(const struct finding *finding);
/* Those of its subject. The caller frees them. */
struct names finding_hosts(const struct finding *finding);
void findings_free(struct findings *findings);

/* Leaves one finding for each thing at fault, with its worst figures. The gravest come first. */
void findings_settle(struct findings *findings);
size_t findings_count(const struct findings *findings, enum severity severity);

#endif
