/* What one pass shows of the fabric, for the report and for planning. */
#ifndef PIPESWEEP_SURVEY_H
#define PIPESWEEP_SURVEY_H

#include "fabric/tree.h"
#include "folder/readings.h"

#define MAP_BINS 192
#define HISTOGRAM_BINS 60

/* One size's times as a picture shows them. */
struct map {
    uint64_t bytes;
    int bins; /* along each side, with the hosts in order of their leaves; 0 if there is no map */
    int hosts_per_bin;
    float *worst_us;     /* by sender's and receiver's bin; 0 where nothing was measured */
    struct names labels; /* each bin's first host */
    double low;          /* the histogram's ends, as map_value gives them */
    double high;
    size_t counts[HISTOGRAM_BINS];
};

/* In us for a latency, and else in MB/s. */
static inline double map_value(uint64_t bytes, double time_us)
{
    return bytes <= LATENCY_BYTES ? time_us : (double)bytes / time_us;
}

enum end {
    SENDER,
    RECEIVER,
};

/* The most that a node's hosts have sent out of it together, and received. */
struct cut {
    double mb_per_s[2]; /* by end; 0 if it was never loaded */
    double scatter[2];  /* of the flows' rates then, as a share of their mean */
    int flows;
    int attempts;
};

/* A host's best readings. Each is 0 if it is unknown. */
struct host_figures {
    double latency_us;    /* within its leaf */
    double mb_per_s[2];   /* by end, at the largest size */
    double line_mb_per_s; /* given, or its port's own */
    bool suspected;       /* they miss a criterion, whatever the cause */
};

enum tree_source {
    TREE_GUESSED, /* from few pairs; good for choosing partners, and not for showing */
    TREE_INFERRED,
    TREE_LISTED,
};

/* All zero is none. */
struct survey {
    struct tree tree;
    enum tree_source source;
    bool fits;          /* the readings are those of a tree */
    int *attachment_of; /* by host, into the topology; -1 where its routes are unknown */
    size_t pair_count;
    size_t covered_count; /* pairs that were measured both ways at every size */
    size_t cable_count;   /* on the routes between these hosts */
    double typical_us[READING_SIZES_MAX][LEVELS]; /* by the level at which a pair meets; or 0 */
    struct host_figures *hosts;                   /* by host */
    struct cut *cuts;                             /* by node */
    double oversubscription[LEVELS];              /* hosts' rates over their cut's; or 0 */
    struct map maps[2];                           /* latency and bandwidth */
};

void survey_free(struct survey *survey);

#endif
