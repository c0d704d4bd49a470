/* Directed measurements between hosts, as links.csv holds them. */
#ifndef PIPESWEEP_READINGS_H
#define PIPESWEEP_READINGS_H

#include <stdint.h>
#include <stdio.h>

#include "base/units.h"
#include "fabric/roster.h"
#include "folder/adapter.h"

#define READING_SIZES_MAX 128
#define PASS_ROWS_MAX (1 << 27)
/* Times outside these are mistakes, and would not survive as floats. */
#define LINK_SHORTEST_US 1e-6
#define LINK_LONGEST_US 1e12
/* Up to this size a time is half a round trip; above, that of a message in a stream. */
#define LATENCY_BYTES 8
/* A stream's window crosses the way this many times: handshake, data and answer. It is made long
 * enough for that to take only a small share of its time, within these bounds. */
#define WINDOW_CROSSINGS 4
#define WINDOW_LATENCY_SHARE 0.05
#define WINDOW_MESSAGES_MOST 512
#define WINDOW_BYTES_MOST (256 * MIB)

/* A rail is one adapter of every host: the first, the second and so on. Each is measured by itself,
 * and then all together, which counts as a further one. */
#define RAIL_ALL RAILS_MAX
#define RAIL_SLOTS (RAILS_MAX + 1)
#define ALL_RAILS "all"

/* What else the fabric carried during a measurement. */
enum phase {
    PHASE_GIVEN,  /* unknown, since it comes from a bare table; taken for uncontended */
    PHASE_PAIRS,  /* a round of the schedule, with every host at work */
    PHASE_SAMPLE, /* a few pairs, which should share no cable */
    PHASE_RETEST, /* nothing */
    PHASE_UPLINK, /* format 1 only: all hosts of one leaf, with one partner each */
    /* The rest are flows that run together for a fixed time. */
    PHASE_LOAD,  /* many for each host behind a cut */
    PHASE_PROBE, /* one for each of some hosts behind a cut, to see which collide */
    PHASE_FILL,  /* just those that share a cable */
    PHASE_COUNT,
};

/* A fill is one way. */
static inline int phase_turns(enum phase phase)
{
    return phase == PHASE_FILL ? 1 : 2;
}

struct reading {
    float time_us;
    float elapsed_s; /* since the run began */
    uint32_t round;
    uint16_t src; /* indexes into `hosts` */
    uint16_t dst;
    uint8_t size; /* an index into `sizes` */
    uint8_t phase;
    uint8_t turn; /* a round's pairs all send one way in turn 0, and back in turn 1 */
    bool corrupt;
};

/* A row from PHASE_LOAD on. The flows of one turn ran at the same time, so their rates add up. */
struct flow_reading {
    struct reading row; /* without a size */
    uint32_t bytes;
};

/* One pass over one rail of the cluster; a soak test has many. All zero is empty. */
struct readings {
    struct roster hosts;
    uint64_t sizes[READING_SIZES_MAX]; /* in order of appearance */
    int size_count;
    struct reading *rows; /* in the order measured */
    size_t count;
    struct flow_reading *flows; /* likewise */
    size_t flow_count;
    uint32_t pass;
    int rail;
    bool railed;    /* there are several rails, so the file has a column for them */
    bool scheduled; /* measured by `accept`, so the phases are known */
    bool cut;       /* the file ended in the middle of a line, which was dropped */
};

/* Gives the index, adding the size if it is new; false past the limit. */
bool readings_size(struct readings *readings, uint64_t bytes, int *index, struct problem *problem);
/* -1 if it is not there. */
int readings_find_size(const struct readings *readings, uint64_t bytes);
/* The index of the smallest size that is a latency, or of the largest that is not; else -1. */
int readings_latency_size(const struct readings *readings);
int readings_largest_size(const struct readings *readings);

/* The row that was measured last, or NULL. */
const struct reading *readings_last(const struct readings *readings);

/* Drops the rows, and keeps hosts and sizes. */
void readings_next_pass(struct readings *readings, uint32_t pass, int rail);
void readings_free(struct readings *readings);

/* Adds a file's rows. Before the first row of a later pass or rail it calls `passed`, which can
 * refuse, and then drops the rows so far, so memory does not grow with a soak test's length. */
typedef bool pass_handler(void *context, struct problem *problem);
bool readings_read(const char *path, struct readings *readings, pass_handler *passed, void *context,
                   struct problem *problem);
/* True if a file's header is that of a table of links. */
bool readings_recognize(const char *path);

/* True if a file holds only a first part of the header that accept writes, or nothing. */
bool readings_cut_in_header(const char *path);

/* With its line end. */
const char *readings_header(bool railed);
/* The rows and the flows from these on. */
void readings_write(FILE *stream, const struct readings *readings, size_t first_row,
                    size_t first_flow);

#endif
