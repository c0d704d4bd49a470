/* The host's own memory. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "base/units.h"
#include "cluster/memory/kinds.h"

static char *allocate_pages(size_t bytes, struct problem *problem)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED)
        return memory;
    problem_set(problem, STATUS_USAGE, "cannot get %s of memory for buffers: %s; lower --sizes",
                format_memory((double)bytes).text, strerror(errno));
    return NULL;
}

static void release(char *memory, size_t bytes)
{
    munmap(memory, bytes);
}

static void set(char *memory, int byte, size_t bytes)
{
#ifdef MADV_POPULATE_WRITE
    /* Only a short cut: one call in place of a fault for every page. */
    madvise(memory, bytes, MADV_POPULATE_WRITE);
#endif
    memset(memory, byte, bytes);
}

static void copy(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

const struct memory_kind host_memory = {"host", allocate_pages, release, set, copy};
