/* What the modules of the `group` pattern share. */
#ifndef PIPESWEEP_GROUP_H
#define PIPESWEEP_GROUP_H

#include "modules/module.h"
#include "modules/support/bytes.h"
#include "modules/support/table.h"

/* As MPI_Waitall and MPI_Waitany, but ranks that share a core yield it. */
void group_wait_all(const struct module_config *config, int count, MPI_Request *requests,
                    MPI_Status *statuses);
int group_wait_any(const struct module_config *config, int count, MPI_Request *requests,
                   MPI_Status *status);

/* For Expect: ends the job if a message has come that no receive has taken. The receive buffer
 * cannot show such a one. */
void group_expect_no_more(const struct module_config *config);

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
