/* A fault of the start. It takes the length 0.
 *
 *   late  MPI_Init returns `number` milliseconds after it has on the other ranks
 */
#include <mpi.h>
#include <unistd.h>

#include "../faults/fault.h"

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    int code = PMPI_Init_thread(argc, argv, required, provided);
    size_t number;
    if (fault_due("late", 0, &number))
        usleep(1000 * number);
    return code;
}
