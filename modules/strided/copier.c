#include "modules/strided/copier.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "modules/support/bytes.h"
#include "modules/support/table.h"

/* The staging window holds this many pieces for the peer to fetch, then one fetched from it. */
#define STAGED_MOST 4

_Static_assert(sizeof(struct section) <= ACTIVE_ARGUMENT_BYTES_MAX, "a descriptor fits a header");

enum {
    ON_PIECE,
    ON_REQUEST,
    ON_FAST_REQUEST,
    ON_STAGED,
    HANDLER_COUNT
};

struct piece {
    size_t copy; /* which of those started */
    size_t position;
    size_t bytes;
    bool last;
};

static struct piece piece_at(const struct copier *self, size_t number)
{
    if (self->pieces == 1)
        return (struct piece){number, 0, self->section.bytes, true};
    size_t index = number % self->pieces;
    size_t position = index * self->chunk_bytes;
    return (struct piece){number / self->pieces, position,
                          MIN(self->chunk_bytes, self->section.bytes - position),
                          index + 1 == self->pieces};
}

static bool awaits_request(const struct copier *self)
{
    return self->granted < self->source_count * self->pieces;
}

static bool awaits_piece(const struct copier *self)
{
    return self->landed < self->destination_count * self->pieces;
}

static char *staging_slot(const struct copier *self, size_t slot)
{
    return self->staging.memory + slot * self->chunk_bytes;
}

static void check_arrival(const struct copier *self, bool due, size_t bytes, size_t due_bytes)
{
    if (!due || bytes != due_bytes)
        self->config->fail(MODULE_CORRUPT,
                           "corrupt data: a message that was not due, or with %zu "
                           "bytes for %zu",
                           bytes, due_bytes);
}

static inline void copy_descriptor(const struct copier *self, void *to, const void *from)
{
    copy_ends(to, from, self->descriptor_bytes, section_descriptor_bytes(1));
}

/* Nothing is packed or unpacked by a descriptor that reaches outside the array. */
static inline void take_descriptor(struct copier *self, const void *descriptor)
{
    const struct section *section = &self->arrived;
    copy_descriptor(self, &self->arrived, descriptor);
    if (memcmp(section, &self->section, sizeof *section) == 0)
        return;
    if (section->bytes != self->section.bytes || !section_fits(section, self->span))
        self->config->fail(
            MODULE_CORRUPT,
            "corrupt data: a descriptor of %" PRIu64 " bytes in blocks of %" PRIu32
            " at stride %" PRIu32 " is not a section of %" PRIu64 " bytes in an array of %zu",
            section->bytes, section->block, section->stride, self->section.bytes, self->span);
}

static void *piece_header(void *context, const void *arguments, size_t bytes)
{
    struct copier *self = context;
    check_arrival(self, self->protocol != COPIER_FASTGET && awaits_piece(self), 0, 0);
    take_descriptor(self, arguments);
    struct piece piece = piece_at(self, self->landed);
    if (bytes != piece.bytes)
        self->config->fail(MODULE_CORRUPT,
                           "corrupt data: size %" PRIu64 " bytes, offset %zu: a piece of %zu bytes "
                           "arrived with %zu",
                           self->section.bytes,
                           section_offset(&self->arrived, piece.position + MIN(bytes, piece.bytes)),
                           piece.bytes, bytes);
    return NULL;
}

static void unpack_piece(void *context, const void *arguments, const void *data, size_t bytes)
{
    (void)arguments;
    struct copier *self = context;
    struct piece piece = piece_at(self, self->landed++);
    section_unpack(&self->arrived, self->destinations[piece.copy], piece.position, bytes, data);
}

static struct section *next_requested(const struct copier *self)
{
    return &self->sources[self->granted / self->pieces].section;
}

static void *request_header(void *context, const void *arguments, size_t bytes)
{
    (void)arguments;
    const struct copier *self = context;
    check_arrival(self, self->protocol == COPIER_GET && awaits_request(self), bytes,
                  self->descriptor_bytes);
    return next_requested(self);
}

static void grant_section(void *context, const void *arguments, const void *data, size_t bytes)
{
    (void)arguments;
    (void)bytes;
    struct copier *self = context;
    take_descriptor(self, data);
    self->granted += self->pieces;
}

static void *fast_request_header(void *context, const void *arguments, size_t bytes)
{
    struct copier *self = context;
    check_arrival(self, self->protocol == COPIER_FASTGET && awaits_request(self), bytes, 0);
    take_descriptor(self, arguments);
    return NULL;
}

static void grant_piece(void *context, const void *arguments, const void *data, size_t bytes)
{
    (void)arguments;
    (void)data;
    (void)bytes;
    struct copier *self = context;
    *next_requested(self) = self->arrived;
    self->granted++;
}

static void *staged_header(void *context, const void *arguments, size_t bytes)
{
    struct copier *self = context;
    check_arrival(self, self->protocol == COPIER_FASTGET && self->landed < self->asked, bytes, 0);
    take_descriptor(self, arguments);
    return NULL;
}

static void fetch_piece(void *context, const void *arguments, const void *data, size_t bytes)
{
    (void)data;
    struct copier *self = context;
    const struct window *staging = &self->staging;
    char *landing = staging_slot(self, STAGED_MOST);
    bytes = piece_at(self, self->landed).bytes;
    MPI_Get(landing, (int)bytes, MPI_BYTE, staging->peer,
            window_across(staging, staging_slot(self, self->landed % STAGED_MOST)), (int)bytes,
            MPI_BYTE, staging->win);
    MPI_Win_flush(staging->peer, staging->win);
    unpack_piece(self, arguments, landing, bytes);
}

static const struct active_handler handlers[HANDLER_COUNT] = {
    [ON_PIECE] = {piece_header, unpack_piece},
    [ON_REQUEST] = {request_header, grant_section},
    [ON_FAST_REQUEST] = {fast_request_header, grant_piece},
    [ON_STAGED] = {staged_header, fetch_piece},
};

/* Asking for a piece frees the staging slot of the piece STAGED_MOST before it. */
static bool may_ask(const struct copier *self)
{
    return self->asked < self->destination_count * self->pieces &&
           (self->protocol == COPIER_GET || self->asked < self->landed + STAGED_MOST);
}

static void ask(struct copier *self, struct active_message *message)
{
    bool fast = self->protocol == COPIER_FASTGET;
    message->handler = fast ? ON_FAST_REQUEST : ON_REQUEST;
    message->more = false;
    copy_descriptor(self, fast ? message->arguments : active_data(&self->active, message),
                    &self->section);
    self->asked += fast ? 1 : self->pieces;
    active_send(&self->active, fast ? 0 : self->descriptor_bytes, self->source_count == 0);
}

static void send_piece(struct copier *self, struct active_message *message)
{
    bool staged = self->protocol == COPIER_FASTGET;
    char *packed =
        staged ? staging_slot(self, self->sent % STAGED_MOST) : active_data(&self->active, message);
    struct piece piece = piece_at(self, self->sent++);
    const struct copy *source = &self->sources[piece.copy];
    message->handler = staged ? ON_STAGED : ON_PIECE;
    message->more = !piece.last;
    copy_descriptor(self, message->arguments, &source->section);
    section_pack(&source->section, source->array, piece.position, piece.bytes, packed);
    if (staged)
        MPI_Win_sync(self->staging.win);
    bool nothing_else = self->sent == self->source_count * self->pieces && !awaits_piece(self);
    active_send(&self->active, staged ? 0 : piece.bytes, nothing_else);
}

/* A rank listens only while its own copies lack something. What the peer sends ahead, for later
 * copies, therefore waits inside MPI until their arrays are known. */
void copier_finish(struct copier *self)
{
    for (;;) {
        struct active_message *message = active_next(&self->active);
        bool expecting = awaits_piece(self) || awaits_request(self);
        if (message && may_ask(self)) {
            ask(self, message);
        } else if (message && self->sent < self->granted) {
            send_piece(self, message);
            if (awaits_piece(self))
                active_poll(&self->active);
        } else if (expecting || active_is_sending(&self->active)) {
            active_progress(&self->active, expecting);
        } else {
            break;
        }
    }
    self->source_count = self->granted = self->sent = 0;
    self->destination_count = self->asked = self->landed = 0;
}

void copier_offer(struct copier *self, char *array)
{
    self->sources[self->source_count++] = (struct copy){array, self->section};
    if (self->protocol == COPIER_PUT)
        self->granted += self->pieces;
}

void copier_accept(struct copier *self, char *array)
{
    self->destinations[self->destination_count++] = array;
    if (self->protocol == COPIER_PUT)
        self->asked += self->pieces;
}

/* Such a copy is one message that nobody asks for, and needs no books kept. */
static bool is_one_message(const struct copier *self)
{
    return self->protocol == COPIER_PUT && self->pieces == 1;
}

void copier_send(struct copier *self, char *array)
{
    if (!is_one_message(self)) {
        copier_offer(self, array);
        copier_finish(self);
        return;
    }
    struct active_message *message = active_next(&self->active);
    *message = (struct active_message){.handler = ON_PIECE};
    copy_descriptor(self, message->arguments, &self->section);
    section_pack(&self->section, array, 0, self->section.bytes,
                 active_data(&self->active, message));
    active_send(&self->active, self->section.bytes, true);
}

void copier_receive(struct copier *self, char *array)
{
    copier_accept(self, array);
    if (!is_one_message(self)) {
        copier_finish(self);
        return;
    }
    active_progress(&self->active, true);
    self->destination_count = self->asked = self->landed = 0;
}

void copier_prepare(struct copier *self, const struct section *section)
{
    self->section = *section;
    self->span = section_span(section);
    self->pieces = MAX(1, howmany(section->bytes, self->chunk_bytes));
}

static size_t message_bytes(const struct copier *self)
{
    return self->protocol == COPIER_FASTGET ? 0 : MAX(self->chunk_bytes, sizeof(struct section));
}

static size_t staging_bytes(const struct copier *self)
{
    return self->protocol == COPIER_FASTGET ? (STAGED_MOST + 1) * self->chunk_bytes : 0;
}

size_t copier_memory(const struct copier *self)
{
    return active_memory(message_bytes(self)) + staging_bytes(self);
}

void copier_open(struct copier *self, const struct module_config *config,
                 enum copier_protocol protocol, int dimensions, size_t chunk_bytes)
{
    *self = (struct copier){
        .config = config,
        .protocol = protocol,
        .chunk_bytes = chunk_bytes,
        .descriptor_bytes = section_descriptor_bytes(dimensions),
        .sources = table_allocate(config, config->in_flight, sizeof *self->sources),
        .destinations = table_allocate(config, config->in_flight, sizeof *self->destinations),
    };
    active_open(&self->active, config, self->descriptor_bytes, message_bytes(self), handlers,
                HANDLER_COUNT, self);
    if (staging_bytes(self)) {
        window_open(&self->staging, config, staging_bytes(self), WINDOW_ALLOCATE, true);
        memset(self->staging.memory, 1, staging_bytes(self));
    }
}

void copier_close(struct copier *self)
{
    window_close(&self->staging);
    active_close(&self->active);
    free(self->sources);
    free(self->destinations);
}
