/* Faults in puts and gets of bytes, on the origin's rank.
 *
 *   flip, stale, short, error   as in two_sided.c
 *   separate  windows report the separate memory model (give the length 0)
 *   audit     no fault, but aborts with status 9 if a put may overtake one of another length, or if
 *             a put or get follows a fence that promised none (give the length 0)
 *
 * And in atomics of that many bytes:
 *
 *   put       the operand replaces the target's value: no sum, and no comparison
 *   twice     the call is made twice
 *   lost      the target's value is fetched, and never changed
 *   misfetch  a bit of the fetched value is flipped
 *   unfetched the fetched value never reaches its buffer
 *   swaps     no fault, but each compare-and-swap says on standard error whether it swapped
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fault.h"

static unsigned char *getting; /* the get to spoil once it is complete */
static size_t getting_bytes;
static int unflushed_count = -1;
static bool outside_epoch;

static void audit(bool lawful)
{
    size_t number;
    if (!lawful && fault_due("audit", 0, &number))
        PMPI_Abort(MPI_COMM_WORLD, 9);
}

static void spoil_bytes(unsigned char *bytes, size_t count)
{
    static void *first;
    size_t number;
    if (fault_due("flip", count, &number))
        bytes[number] ^= 0x10;
    if (fault_due("stale", count, &number)) {
        if (!first)
            first = memcpy(malloc(count), bytes, count);
        memcpy(bytes, first, count);
    }
}

static void spoil_call(int *count, int *rank)
{
    size_t number;
    if (fault_due("error", *count, &number))
        *rank = 1 << 20;
    if (fault_due("short", *count, &number))
        *count -= (int)number;
}

int MPI_Put(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
            int target_rank, MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype,
            MPI_Win win)
{
    audit(!outside_epoch && (unflushed_count < 0 || unflushed_count == origin_count));
    unflushed_count = origin_count;
    if (origin_datatype == MPI_BYTE) {
        spoil_bytes((unsigned char *)origin_addr, origin_count);
        spoil_call(&origin_count, &target_rank);
        target_count = origin_count;
    }
    return PMPI_Put(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                    target_count, target_datatype, win);
}

int MPI_Get(void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
            MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Win win)
{
    audit(!outside_epoch);
    if (origin_datatype == MPI_BYTE) {
        getting = origin_addr;
        getting_bytes = origin_count;
        spoil_call(&origin_count, &target_rank);
        target_count = origin_count;
    }
    return PMPI_Get(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                    target_count, target_datatype, win);
}

static int completed(int code)
{
    if (getting)
        spoil_bytes(getting, getting_bytes);
    getting = NULL;
    unflushed_count = -1;
    return code;
}

int MPI_Win_flush(int rank, MPI_Win win)
{
    return completed(PMPI_Win_flush(rank, win));
}

int MPI_Win_fence(int assert, MPI_Win win)
{
    outside_epoch = assert &MPI_MODE_NOSUCCEED;
    return completed(PMPI_Win_fence(assert, win));
}

int MPI_Win_get_attr(MPI_Win win, int win_keyval, void *attribute_val, int *flag)
{
    static int separate = MPI_WIN_SEPARATE;
    size_t number;
    int code = PMPI_Win_get_attr(win, win_keyval, attribute_val, flag);
    if (win_keyval == MPI_WIN_MODEL && fault_due("separate", 0, &number))
        *(int **)attribute_val = &separate;
    return code;
}

static bool atomic_fault(const char *kind, int count, MPI_Datatype type)
{
    int width;
    size_t number;
    PMPI_Type_size(type, &width);
    return fault_due(kind, (size_t)count * width, &number);
}

static MPI_Op spoil_op(MPI_Op op, int count, MPI_Datatype type)
{
    return atomic_fault("put", count, type)    ? MPI_REPLACE
           : atomic_fault("lost", count, type) ? MPI_NO_OP
                                               : op;
}

int MPI_Accumulate(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                   int target_rank, MPI_Aint target_disp, int target_count,
                   MPI_Datatype target_datatype, MPI_Op op, MPI_Win win)
{
    op = spoil_op(op, origin_count, origin_datatype);
    int calls = op == MPI_NO_OP ? 0 : 1 + atomic_fault("twice", origin_count, origin_datatype);
    for (int call = 0; call < calls; call++)
        PMPI_Accumulate(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                        target_count, target_datatype, op, win);
    return MPI_SUCCESS;
}

/* A compare-and-swap if there is something to compare with, and else a fetch-and-op. */
static int fetch(const void *operand, const void *compared, unsigned char *result,
                 MPI_Datatype type, int rank, MPI_Aint place, MPI_Op op, MPI_Win win)
{
    long elsewhere;
    void *fetched = atomic_fault("unfetched", 1, type) ? (void *)&elsewhere : result;
    MPI_Op spoilt = spoil_op(op, 1, type);
    for (int call = 0; call < 1 + atomic_fault("twice", 1, type); call++) {
        if (compared && spoilt == op)
            PMPI_Compare_and_swap(operand, compared, fetched, type, rank, place, win);
        else
            PMPI_Fetch_and_op(operand, fetched, type, rank, place, spoilt, win);
        PMPI_Win_flush(rank, win);
    }
    if (atomic_fault("misfetch", 1, type))
        *result ^= 0x10;
    return MPI_SUCCESS;
}

int MPI_Fetch_and_op(const void *origin_addr, void *result_addr, MPI_Datatype datatype,
                     int target_rank, MPI_Aint target_disp, MPI_Op op, MPI_Win win)
{
    return fetch(origin_addr, NULL, result_addr, datatype, target_rank, target_disp, op, win);
}

int MPI_Compare_and_swap(const void *origin_addr, const void *compare_addr, void *result_addr,
                         MPI_Datatype datatype, int target_rank, MPI_Aint target_disp, MPI_Win win)
{
    fetch(origin_addr, compare_addr, result_addr, datatype, target_rank, target_disp, MPI_OP_NULL,
          win);
    int width;
    PMPI_Type_size(datatype, &width);
    if (atomic_fault("swaps", 1, datatype))
        fputs(memcmp(result_addr, compare_addr, width) == 0 ? "swapped\n" : "kept\n", stderr);
    return MPI_SUCCESS;
}
