/* Copying sections between two ranks by active message. A section travels in pieces, so that one
 * rank packs a piece while the other unpacks the one before. */
#ifndef PIPESWEEP_COPIER_H
#define PIPESWEEP_COPIER_H

#include "modules/strided/active.h"
#include "modules/strided/section.h"
#include "modules/support/window.h"

enum copier_protocol {
    COPIER_PUT,     /* pieces are sent unasked */
    COPIER_GET,     /* a request for the section is answered by its pieces */
    COPIER_FASTGET, /* a request for each piece is answered by word that it can be fetched */
};

struct copy {
    char *array;
    struct section section;
};

struct copier {
    const struct module_config *config;
    enum copier_protocol protocol;
    size_t chunk_bytes;
    size_t descriptor_bytes;
    struct active active;
    struct window staging;

    /* For the size at hand: */
    struct section section;
    size_t span;
    size_t pieces; /* of one section */

    /* The copies that have been started, and how many of their pieces have come how far: */
    struct copy *sources;
    size_t source_count;
    size_t granted, sent;
    char **destinations;
    size_t destination_count;
    size_t asked, landed;
    struct section arrived; /* the descriptor of the message being handled, once checked */
};

/* Both ends call these. No piece is longer than `chunk_bytes`. */
void copier_open(struct copier *self, const struct module_config *config,
                 enum copier_protocol protocol, int dimensions, size_t chunk_bytes);
void copier_close(struct copier *self);
size_t copier_memory(const struct copier *self);

/* Sets the section of all copies to come. */
void copier_prepare(struct copier *self, const struct section *section);

/* Start a copy out of or into an array; the peer starts its ends of them in the same order. */
void copier_offer(struct copier *self, char *array);
void copier_accept(struct copier *self, char *array);

/* Does this rank's part of all copies that it has started. */
void copier_finish(struct copier *self);

/* Start one copy and finish it, while no other is started. The peer does the opposite. */
void copier_send(struct copier *self, char *array);
void copier_receive(struct copier *self, char *array);

#endif
