/* Active messages between a rank and its peer, over MPI's sends and receives.
 *
 * A message is a header, which names a handler by its index, and optional data. On arrival the
 * header handler says where the data goes, and the completion handler then does the work. Messages
 * arrive in order. Handlers run only inside active_progress and active_poll, and do not send.
 * Nothing is allocated after active_open.
 */
#ifndef PIPESWEEP_ACTIVE_H
#define PIPESWEEP_ACTIVE_H

#include "modules/module.h"

#define ACTIVE_ARGUMENT_BYTES_MAX 60
#define ACTIVE_SENDS 4

struct active_message {
    uint16_t handler;
    uint16_t more;    /* another message is sure to follow, so its receive can be posted early */
    char arguments[]; /* not aligned; the data follows them */
};

struct active_handler {
    /* Checks the arguments, and gives the place for `bytes` of data; NULL leaves them where they
     * arrived, until the completion handler returns. */
    void *(*header)(void *context, const void *arguments, size_t bytes);
    void (*completion)(void *context, const void *arguments, const void *data, size_t bytes);
};

struct active {
    const struct module_config *config;
    const struct active_handler *handlers;
    size_t handler_count;
    void *context;
    size_t header_bytes;
    size_t packet_bytes;
    char *packets; /* ACTIVE_SENDS to send from, then two to receive into */
    MPI_Request sends[ACTIVE_SENDS];
    size_t started; /* sends, so far */
    size_t finished;
    MPI_Request receive;
    size_t inbox; /* which of the two takes the next message */
};

/* The memory that active_open takes, for messages with at most `data_bytes` of data. */
size_t active_memory(size_t data_bytes);
/* Every header has `argument_bytes` of arguments, a multiple of 4 on which both ends agree. */
void active_open(struct active *active, const struct module_config *config, size_t argument_bytes,
                 size_t data_bytes, const struct active_handler *handlers, size_t handler_count,
                 void *context);
void active_close(struct active *active);

/* The next message to fill in and send; NULL while all are under way. */
struct active_message *active_next(struct active *active);

static inline char *active_data(const struct active *active, struct active_message *message)
{
    return (char *)message + active->header_bytes;
}

/* Sends that message. With `wait` it blocks, which is quicker, but safe only if the peer is not
 * waiting for this rank to receive. */
void active_send(struct active *active, size_t data_bytes, bool wait);

static inline bool active_is_sending(const struct active *active)
{
    return active->finished < active->started;
}

/* Waits until a send has finished or, if one is `expected`, a message has been handled. */
void active_progress(struct active *active, bool expected);

/* Handles the message that is expected if it has arrived. */
void active_poll(struct active *active);

#endif
