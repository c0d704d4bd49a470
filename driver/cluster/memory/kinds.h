/* The kinds of memory that buffers can be in. A further one is a file that defines its table, and
 * an entry in memory_kinds. */
#ifndef PIPESWEEP_KINDS_H
#define PIPESWEEP_KINDS_H

#include <stddef.h>

#include "base/problem.h"

enum {
    MEMORY_HOST,
    MEMORY_CUDA,
    MEMORY_KINDS,
};

#define DEVICES_MAX 32

struct device {
    char name[64];
    char address[16]; /* on the PCI bus, as sysfs has it: 0000:3b:00.0 */
};

struct memory_kind {
    const char *name;
    /* NULL, with the cause, if it cannot be had. */
    char *(*allocate)(size_t bytes, struct problem *problem);
    void (*release)(char *memory, size_t bytes);
    /* These two have finished when they return. A copy goes any way between this kind and the host.
     * A failure ends the job. */
    void (*set)(char *memory, int byte, size_t bytes);
    void (*copy)(void *to, const void *from, size_t bytes);

    /* The rest is for a device's memory, which the CPU must not touch. These two come first: the
     * devices that this process may use, of which there is then one at least, and the choice. */
    bool (*list)(struct device devices[DEVICES_MAX], int *count, struct problem *problem);
    bool (*choose)(int index, struct problem *problem);
    /* Locks host memory, so that the device copies straight to and from it. */
    bool (*pin)(char *memory, size_t bytes, struct problem *problem);
    void (*unpin)(char *memory);
    const char *mpi_query; /* the function by which an MPI says whether it takes such memory */
};

extern const struct memory_kind host_memory, cuda_memory;
extern const struct memory_kind *const memory_kinds[MEMORY_KINDS];

/* Where the two ends have their buffers: the initiator or sender, and then its peer. All zero is
 * the host. */
struct residence {
    int kinds[2];
};

static inline bool residence_is_host(struct residence residence)
{
    return residence.kinds[0] == MEMORY_HOST && residence.kinds[1] == MEMORY_HOST;
}

/* From "cuda" or "host-to-cuda", as --memory takes it, and back. The caller frees the name. */
bool residence_parse(const char *text, struct residence *residence, struct problem *problem);
char *residence_name(struct residence residence);

#endif
