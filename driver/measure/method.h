/* How one curve is measured: a module's variant with its options, a pattern and a buffer mode. */
#ifndef PIPESWEEP_METHOD_H
#define PIPESWEEP_METHOD_H

#include "base/problem.h"
#include "cluster/memory/kinds.h"
#include "modules/module.h"
#include "results/patterns.h"

enum buffers {
    BUFFERS_BOUNCE,
    BUFFERS_REUSE,
    BUFFERS_COLD,
};

/* In the order of the enum. */
#define BUFFERS_CHOICES "bounce|reuse|cold"
const char *buffers_name(enum buffers buffers);

/* Burst receives wait in MPI's queue, whose length libraries limit. */
#define BURST_MAX 65536

/* The same on every rank. */
struct method {
    const struct module *module;
    int variant;
    struct module_value options[MODULE_OPTIONS_MAX];
    enum pattern pattern;
    enum buffers buffers;
    struct residence memory;
    size_t window;           /* stream and bidir: the most messages in a window, */
    size_t window_bytes;     /* and the most bytes, though never fewer than two messages */
    double longest_window_s; /* that a long delay may stretch it to; 0 to leave it */
    size_t long_window;      /* the most that a fitted window will be, if more than `window` */
    size_t send_offset;      /* of the buffers, from an aligned address */
    size_t receive_offset;
    size_t burst; /* MODULE_BURST: the operations to make room for; 0 leaves it to the driver */
    size_t max_bytes;
    uint64_t seed;
    bool overlap; /* is measured too */
};

bool method_has(const struct method *method, enum module_flag flag);

static inline const struct pattern_rules *method_pattern(const struct method *method)
{
    return &patterns[method->pattern];
}

/* Whether its messages go between the two ranks of a pair. */
static inline bool method_is_paired(const struct method *method)
{
    return !method_pattern(method)->all_ranks && !method_has(method, MODULE_LOCAL);
}

/* What a module's name alone stands for: its first variant that can do what the method asks, or
 * else its first. */
int default_variant(struct method method);
/* The variant's first pattern that can do what the method asks, or else its first; and the buffer
 * mode that suits a pattern. */
enum pattern default_pattern(const struct method *method);
enum buffers default_buffers(enum pattern pattern);

/* The part of a module's configuration that is the same on every rank. */
struct module_config method_config(const struct method *method, int ranks);

/* Refuses, with the reason, a combination that makes no sense on this many ranks.
 */
bool method_makes_sense(const struct method *method, int ranks, struct problem *problem);

/* The size that the module takes in place of this one. */
size_t method_round(const struct method *method, int ranks, size_t bytes);

/* The messages that one operation sends each way. */
size_t method_window(const struct method *method, size_t bytes);

#endif
