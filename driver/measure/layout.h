/* Where each message's buffers are.
 *
 * A pool is [scratch | send region | receive region]. For one size each region is cut into slots,
 * and a ring hands the slots out in turn. The buffer modes differ only in their rings:
 *
 *   reuse   one send slot, and a receive slot for each message in flight
 *   cold    both rings are longer than the last-level cache, and never start over
 *   bounce  both rings run over the receive region, so what arrives is sent next
 */
#ifndef PIPESWEEP_LAYOUT_H
#define PIPESWEEP_LAYOUT_H

#include "measure/method.h"
#include "measure/pool.h"

/* Poisoned and checked behind every message. */
#define GUARD_BYTES 16

struct ring {
    char *at;
    char *begin;
    char *end;
    size_t step;
};

/* The messages that go one way. */
struct walk {
    struct ring from;
    struct ring to;
    size_t bytes;
};

static inline char *ring_next(struct ring *ring)
{
    char *slot = ring->at;
    ring->at = slot + ring->step == ring->end ? ring->begin : slot + ring->step;
    return slot;
}

static inline struct transfer walk_peek(const struct walk *walk)
{
    return (struct transfer){walk->from.at, walk->to.at, walk->bytes};
}

static inline struct transfer walk_next(struct walk *walk)
{
    return (struct transfer){ring_next(&walk->from), ring_next(&walk->to), walk->bytes};
}

/* How one size is cut. */
struct layout {
    size_t window; /* messages in an operation, each way */
    size_t depth;  /* of those, how many have a receive started at a time */
    size_t posted; /* pingpong: receives that are started ahead */
    size_t from_step, from_slots;
    size_t to_step, to_slots;
};

struct layout layout_plan(const struct method *method, size_t bytes,
                          const struct module_needs *needs, uint64_t cache_bytes);

/* A window as it was fitted to a link. A 0 leaves that as the method has it. */
struct fit {
    size_t window;
    size_t depth;
};

/* A depth gets as many receive slots, for which the caller has made room; a longer window without
 * one shares the layout's. A check keeps a slot for each message, and so the layout's window. */
void layout_fit(struct layout *layout, struct fit fit, bool check);

/* The parts of a pool. Doubles, because a request can be absurd and must not wrap. */
struct regions {
    double scratch_bytes;
    double from_bytes;
    double to_bytes;
};

/* Widens the regions to hold one more size. */
void regions_include(struct regions *regions, const struct layout *layout,
                     const struct module_needs *needs);
/* Widens them to hold another curve's too. */
void regions_merge(struct regions *regions, const struct regions *other);
double regions_total(const struct regions *regions);

/* The walks of the initiator's messages and of the responder's. */
void layout_walks(const struct layout *layout, const struct method *method, enum buffers buffers,
                  const struct regions *regions, const struct pool *pool, size_t bytes,
                  struct walk walks[2]);

/* Moves the cursors past what these operations of a cold walk will touch. */
void pool_advance(struct pool *pool, const struct layout *layout, size_t operations);

/* The most receives that any size has started and not finished. */
size_t layout_in_flight(const struct method *method);

#endif
