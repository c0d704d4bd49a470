#include "modules/strided/active.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define LINE_BYTES 64
#define PACKETS (ACTIVE_SENDS + 2)

/* A packet's first cache line ends with the header, so that the data starts on a line. */
_Static_assert(sizeof(struct active_message) + ACTIVE_ARGUMENT_BYTES_MAX <= LINE_BYTES,
               "a header fits a line");

size_t active_memory(size_t data_bytes)
{
    return PACKETS * roundup(LINE_BYTES + data_bytes, LINE_BYTES);
}

void active_open(struct active *active, const struct module_config *config, size_t argument_bytes,
                 size_t data_bytes, const struct active_handler *handlers, size_t handler_count,
                 void *context)
{
    size_t bytes = active_memory(data_bytes);
    *active = (struct active){
        .config = config,
        .handlers = handlers,
        .handler_count = handler_count,
        .context = context,
        .header_bytes = sizeof(struct active_message) + argument_bytes,
        .packet_bytes = bytes / PACKETS,
        .packets = aligned_alloc(LINE_BYTES, bytes),
        .receive = MPI_REQUEST_NULL,
    };
    if (!active->packets)
        config->fail(MODULE_REFUSED, "no memory for %zu bytes of active messages", bytes);
    memset(active->packets, 1, bytes);
}

void active_close(struct active *active)
{
    free(active->packets);
}

static struct active_message *packet(const struct active *active, size_t index)
{
    return (struct active_message *)(active->packets + index * active->packet_bytes + LINE_BYTES -
                                     active->header_bytes);
}

static struct active_message *inbox(const struct active *active)
{
    return packet(active, ACTIVE_SENDS + active->inbox);
}

static int inbox_bytes(const struct active *active)
{
    return (int)(active->header_bytes + active->packet_bytes - LINE_BYTES);
}

struct active_message *active_next(struct active *active)
{
    if (active->started - active->finished == ACTIVE_SENDS)
        return NULL;
    return packet(active, active->started % ACTIVE_SENDS);
}

void active_send(struct active *active, size_t data_bytes, bool wait)
{
    const struct module_config *config = active->config;
    size_t slot = active->started % ACTIVE_SENDS;
    int bytes = (int)(active->header_bytes + data_bytes);
    if (wait) {
        MPI_Send(packet(active, slot), bytes, MPI_BYTE, config->peer, 0, config->comm);
        return;
    }
    MPI_Isend(packet(active, slot), bytes, MPI_BYTE, config->peer, 0, config->comm,
              &active->sends[slot]);
    active->started++;
}

static void post_receive(struct active *active)
{
    if (active->receive == MPI_REQUEST_NULL)
        MPI_Irecv(inbox(active), inbox_bytes(active), MPI_BYTE, active->config->peer, 0,
                  active->config->comm, &active->receive);
}

static inline void handle(struct active *active, const MPI_Status *status)
{
    struct active_message *message = inbox(active);
    int arrived;
    MPI_Get_count(status, MPI_BYTE, &arrived);
    if (arrived < (int)active->header_bytes)
        active->config->fail(MODULE_CORRUPT, "corrupt data: a header ends at offset %d", arrived);
    if (message->handler >= active->handler_count)
        active->config->fail(MODULE_CORRUPT, "corrupt data: a header names handler %u of %zu",
                             (unsigned)message->handler, active->handler_count);
    if (message->more > 1)
        active->config->fail(MODULE_CORRUPT, "corrupt data: a header has the flags 0x%x",
                             (unsigned)message->more);
    if (message->more) {
        active->inbox ^= 1;
        post_receive(active);
    }

    const struct active_handler *handler = &active->handlers[message->handler];
    size_t bytes = arrived - active->header_bytes;
    const char *data = active_data(active, message);
    void *place = handler->header(active->context, message->arguments, bytes);
    if (place)
        memcpy(place, data, bytes);
    handler->completion(active->context, message->arguments, place ? place : data, bytes);
}

void active_progress(struct active *active, bool expected)
{
    MPI_Request *oldest = &active->sends[active->finished % ACTIVE_SENDS];
    MPI_Status status;
    if (!expected) {
        MPI_Wait(oldest, MPI_STATUS_IGNORE);
        active->finished++;
    } else if (!active_is_sending(active) && active->receive == MPI_REQUEST_NULL) {
        MPI_Recv(inbox(active), inbox_bytes(active), MPI_BYTE, active->config->peer, 0,
                 active->config->comm, &status);
        handle(active, &status);
    } else {
        post_receive(active);
        MPI_Request either[] = {active->receive, *oldest};
        int which;
        MPI_Waitany(1 + active_is_sending(active), either, &which, &status);
        active->receive = either[0];
        if (which == 0)
            handle(active, &status);
        else
            active->finished++;
    }
}

void active_poll(struct active *active)
{
    post_receive(active);
    int arrived;
    MPI_Status status;
    MPI_Test(&active->receive, &arrived, &status);
    if (arrived)
        handle(active, &status);
}
