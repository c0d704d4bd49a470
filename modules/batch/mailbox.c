/* A message that goes straight to its destination has the tag 0. One that is routed carries in its
 * tag, plus one, the end that its envelope does not name: the destination on the way to the host's
 * first rank, and the source from there on. */
#include "modules/batch/mailbox.h"

#include <stdlib.h>

#include "modules/support/group.h"

static void find_routes(struct mailbox *mailbox)
{
    const struct module_config *config = mailbox->config;
    int *most_tag;
    int known;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &most_tag, &known);
    if (known && config->ranks > *most_tag)
        config->fail(MODULE_REFUSED, "this MPI's tags can route among at most %d ranks", *most_tag);

    int *first_rank = table_allocate(config, config->ranks, sizeof *first_rank);
    for (int rank = config->ranks - 1; rank >= 0; rank--)
        first_rank[config->host_of[rank]] = rank;
    int own_host = config->host_of[config->rank];
    for (int rank = 0; rank < config->ranks; rank++)
        if (config->host_of[rank] != own_host)
            mailbox->first_hop[rank] = first_rank[config->host_of[rank]];
    mailbox->forwards = first_rank[own_host] == config->rank;
    free(first_rank);
}

void mailbox_open(struct mailbox *mailbox, const struct module_config *config, bool routed)
{
    *mailbox = (struct mailbox){
        .config = config,
        .first_hop = table_allocate(config, config->ranks, sizeof *mailbox->first_hop),
        .shelves = table_allocate(config, config->ranks, sizeof *mailbox->shelves),
    };
    for (int rank = 0; rank < config->ranks; rank++)
        mailbox->first_hop[rank] = rank;
    if (routed)
        find_routes(mailbox);
    for (size_t i = 0; i < MAILBOX_WINDOW_MAX; i++)
        mailbox->sends[i] = MPI_REQUEST_NULL;
    for (size_t i = 0; i < INBOX_SLOTS_MAX; i++)
        mailbox->inbox_requests[i] = MPI_REQUEST_NULL;
}

void mailbox_close(struct mailbox *mailbox)
{
    extent_set(&mailbox->full, 0);
    free(mailbox->shelves);
    free(mailbox->first_hop);
}

/* A slot that is handing its message on gets a window's time before it is needed again. */
size_t mailbox_inbox_slots(const struct mailbox *mailbox, struct message_shape shape)
{
    return mailbox->forwards ? 2 * shape.window : shape.window;
}

static size_t records_between(const struct mailbox *mailbox, int source, int destination)
{
    int distance = destination - source;
    return mailbox->by_distance[distance < 0 ? distance + mailbox->config->ranks : distance];
}

static size_t count_records_due(const struct mailbox *mailbox)
{
    const struct module_config *config = mailbox->config;
    const int *host_of = config->host_of;
    size_t records = 0;
    for (int rank = 0; rank < config->ranks; rank++) {
        bool own = rank == config->rank;
        if (!own && !(mailbox->forwards && host_of[rank] == host_of[config->rank]))
            continue;
        for (int source = 0; source < config->ranks; source++)
            if (own || host_of[source] != host_of[rank])
                records += records_between(mailbox, source, rank);
    }
    return records;
}

void mailbox_prepare(struct mailbox *mailbox, struct message_shape shape, const size_t *by_distance,
                     char *inbox)
{
    mailbox->shape = shape;
    extent_set(&mailbox->full, shape.records * shape.record_bytes);
    mailbox->by_distance = by_distance;
    mailbox->records_due = count_records_due(mailbox);
    mailbox->inbox = inbox;
    mailbox->inbox_slots = mailbox_inbox_slots(mailbox, shape);
}

static char *slot_data(const struct mailbox *mailbox, size_t slot)
{
    return mailbox->inbox + slot * mailbox->full.bytes;
}

/* Posts no more receives than are sure to be matched, so none is left to cancel. */
static void post_receives(struct mailbox *mailbox)
{
    while (mailbox->posted < mailbox->shape.window &&
           mailbox->posted * mailbox->shape.records < mailbox->awaited) {
        size_t slot = mailbox->oldest + mailbox->posted++;
        if (slot >= mailbox->inbox_slots)
            slot -= mailbox->inbox_slots;
        MPI_Request *request = &mailbox->inbox_requests[slot];
        /* The rank that it was handed to forwards nothing, so it never stops receiving. */
        if (*request != MPI_REQUEST_NULL)
            group_wait_all(mailbox->config, 1, request, MPI_STATUSES_IGNORE);
        MPI_Irecv(slot_data(mailbox, slot), mailbox->full.count, mailbox->full.type, MPI_ANY_SOURCE,
                  MPI_ANY_TAG, mailbox->config->comm, request);
    }
}

/* Only a full message can be too long for an int. */
static void start_send(const struct mailbox *mailbox, const char *data, size_t bytes, int peer,
                       int tag, MPI_Request *request)
{
    bool full = bytes == mailbox->full.bytes;
    MPI_Isend(data, full ? mailbox->full.count : (int)bytes, full ? mailbox->full.type : MPI_BYTE,
              peer, tag, mailbox->config->comm, request);
}

static size_t count_records(const struct mailbox *mailbox, const MPI_Status *status)
{
    const struct message_shape *shape = &mailbox->shape;
    int count;
    MPI_Get_count(status, mailbox->full.type, &count);
    if (count == mailbox->full.count)
        return shape->records;
    if (count <= 0 || count % shape->record_bytes != 0)
        mailbox->config->fail(MODULE_CORRUPT,
                              "corrupt data: a message from rank %d ends within a record",
                              status->MPI_SOURCE);
    return count / shape->record_bytes;
}

static void copy_out(struct mailbox *mailbox, int source, const char *data, size_t records)
{
    size_t bytes = mailbox->shape.record_bytes;
    struct shelf *shelf = &mailbox->shelves[source];
    char *to = shelf->at;
    if (records * bytes > (size_t)(shelf->end - to))
        mailbox->config->fail(MODULE_CORRUPT,
                              "corrupt data: more than the %zu records of rank %d have come",
                              records_between(mailbox, source, mailbox->config->rank), source);
    for (size_t i = 0; i < records; i++)
        copy_record(to + i * bytes, data + i * bytes, bytes);
    shelf->at = to + records * bytes;
}

/* The oldest receive has finished. Taking them in turn keeps each source's records in order. */
static void take_message(struct mailbox *mailbox, const MPI_Status *status)
{
    size_t slot = mailbox->oldest;
    const char *data = slot_data(mailbox, slot);
    size_t records = count_records(mailbox, status);
    int far_end = status->MPI_TAG - 1;
    if (records > mailbox->awaited || far_end >= mailbox->config->ranks)
        mailbox->config->fail(MODULE_CORRUPT, "corrupt data: a surplus message came from rank %d",
                              status->MPI_SOURCE);

    if (far_end >= 0 && mailbox->forwards)
        start_send(mailbox, data, records * mailbox->shape.record_bytes, far_end,
                   status->MPI_SOURCE + 1, &mailbox->inbox_requests[slot]);
    else
        copy_out(mailbox, far_end >= 0 ? far_end : status->MPI_SOURCE, data, records);

    mailbox->oldest = slot + 1 == mailbox->inbox_slots ? 0 : slot + 1;
    mailbox->posted--;
    mailbox->awaited -= records;
    post_receives(mailbox);
}

static void take_finished(struct mailbox *mailbox)
{
    while (mailbox->posted > 0 && mailbox->inbox_requests[mailbox->oldest] == MPI_REQUEST_NULL)
        take_message(mailbox, &mailbox->statuses[mailbox->oldest]);
}

static void take_what_has_come(struct mailbox *mailbox)
{
    int count;
    int slots[INBOX_SLOTS_MAX];
    MPI_Status statuses[INBOX_SLOTS_MAX];
    MPI_Testsome((int)mailbox->inbox_slots, mailbox->inbox_requests, &count, slots, statuses);
    for (int i = 0; count != MPI_UNDEFINED && i < count; i++)
        mailbox->statuses[slots[i]] = statuses[i];
    take_finished(mailbox);
}

/* With no send, waits for the oldest receive. */
static void receive_until_sent(struct mailbox *mailbox, MPI_Request *send)
{
    do {
        MPI_Request *oldest = &mailbox->inbox_requests[mailbox->oldest];
        MPI_Request requests[] = {*send, *oldest};
        group_wait_any(mailbox->config, 2, requests, &mailbox->statuses[mailbox->oldest]);
        *send = requests[0];
        *oldest = requests[1];
        take_finished(mailbox);
    } while (*send != MPI_REQUEST_NULL);
}

void mailbox_start(struct mailbox *mailbox, char *to)
{
    const struct module_config *config = mailbox->config;
    for (int source = 0; source < config->ranks; source++) {
        size_t bytes = records_between(mailbox, source, config->rank) * mailbox->shape.record_bytes;
        mailbox->shelves[source] = (struct shelf){to, to + bytes};
        to += bytes;
    }
    mailbox->awaited = mailbox->records_due;
    mailbox->oldest = mailbox->next_send = 0;
    post_receives(mailbox);
}

size_t mailbox_send(struct mailbox *mailbox, int destination, const char *data, size_t bytes)
{
    /* Eager sends never wait, and what has come meanwhile would pile up inside MPI. */
    if (mailbox->next_send == mailbox->shape.window) {
        mailbox->next_send = 0;
        take_what_has_come(mailbox);
        /* One call usually frees the whole window; if not, the places are freed one by one. */
        int all_sent;
        MPI_Testall((int)mailbox->shape.window, mailbox->sends, &all_sent, MPI_STATUSES_IGNORE);
    }
    size_t place = mailbox->next_send++;
    if (mailbox->sends[place] != MPI_REQUEST_NULL)
        receive_until_sent(mailbox, &mailbox->sends[place]);
    int hop = mailbox->first_hop[destination];
    start_send(mailbox, data, bytes, hop, hop == destination ? 0 : destination + 1,
               &mailbox->sends[place]);
    return place;
}

void mailbox_finish(struct mailbox *mailbox)
{
    MPI_Request none = MPI_REQUEST_NULL;
    while (mailbox->posted > 0)
        receive_until_sent(mailbox, &none);
    group_wait_all(mailbox->config, (int)mailbox->shape.window, mailbox->sends,
                   MPI_STATUSES_IGNORE);
    if (mailbox->forwards)
        group_wait_all(mailbox->config, (int)mailbox->inbox_slots, mailbox->inbox_requests,
                       MPI_STATUSES_IGNORE);
}
