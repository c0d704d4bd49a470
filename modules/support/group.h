/* What the modules of the `group` pattern share. */
#ifndef PIPESWEEP_GROUP_H
#define PIPESWEEP_GROUP_H

#include <string.h>

#include "modules/module.h"

/* A zeroed array, never NULL: without memory, the job ends. */
void *group_allocate(const struct module_config *config, size_t count, size_t item_bytes);

/* As MPI_Waitall and MPI_Waitany, but ranks that share a core yield it. */
void group_wait_all(const struct module_config *config, int count, MPI_Request *requests,
                    MPI_Status *statuses);
int group_wait_any(const struct module_config *config, int count, MPI_Request *requests,
                   MPI_Status *status);

/* For Expect: ends the job if a message has come that no receive has taken. The receive buffer
 * cannot show such a one. */
void group_expect_no_more(const struct module_config *config);

/* For Needs: these stop at SIZE_MAX. */
static inline size_t size_product(size_t first, size_t second)
{
    size_t product;
    return __builtin_mul_overflow(first, second, &product) ? SIZE_MAX : product;
}

static inline size_t size_sum(size_t first, size_t second)
{
    return first > SIZE_MAX - second ? SIZE_MAX : first + second;
}

/* Covers from `part` to twice as many bytes with two moves, which may overlap. */
static inline void copy_ends(char *to, const char *from, size_t bytes, size_t part)
{
    memcpy(to, from, part);
    memcpy(to + bytes - part, from + bytes - part, part);
}

/* An application knows the size of its small records when it is compiled, and pays for no call. */
static inline void copy_record(char *to, const char *from, size_t bytes)
{
    if (bytes == 8)
        memcpy(to, from, 8);
    else if (bytes == 0 || bytes > 128)
        memcpy(to, from, bytes);
    else if (bytes == 1)
        *to = *from;
    else if (bytes < 4)
        copy_ends(to, from, bytes, 2);
    else if (bytes < 8)
        copy_ends(to, from, bytes, 4);
    else if (bytes <= 16)
        copy_ends(to, from, bytes, 8);
    else if (bytes <= 32)
        copy_ends(to, from, bytes, 16);
    else if (bytes <= 64)
        copy_ends(to, from, bytes, 32);
    else
        copy_ends(to, from, bytes, 64);
}

#endif
