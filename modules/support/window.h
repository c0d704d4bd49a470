/* An RMA window that a rank shares with its peer alone. Variants that use it are MODULE_IN_TURN:
 * Open MPI 4 gives the same file to windows that two pairs of one host make at the same time. */
#ifndef PIPESWEEP_WINDOW_H
#define PIPESWEEP_WINDOW_H

#include "modules/module.h"

enum window_origin {
    WINDOW_ALLOCATE, /* MPI_Win_allocate */
    WINDOW_CREATE,   /* MPI_Alloc_mem and MPI_Win_create */
};

struct window {
    MPI_Comm comm; /* of the pair */
    MPI_Win win;
    int peer;           /* a rank of comm */
    char *memory;       /* page-aligned; NULL unless the window is open */
    MPI_Aint peer_base; /* the displacement of the peer's `memory` */
    void *created;
    bool passive;
};

/* Both ends call these. A `passive` window is in one passive epoch until it is closed; any other
 * is in none yet. Errors on the window go where those on the job's communicator go. */
void window_open(struct window *window, const struct module_config *config, size_t bytes,
                 enum window_origin origin, bool passive);
void window_close(struct window *window);

/* The displacement of the place in the peer's window that `address` has in this one. */
static inline MPI_Aint window_across(const struct window *window, const volatile void *address)
{
    return window->peer_base + ((const volatile char *)address - window->memory);
}

#endif
