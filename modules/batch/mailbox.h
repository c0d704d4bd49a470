/* Carries messages of whole records between the ranks, a bounded number at a time.
 *
 * Whenever it waits for a send it also receives, so no message size can deadlock it. Records are
 * copied out into the receive buffer, by source and in the order of their emission.
 *
 *   mailbox_open; for a size, mailbox_prepare;
 *   for an operation, mailbox_start, any number of mailbox_send, mailbox_finish;
 *   mailbox_close.
 */
#ifndef PIPESWEEP_MAILBOX_H
#define PIPESWEEP_MAILBOX_H

#include "modules/module.h"

#define MAILBOX_WINDOW_MAX 64
#define INBOX_SLOTS_MAX (2 * MAILBOX_WINDOW_MAX)

struct message_shape {
    size_t record_bytes;
    size_t records; /* the most in one message */
    size_t window;  /* the most sends in flight, and the most receives posted */
};

/* A stretch of a buffer that is being filled. */
struct shelf {
    char *at;
    char *end;
};

struct mailbox {
    const struct module_config *config;
    int *first_hop; /* by destination */
    bool forwards;  /* takes in other hosts' messages for the ranks of its own */

    struct message_shape shape;
    struct extent full; /* the longest message */
    const size_t *by_distance;
    size_t records_due; /* those to hand on included */
    char *inbox;
    size_t inbox_slots;

    size_t awaited;        /* what is left of records_due */
    struct shelf *shelves; /* by source */
    MPI_Request sends[MAILBOX_WINDOW_MAX];
    size_t next_send;
    /* A ring, of which `posted` from `oldest` on are receives; the rest are idle or handing on. */
    MPI_Request inbox_requests[INBOX_SLOTS_MAX];
    MPI_Status statuses[INBOX_SLOTS_MAX]; /* of receives that have finished before their turn */
    size_t oldest;
    size_t posted;
};

/* If `routed`, a message for another host goes by way of that host's first rank. */
void mailbox_open(struct mailbox *mailbox, const struct module_config *config, bool routed);
void mailbox_close(struct mailbox *mailbox);

/* How many full messages the inbox must have room for. */
size_t mailbox_inbox_slots(const struct mailbox *mailbox, struct message_shape shape);

/* `by_distance` is as traffic_by_distance gives it, and is kept. */
void mailbox_prepare(struct mailbox *mailbox, struct message_shape shape, const size_t *by_distance,
                     char *inbox);

void mailbox_start(struct mailbox *mailbox, char *to);

/* Starts a send and gives its place in the window. The data must stay unchanged until that place
 * is given again, or the operation has finished. */
size_t mailbox_send(struct mailbox *mailbox, int destination, const char *data, size_t bytes);

/* Returns when all that is due has arrived, and all sends have finished. */
void mailbox_finish(struct mailbox *mailbox);

#endif
