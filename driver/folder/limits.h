/* A contract: the least and the most that a metric may be at a size. */
#ifndef PIPESWEEP_LIMITS_H
#define PIPESWEEP_LIMITS_H

#include "base/names.h"
#include "results/result.h"

#define LIMITS_MAX 10000

struct limit {
    uint64_t bytes;
    enum point_value value; /* a time, a rate or the overlap */
    double minimum;         /* NAN for none */
    double maximum;
    char *keys[KEY_COUNT]; /* the curves of a sweep that it is for; "" for any */
    /* Whose size and rate it means, where an imported tool counts them otherwise than a sweep. */
    enum limit_terms {
        TERMS_OPEN,
        TERMS_SWEEP,
        TERMS_LOG,
    } terms;
    bool for_this_memory; /* its options name just the memory of the acceptance at hand */
};

extern const char *const limit_terms_names[];

/* All zero is none. */
struct limits {
    struct limit *items;
    size_t count;
    /* Only from limits_read_format_1. */
    struct names unread_columns;
    char *doubt; /* why they may not be what was meant, or NULL */
};

/* Call limits_free whatever this returns. */
bool limits_read(const char *path, struct limits *limits, struct problem *problem);
/* For the copy in a folder of format 1, which took files that limits_read refuses. */
bool limits_read_format_1(const char *path, struct limits *limits, struct problem *problem);
void limits_free(struct limits *limits);

/* Tells them of an acceptance's --memory. */
void limits_set_memory(struct limits *limits, const char *memory);

bool limit_is_time(const struct limit *limit);
bool limit_is_bandwidth(const struct limit *limit);
/* That of its bounds. */
const char *limit_unit(const struct limit *limit);
/* Whether a message's time between two hosts can be held against it. */
bool limit_suits_links(const struct limit *limit);
/* The shortest and longest time that the limits allow at a size; 0 and infinity without any. */
void limits_on_time(const struct limits *limits, uint64_t bytes, double *least_us, double *most_us);

#endif
