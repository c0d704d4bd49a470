#include "fault.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static bool is_due(const char *fault, const char *kind, size_t bytes, size_t *number)
{
    size_t length = strlen(kind);
    if (strncmp(fault, kind, length) != 0 || fault[length] != ',')
        return false;
    int running;
    int ended;
    PMPI_Initialized(&running);
    PMPI_Finalized(&ended);
    if (!running || ended)
        return false;

    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char *rest;
    if (strtol(fault + length + 1, &rest, 10) != rank || strtoull(rest + 1, &rest, 10) != bytes)
        return false;
    *number = *rest == ',' ? strtoull(rest + 1, NULL, 10) : 0;
    return true;
}

bool fault_due(const char *kind, size_t bytes, size_t *number)
{
    for (const char *fault = getenv("FAULT"); fault; fault = strchr(fault, ' ')) {
        fault += strspn(fault, " ");
        if (is_due(fault, kind, bytes, number))
            return true;
    }
    return false;
}
