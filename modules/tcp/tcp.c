/* A TCP socket between the two ranks. MPI only introduces them. */
#include "modules/module.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "modules/support/table.h"
#include "modules/tcp/connect.h"

enum {
    SPIN,
    SLEEP
};

static const struct module_variant variants[] = {
    [SPIN] = {"spin", "a waiting rank polls its socket, as MPI libraries do",
              MODULE_PINGPONG | MODULE_WINDOWS | MODULE_SLIDING | MODULE_REAL},
    [SLEEP] = {"sleep", "a waiting rank sleeps in the kernel, as most socket programs do",
               MODULE_PINGPONG | MODULE_WINDOWS | MODULE_SLIDING | MODULE_REAL},
    {0},
};

enum {
    INTERFACE,
    SOCKET_BUFFER
};

static const struct module_option options[] = {
    [INTERFACE] = {"interface",
                   "the network interface between hosts, such as ib0. Without it: the first whose "
                   "subnet both share",
                   MODULE_OPTION_TEXT, .tuning = true},
    [SOCKET_BUFFER] = {"socket-buffer",
                       "the socket's send and receive buffers. Without it: the kernel tunes them",
                       MODULE_OPTION_SIZE, .minimum = 4096, .maximum = 1 << 29, .tuning = true,
                       .letter = 'b'},
    {0},
};

#define SLEEP_MS 10
#define SPINS_BETWEEN_MPI_CALLS 4096

/* What is left of one message. */
struct part {
    char *at;
    size_t bytes;
};

/* The messages that go one way. */
struct queue {
    struct part *parts;
    size_t next;
    size_t count;
};

struct state {
    const struct module_config *config;
    struct connection connection;
    bool sleeps;
    struct queue sends;
    struct queue receives;
    char marker;
};

/* A stream cannot carry an empty message, so one byte stands for it. */
static void enqueue(struct state *self, struct queue *queue, char *buffer, size_t bytes)
{
    queue->parts[queue->count++] =
        bytes ? (struct part){buffer, bytes} : (struct part){&self->marker, 1};
}

static bool is_pending(const struct queue *queue)
{
    return queue->next < queue->count;
}

/* One system call, for one message. True if that message is now through. */
static bool move(struct state *self, struct queue *queue)
{
    if (!is_pending(queue))
        return false;
    struct part *part = &queue->parts[queue->next];
    int socket = self->connection.socket;
    ssize_t moved = queue == &self->sends
                        ? send(socket, part->at, part->bytes, MSG_DONTWAIT | MSG_NOSIGNAL)
                        : recv(socket, part->at, part->bytes, MSG_DONTWAIT);
    if (moved < 0 && (errno == EAGAIN || errno == EINTR))
        return false;
    if (moved <= 0)
        self->config->fail(MODULE_BROKEN, "the connection %s broke: %s",
                           self->connection.description,
                           moved ? strerror(errno) : "the peer closed it");
    part->at += moved;
    part->bytes -= moved;
    queue->next += part->bytes == 0;
    return part->bytes == 0;
}

/* Spinning in poll rather than in recv leaves the socket's lock to the arriving data. */
static void await_socket(struct state *self)
{
    struct pollfd wanted = {
        self->connection.socket,
        (short)((is_pending(&self->sends) ? POLLOUT : 0) |
                (is_pending(&self->receives) ? POLLIN : 0)),
    };
    for (unsigned tries = 1; poll(&wanted, 1, self->sleeps ? SLEEP_MS : 0) == 0; tries++)
        if (self->sleeps || tries % SPINS_BETWEEN_MPI_CALLS == 0)
            keep_mpi_going(self->config);
}

static void StartSend(void *state, const struct transfer *transfer)
{
    struct state *self = state;
    enqueue(self, &self->sends, transfer->from, transfer->bytes);
}

static void StartRecv(void *state, const struct transfer *transfer)
{
    struct state *self = state;
    enqueue(self, &self->receives, transfer->to, transfer->bytes);
}

/* Both directions take turns and neither blocks, so two ranks that both send cannot deadlock. */
static void advance(struct state *self)
{
    bool sent = move(self, &self->sends);
    bool received = move(self, &self->receives);
    if (!sent && !received)
        await_socket(self);
}

static void Complete(void *state)
{
    struct state *self = state;
    while (is_pending(&self->sends) || is_pending(&self->receives))
        advance(self);
    self->sends.next = self->sends.count = 0;
    self->receives.next = self->receives.count = 0;
}

static void SendData(void *state, const struct transfer *transfer)
{
    StartSend(state, transfer);
    Complete(state);
}

static void RecvData(void *state, const struct transfer *transfer)
{
    struct state *self = state;
    if (is_pending(&self->receives)) {
        for (size_t oldest = self->receives.next; self->receives.next == oldest;)
            advance(self);
        return;
    }
    StartRecv(state, transfer);
    Complete(state);
}

static void Setup(void *state, const struct module_config *config)
{
    struct state *self = state;
    self->config = config;
    self->sleeps = config->variant == SLEEP || config->crowded;
    self->sends.parts = table_allocate(config, config->in_flight, sizeof(struct part));
    self->receives.parts = table_allocate(config, config->in_flight, sizeof(struct part));
    connection_open(&self->connection, config, config->options[INTERFACE].text,
                    (int)config->options[SOCKET_BUFFER].number);
}

static const char *Describe(void *state)
{
    struct state *self = state;
    return self->connection.description;
}

static void Cleanup(void *state)
{
    struct state *self = state;
    close(self->connection.socket);
    free(self->sends.parts);
    free(self->receives.parts);
}

const struct module tcp_module = {
    .name = "tcp",
    .description = "a TCP socket between the two ranks, without MPI",
    .variants = variants,
    .options = options,
    .state_bytes = sizeof(struct state),
    .Setup = Setup,
    .Describe = Describe,
    .SendData = SendData,
    .RecvData = RecvData,
    .StartSend = StartSend,
    .StartRecv = StartRecv,
    .Complete = Complete,
    .Cleanup = Cleanup,
};
