/* Making the connection between a rank and its peer. */
#ifndef PIPESWEEP_CONNECT_H
#define PIPESWEEP_CONNECT_H

#include "modules/module.h"

struct connection {
    int socket;
    char description[192]; /* the two ends' interfaces and addresses */
};

/* Both ends call this; it returns only on success. The responder listens on one address and a port
 * that the system picks, until the initiator has shown a token that it was given over MPI.
 * `interface` may be NULL, and `buffer_bytes` 0 to leave the buffers to the kernel. */
void connection_open(struct connection *connection, const struct module_config *config,
                     const char *interface, int buffer_bytes);

/* For a rank that waits outside MPI, where its peer may be waiting for it to finish a message. */
void keep_mpi_going(const struct module_config *config);

#endif
