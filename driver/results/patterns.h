/* What sets the patterns apart. The rest of the driver asks this table, and names no pattern. */
#ifndef PIPESWEEP_PATTERNS_H
#define PIPESWEEP_PATTERNS_H

#include <stdbool.h>

#include "modules/pattern.h"

/* In the order of the enum. */
#define PATTERN_CHOICES "pingpong|stream|bidir|oneway|group|ring"

struct pattern_rules {
    const char *name;
    bool all_ranks;  /* it has no pairs, and the module says what an operation is worth */
    bool separated;  /* operations are timed one by one, each after a barrier */
    bool windowed;   /* an operation is a window of messages */
    bool round_trip; /* an operation is a message and its reply, and time_us is half of it */
    bool duplex;     /* both ends of a pair send at once, and the rate counts both */
    bool answered;   /* an operation ends with word from the peer, so one clock covers it */
};

extern const struct pattern_rules patterns[PATTERN_COUNT];

/* For a name from a file. One that is unknown has none of the properties. */
const struct pattern_rules *pattern_named(const char *name);

/* Whether each end of a pair both sends and receives. */
static inline bool pattern_has_reply(const struct pattern_rules *pattern)
{
    return pattern->round_trip || pattern->duplex;
}

#endif
