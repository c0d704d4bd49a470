/* A non-blocking barrier. It must not move between its start and its end. */
#ifndef PIPESWEEP_BARRIER_H
#define PIPESWEEP_BARRIER_H

#include "modules/module.h"

struct barrier {
    const struct module_config *config;
    int tag; /* that it may use for messages */
    int distance;
    MPI_Request requests[2];
};

void barrier_start(struct barrier *barrier, const struct module_config *config, int tag);
bool barrier_is_over(struct barrier *barrier);

#endif
