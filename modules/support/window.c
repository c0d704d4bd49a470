#include "modules/support/window.h"

#include <sys/param.h>

#define PAGE_BYTES 4096

static void on_window_error(MPI_Win *win, int *code, ...)
{
    (void)win;
    MPI_Comm_call_errhandler(MPI_COMM_WORLD, *code);
}

static MPI_Comm pair_communicator(const struct module_config *config)
{
    int ranks[] = {MIN(config->rank, config->peer), MAX(config->rank, config->peer)};
    MPI_Group all;
    MPI_Group pair;
    MPI_Comm comm;
    MPI_Comm_group(config->comm, &all);
    MPI_Group_incl(all, 2, ranks, &pair);
    MPI_Comm_create_group(config->comm, pair, 0, &comm);
    MPI_Group_free(&pair);
    MPI_Group_free(&all);

    /* Not every library hands it down. */
    MPI_Errhandler handler;
    MPI_Comm_get_errhandler(config->comm, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
    return comm;
}

void window_open(struct window *window, const struct module_config *config, size_t bytes,
                 enum window_origin origin, bool passive)
{
    *window = (struct window){
        .comm = pair_communicator(config),
        .peer = config->peer > config->rank,
        .passive = passive,
    };
    /* MPI promises no alignment, and the two ends may get different ones. */
    MPI_Aint room = (MPI_Aint)(roundup(bytes, PAGE_BYTES) + PAGE_BYTES);
    char *base;
    if (origin == WINDOW_CREATE) {
        MPI_Alloc_mem(room, MPI_INFO_NULL, &base);
        MPI_Win_create(base, room, 1, MPI_INFO_NULL, window->comm, &window->win);
        window->created = base;
    } else {
        MPI_Win_allocate(room, 1, MPI_INFO_NULL, window->comm, &base, &window->win);
    }
    MPI_Aint skip = (MPI_Aint)(-(uintptr_t)base % PAGE_BYTES);
    window->memory = base + skip;
    MPI_Sendrecv(&skip, 1, MPI_AINT, window->peer, 0, &window->peer_base, 1, MPI_AINT, window->peer,
                 0, window->comm, MPI_STATUS_IGNORE);

    MPI_Errhandler handler;
    MPI_Win_create_errhandler(on_window_error, &handler);
    MPI_Win_set_errhandler(window->win, handler);
    MPI_Errhandler_free(&handler);
    if (passive)
        MPI_Win_lock_all(MPI_MODE_NOCHECK, window->win);
}

void window_close(struct window *window)
{
    if (!window->memory)
        return;
    if (window->passive)
        MPI_Win_unlock_all(window->win);
    MPI_Win_free(&window->win);
    if (window->created)
        MPI_Free_mem(window->created);
    MPI_Comm_free(&window->comm);
    window->memory = NULL;
}
