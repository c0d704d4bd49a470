/* The contract between the driver and a module.
 *
 * A module only moves bytes. The driver owns sizes, repeats, clocks, memory, checking and output.
 * A module exports one constant `struct module`; docs/writing-a-module.md has a worked example.
 *
 * The driver calls the hooks in this order, on every rank that takes part and on no other:
 *
 *   Round, Refuse                before anything else; no MPI
 *   Setup                        once per curve or partner; takes little memory
 *   Needs                        for every size; the driver then checks that the hosts can hold it
 *   AllocatePool                 once
 *     Prepare                    before every sample and every check, untimed
 *       SendData, RecvData, ...  the operations
 *   Cleanup                      after which Setup may be called again
 *
 * Several curves are set up at once and take turns, so everything a module keeps is in its state.
 * MPI errors end the run through the driver's handler, so return codes need no test.
 */
#ifndef PIPESWEEP_MODULE_H
#define PIPESWEEP_MODULE_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "modules/pattern.h"
#include "modules/support/large.h"

/* What a variant can do. Its default pattern is the first that it has. */
enum module_flag {
    MODULE_PINGPONG = 1 << PATTERN_PINGPONG,
    MODULE_STREAM = 1 << PATTERN_STREAM,
    MODULE_BIDIR = 1 << PATTERN_BIDIR,
    MODULE_ONEWAY = 1 << PATTERN_ONEWAY,
    MODULE_GROUP = 1 << PATTERN_GROUP,
    MODULE_RING = 1 << PATTERN_RING,
    MODULE_WINDOWS = MODULE_STREAM | MODULE_BIDIR,
    /* A receive is started before its message is sent. In pingpong, RecvData then finishes the
     * oldest StartRecv. */
    MODULE_PREPOST = 1 << 8,
    /* As MODULE_PREPOST, with all of a sample's receives started before the clock. */
    MODULE_BURST = 1 << 9,
    /* With oneway: the initiator is its own peer and calls both hooks. One rank is enough. */
    MODULE_LOCAL = 1 << 10,
    /* Does only a part of the module's job, so the summary does not rank it against the rest. */
    MODULE_PARTIAL = 1 << 11,
    /* Within a window, RecvData finishes the oldest StartRecv and nothing else. The driver can then
     * keep fewer receives started than the window has messages. */
    MODULE_SLIDING = 1 << 12,
    /* In `group`: SendData starts the whole operation without waiting, so the driver can compute
     * before it calls RecvData. */
    MODULE_NONBLOCKING = 1 << 13,
    /* Needs what a simulation lacks: sockets, the time that a copy takes, MPI_Win_sync. */
    MODULE_REAL = 1 << 14,
    /* Pairs inside one host take turns at Setup and at AllocatePool. */
    MODULE_IN_TURN = 1 << 15,
    /* In `group`: one rank is enough. */
    MODULE_ALONE = 1 << 16,
    /* `sweep all` runs it, as it does every module's first variant. */
    MODULE_MAIN = 1 << 17,
    /* Never touches a buffer itself, outside Fill, so buffers can be in a GPU's memory. */
    MODULE_ANY_MEMORY = 1 << 18,
};

struct module_variant {
    const char *name;
    const char *description;
    unsigned flags;
    /* Optional, where a module's variants do different things: only equal ones are ranked. */
    const char *job;
};

enum module_option_type {
    MODULE_OPTION_COUNT,  /* a whole number */
    MODULE_OPTION_SIZE,   /* bytes: 4096, 4K */
    MODULE_OPTION_CHOICE, /* one of `choices`; the number is its index */
    MODULE_OPTION_TEXT,
};

/* Becomes `--name` on the command line, where a list of values gives one curve each. Modules that
 * use the same name share the option. */
struct module_option {
    const char *name;
    const char *description;
    enum module_option_type type;
    const char *fallback; /* the default, as a user would type it; NULL for unset (0, NULL) */
    uint64_t minimum;
    uint64_t maximum;    /* 0 for none */
    const char *choices; /* "first|second" */
    unsigned variants;   /* bit i is set if variant i uses it; 0 for all */
    bool tuning; /* changes how the job is done, not the job, so the summary ranks its values */
    char letter; /* a short form, if any */
};

#define MODULE_OPTIONS_MAX 8

struct module_value {
    uint64_t number;
    const char *text;
};

enum module_fault {
    MODULE_CORRUPT = 1, /* wrong data arrived */
    MODULE_REFUSED = 2, /* the request cannot be met on this system */
    MODULE_BROKEN = 3,  /* the transport failed */
};

/* What a module is asked to do. It stays valid and unchanged from Setup to Cleanup. */
struct module_config {
    int variant; /* index into the module's variants */
    enum pattern pattern;
    struct module_value options[MODULE_OPTIONS_MAX]; /* in the order of the module's options */
    size_t max_bytes;                                /* the largest size of the run */
    int ranks;                                       /* in `comm` */
    uint64_t seed;                                   /* for whatever a module draws by lot */
    /* NULL unless some buffer is in a GPU's memory. Copies between any two, to the end. */
    void (*device_copy)(void *to, const void *from, size_t bytes);

    /* From here on, not yet set for Refuse. */
    MPI_Comm comm; /* In `group` and `ring`, the ranks that take part. Otherwise all ranks of the
 job, and a collective on it would hang. */
    int rank;
    int peer;           /* a rank of comm; MPI_PROC_NULL in `group` and `ring` */
    bool initiator;     /* true on one rank of each pair */
    bool crowded;       /* ranks share cores: a polling loop should yield */
    const int *host_of; /* each rank's host, numbered from 0 in order of their first ranks */
    size_t in_flight;   /* the most receives, and the most sends, in a window or a burst */

    /* Ends the whole job with this message and the fault as exit status; it does not return. The
     * driver adds host, module and size. */
    void (*fail)(enum module_fault fault, const char *format, ...)
        __attribute__((format(printf, 2, 3), noreturn));
};

/* One message. Both ends of a pair lay their pools out alike and are given the same offsets, so
 * `to` also tells the sender where the bytes land in its peer's pool, and `from` tells the receiver
 * where they come from. With bounced buffers the two can be equal. In `group` and `ring` they are
 * simply this rank's send and receive buffers. */
struct transfer {
    char *from;
    char *to;
    size_t bytes; /* the size being measured */
};

/* What one size takes on this rank, and what it is worth. The driver fills in the defaults. */
struct module_needs {
    size_t from_bytes;    /* span of the send buffer; default: the size */
    size_t to_bytes;      /* span of the receive buffer; default: the size */
    size_t scratch_bytes; /* work space, handed to Prepare; default: none */
    size_t own_bytes;     /* what the module will allocate itself; default: none */
    const char *shrink;   /* the options that lower these, for a refusal; default: "--sizes" */
    /* `group` and `ring` only, and read from rank 0: */
    double units;         /* time_us is an operation's time divided by this; default: 1 */
    double payload_bytes; /* per operation, over all ranks, for mb_per_s; default: the size */
    double messages;      /* per operation, over all ranks, for msg_per_s; default: 1 */
    double bus_bytes;     /* per operation, for bus_mb_per_s; default: NAN */
    /* Rates of NAN are left empty in the results. */
};

/* Takes a module's account of what has arrived: `bytes` at `to + to_offset` are those that rank
 * `sender` had at `from + from_offset`. Pieces come in rising order of to_offset. The driver checks
 * them, and that every other byte of the receive buffer is untouched. */
struct receipt {
    void (*piece)(struct receipt *self, size_t to_offset, size_t bytes, int sender,
                  size_t from_offset);
    /* A piece that no one rank sent, such as a sum: it must equal `expected`. For a message, `what`
     * names it: "the sum over 8 ranks". */
    void (*computed)(struct receipt *self, size_t to_offset, size_t bytes, const void *expected,
                     const char *what);
};

typedef void transfer_hook(void *state, const struct transfer *transfer);

struct module {
    const char *name;
    const char *description;
    const struct module_variant *variants; /* the default first; ends with a NULL name */
    const struct module_option *options;   /* optional; ends with a NULL name */
    const char *default_sizes; /* optional: a range such as "8:4K", of which the powers of two */
    size_t state_bytes;        /* the driver hands every hook this much, zeroed before Setup */

    void (*Setup)(void *state, const struct module_config *config);
    /* On return from SendData, `from` may be the `to` of the next receive. The driver itself writes
     * to a buffer only when both ends have finished. */
    transfer_hook *SendData;
    transfer_hook *RecvData; /* on return, `to` holds the message */

    /* The rest is optional; these three are needed for MODULE_WINDOWS. The transfer is valid only
     * during the call. Complete finishes everything that this rank has started. */
    transfer_hook *StartSend;
    transfer_hook *StartRecv;
    void (*Complete)(void *state);

    /* The size to measure in place of one that the module cannot take, such as half a float. */
    size_t (*Round)(const struct module_config *config, size_t bytes);
    /* Why this configuration makes no sense, or NULL if it does. */
    const char *(*Refuse)(const struct module_config *config);
    /* Corrects `needs` for a size. No communication; a figure that overflows is SIZE_MAX. */
    void (*Needs)(void *state, size_t bytes, struct module_needs *needs);
    /* Supplies the page-aligned memory that buffers and scratch are cut from; Cleanup frees it. The
     * driver assumes that it may live in /dev/shm. Without this hook curves share one pool. */
    void *(*AllocatePool)(void *state, size_t pool_bytes);
    /* Gets ready for a size. `scratch` is part of the pool, at the same offset on both ends of a
     * pair, and keeps nothing from one Prepare to the next. */
    void (*Prepare)(void *state, size_t bytes, void *scratch);
    /* Makes the driver's own loads and stores agree with remote accesses to the pool. Around a
     * check it is called on both sides of each barrier. */
    void (*Synchronize)(void *state);
    /* Before a check, replaces the driver's payload in `from`, or its poison in `to`, with values
     * that can be computed with. `check` is the same on all ranks, and new each time. It is called
     * on every rank that takes part, also on one that only sends or only receives. */
    void (*Fill)(void *state, const struct transfer *transfer, uint64_t check);
    /* Says what has arrived in a transfer. The default is the peer's `bytes`, in one piece. */
    void (*Expect)(void *state, const struct transfer *transfer, struct receipt *receipt);
    /* One line on what Setup chose, such as an interface. Rank 0's is noted with the results. */
    const char *(*Describe)(void *state);
    void (*Cleanup)(void *state);
};

/* Every module that was built, ending with NULL. */
extern const struct module *const all_modules[];

#endif
