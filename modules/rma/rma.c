/* One-sided MPI: put and get, completed by a fence, by a flag or by a flush, and the atomics.
 * docs/modules/rma.md says why each sequence of calls is right by the standard. */
#include "modules/module.h"

#include <sched.h>
#include <stdlib.h>

#include "modules/rma/atomic.h"
#include "modules/support/table.h"
#include "modules/support/window.h"

enum {
    PUT_FENCE,
    GET_FENCE,
    PUT_NOFENCE,
    GET_NOFENCE,
    PUT_FLUSH,
    GET_FLUSH,
    FIRST_ATOMIC, /* the calls of atomic.h follow */
};

#define ONE_SIDED (MODULE_REAL | MODULE_IN_TURN)
#define ANNOUNCED (ONE_SIDED | MODULE_PINGPONG | MODULE_WINDOWS)
#define UNANNOUNCED (ONE_SIDED | MODULE_ONEWAY)

static const struct module_variant variants[] = {
    [PUT_FENCE] = {"put-fence", "put, then a fence on both sides", ANNOUNCED},
    [GET_FENCE] = {"get-fence", "get, between two fences on both sides", ANNOUNCED},
    [PUT_NOFENCE] = {"put-nofence", "put, flush, then a flag that the target polls", ANNOUNCED},
    [GET_NOFENCE] = {"get-nofence", "poll for the target's flag, then get and flush", ANNOUNCED},
    [PUT_FLUSH] = {"put-flush", "put and flush; the target never learns of it", UNANNOUNCED},
    [GET_FLUSH] = {"get-flush", "get and flush; the target never learns of it", UNANNOUNCED},
    [FIRST_ATOMIC + ATOMIC_ACCUMULATE] = {"accumulate-flush",
                                          "add to the target's values, and flush", UNANNOUNCED,
                                          "accumulate"},
    [FIRST_ATOMIC + ATOMIC_FETCH_AND_OP] = {"fetch-and-op-flush",
                                            "add to one value and fetch the old one, and flush",
                                            UNANNOUNCED, "fetch-and-op"},
    [FIRST_ATOMIC +
        ATOMIC_COMPARE_AND_SWAP] = {"compare-and-swap-flush",
                                    "a compare-and-swap that finds another value, and flush",
                                    UNANNOUNCED, "compare-and-swap"},
    {0},
};

enum {
    RMA_WINDOW,
    DATATYPE
};

static const struct module_option options[] = {
    [RMA_WINDOW] = {"rma-window", "make the window with MPI_Win_allocate or MPI_Win_create",
                    MODULE_OPTION_CHOICE, "allocate", .choices = "allocate|create", .tuning = true},
    /* Not long, on which Open MPI 4's compare-and-swap crashes inside a host. */
    [DATATYPE] = {"datatype", "the integers that the atomics work on", MODULE_OPTION_CHOICE, "int",
                  .choices = ATOMIC_DATATYPES, .variants = ~0U << FIRST_ATOMIC},
    {0},
};

/* The window is a page of flags, then the pool. */
#define FLAGS_BYTES 4096

struct state {
    const struct module_config *config;
    int variant;
    struct window window;
    struct extent message;
    struct atomic atomic;
    uint64_t raised; /* flags, so far */
    uint64_t seen;
    /* The window of messages at hand: */
    bool sending;
    struct transfer *receives;
    size_t receive_count;
};

static bool is_fenced(const struct state *self)
{
    return self->variant == PUT_FENCE || self->variant == GET_FENCE;
}

static bool is_flagged(const struct state *self)
{
    return self->variant == PUT_NOFENCE || self->variant == GET_NOFENCE;
}

static bool is_atomic(int variant)
{
    return variant >= FIRST_ATOMIC;
}

static void put(struct state *self, const struct transfer *transfer)
{
    const struct window *window = &self->window;
    MPI_Put(transfer->from, self->message.count, self->message.type, window->peer,
            window_across(window, transfer->to), self->message.count, self->message.type,
            window->win);
}

static void get(struct state *self, const struct transfer *transfer)
{
    const struct window *window = &self->window;
    MPI_Get(transfer->to, self->message.count, self->message.type, window->peer,
            window_across(window, transfer->from), self->message.count, self->message.type,
            window->win);
}

static void flush(struct state *self)
{
    MPI_Win_flush(self->window.peer, self->window.win);
}

/* Two places take turns: in bidir the peer can raise its next flag before this one is seen. */
static volatile uint64_t *flag_of(const struct state *self, uint64_t number)
{
    return (volatile uint64_t *)self->window.memory + number % 2;
}

static void raise_flag(struct state *self)
{
    const struct window *window = &self->window;
    self->raised++;
    MPI_Put(&self->raised, 1, MPI_UINT64_T, window->peer,
            window_across(window, flag_of(self, self->raised)), 1, MPI_UINT64_T, window->win);
    flush(self);
}

/* Only equality means anything, since a flag may arrive byte by byte. */
static void await_flag(struct state *self)
{
    self->seen++;
    while (*flag_of(self, self->seen) != self->seen) {
        if (self->config->crowded)
            sched_yield();
        /* A library may need its target to call it, and MPI_Win_sync need not count as that. */
        int arrived;
        MPI_Iprobe(self->window.peer, 0, self->window.comm, &arrived, MPI_STATUS_IGNORE);
        MPI_Win_sync(self->window.win);
    }
    MPI_Win_sync(self->window.win);
}

static void get_all(struct state *self, const struct transfer *receives, size_t count)
{
    for (size_t i = 0; i < count; i++)
        get(self, &receives[i]);
}

/* Finishes this rank's sends, whose puts are under way, and these receives. */
static inline void finish(struct state *self, bool sending, const struct transfer *receives,
                          size_t count)
{
    switch (self->variant) {
    case PUT_FENCE:
        MPI_Win_fence(0, self->window.win);
        break;
    case GET_FENCE:
        /* With one fence, a get could overtake the one that is still filling its source. */
        MPI_Win_fence(MPI_MODE_NOPRECEDE | MPI_MODE_NOPUT, self->window.win);
        get_all(self, receives, count);
        MPI_Win_fence(MPI_MODE_NOSUCCEED, self->window.win);
        break;
    case PUT_NOFENCE:
        if (sending) {
            flush(self);
            raise_flag(self);
        }
        if (count)
            await_flag(self);
        break;
    case GET_NOFENCE:
        /* A rank's next flag also says that its gets are done, and their sources free. */
        if (sending) {
            MPI_Win_sync(self->window.win);
            raise_flag(self);
        }
        if (count) {
            await_flag(self);
            get_all(self, receives, count);
            flush(self);
        }
        break;
    case GET_FLUSH:
        get_all(self, receives, count);
        if (count)
            flush(self);
        break;
    default:
        if (sending)
            flush(self);
    }
}

static bool is_putting(const struct state *self)
{
    return self->variant == PUT_FENCE || self->variant == PUT_NOFENCE || self->variant == PUT_FLUSH;
}

static void SendData(void *state, const struct transfer *transfer)
{
    struct state *self = state;
    if (is_putting(self))
        put(self, transfer);
    else if (is_atomic(self->variant))
        atomic_start(&self->atomic, &self->window, transfer);
    finish(self, true, NULL, 0);
}

static void RecvData(void *state, const struct transfer *transfer)
{
    finish(state, false, transfer, 1);
}

static void StartSend(void *state, const struct transfer *transfer)
{
    struct state *self = state;
    if (is_putting(self))
        put(self, transfer);
    self->sending = true;
}

/* A get has to wait until its source is ready. */
static void StartRecv(void *state, const struct transfer *transfer)
{
    struct state *self = state;
    self->receives[self->receive_count++] = *transfer;
}

static void Complete(void *state)
{
    struct state *self = state;
    finish(self, self->sending, self->receives, self->receive_count);
    self->sending = false;
    self->receive_count = 0;
}

static struct atomic atomic_of(const struct module_config *config)
{
    return atomic_create(config->variant - FIRST_ATOMIC, config->options[DATATYPE].number);
}

static size_t Round(const struct module_config *config, size_t bytes)
{
    if (!is_atomic(config->variant))
        return bytes;
    struct atomic atomic = atomic_of(config);
    return atomic_round(&atomic, bytes);
}

static void Setup(void *state, const struct module_config *config)
{
    struct state *self = state;
    self->config = config;
    self->variant = config->variant;
    self->receives = table_allocate(config, config->in_flight, sizeof *self->receives);
    if (is_atomic(self->variant))
        self->atomic = atomic_of(config);
}

static void Needs(void *state, size_t bytes, struct module_needs *needs)
{
    struct state *self = state;
    if (is_atomic(self->variant))
        atomic_needs(&self->atomic, bytes, needs);
}

static bool is_unified(MPI_Win win)
{
    int *model;
    int known;
    MPI_Win_get_attr(win, MPI_WIN_MODEL, &model, &known);
    return known && *model == MPI_WIN_UNIFIED;
}

static void *AllocatePool(void *state, size_t pool_bytes)
{
    struct state *self = state;
    window_open(&self->window, self->config, FLAGS_BYTES + pool_bytes,
                (enum window_origin)self->config->options[RMA_WINDOW].number, !is_fenced(self));
    if (is_flagged(self) && !is_unified(self->window.win))
        self->config->fail(MODULE_REFUSED, "polling a window needs MPI's unified memory model, and "
                                           "this window has the separate one; use another variant");
    *flag_of(self, 0) = *flag_of(self, 1) = 0;
    return self->window.memory + FLAGS_BYTES;
}

static void Prepare(void *state, size_t bytes, void *scratch)
{
    (void)scratch;
    struct state *self = state;
    if (is_atomic(self->variant))
        atomic_prepare(&self->atomic, bytes);
    else
        extent_set(&self->message, bytes);
}

static void Fill(void *state, const struct transfer *transfer, uint64_t check)
{
    struct state *self = state;
    if (is_atomic(self->variant))
        atomic_fill(&self->atomic, transfer, check, self->config->initiator);
}

static void Expect(void *state, const struct transfer *transfer, struct receipt *receipt)
{
    struct state *self = state;
    if (is_atomic(self->variant))
        atomic_expect(&self->atomic, &self->window, transfer, receipt);
    else
        receipt->piece(receipt, 0, transfer->bytes, self->config->peer, 0);
}

/* For put-fence this also opens the first epoch; every later fence opens the next. */
static void Synchronize(void *state)
{
    struct state *self = state;
    if (is_fenced(self))
        MPI_Win_fence(self->variant == GET_FENCE ? MPI_MODE_NOSUCCEED : 0, self->window.win);
    else
        MPI_Win_sync(self->window.win);
}

static void Cleanup(void *state)
{
    struct state *self = state;
    window_close(&self->window);
    extent_set(&self->message, 0);
    free(self->receives);
}

const struct module rma_module = {
    .name = "rma",
    .description = "one-sided MPI: put and get, with and without a fence, and atomics",
    .variants = variants,
    .options = options,
    .state_bytes = sizeof(struct state),
    .Round = Round,
    .Setup = Setup,
    .Needs = Needs,
    .AllocatePool = AllocatePool,
    .Prepare = Prepare,
    .Synchronize = Synchronize,
    .Fill = Fill,
    .Expect = Expect,
    .SendData = SendData,
    .RecvData = RecvData,
    .StartSend = StartSend,
    .StartRecv = StartRecv,
    .Complete = Complete,
    .Cleanup = Cleanup,
};
