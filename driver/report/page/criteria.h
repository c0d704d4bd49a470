/* The rows of the table of criteria. */
#ifndef PIPESWEEP_PAGE_CRITERIA_H
#define PIPESWEEP_PAGE_CRITERIA_H

#include "report/page/page.h"

enum topic {
    TOPIC_LINE_RATE,
    TOPIC_BANDWIDTH,
    TOPIC_LATENCY,
    TOPIC_BASELINE_BANDWIDTH,
    TOPIC_BASELINE_LATENCY,
    /* The rest are not held against each host's own figures. */
    TOPIC_TOGETHER,
    TOPIC_ROUTES,
    TOPIC_UPLINKS,
    TOPIC_PASSES,
    TOPIC_PORTS,
    TOPIC_DATA,
    TOPIC_COVERAGE,
    TOPIC_LIMITS,
};

/* A criterion's state is one that a host can have. */
struct row {
    char *required; /* NULL if it was not applied */
    char *measured;
    enum host_state state;
    const struct digest_entry *shown_by; /* what fails the worst host, by whichever criterion */
};

/* For a topic before TOPIC_TOGETHER. */
struct row hold_hosts_to(const struct digest *digest, enum topic topic);

static inline struct label format_figure(const struct digest *digest, bool latency, double value)
{
    return latency ? format_time(value) : format_rate_in(digest->unit, value);
}

#endif
