#include "modules/support/large.h"

#include <limits.h>

#define CHUNK_BYTES (1 << 30)

static MPI_Datatype large_type(size_t bytes)
{
    MPI_Datatype chunk;
    MPI_Type_contiguous(CHUNK_BYTES, MPI_BYTE, &chunk);

    size_t rest = bytes % CHUNK_BYTES;
    int counts[] = {(int)(bytes / CHUNK_BYTES), (int)rest};
    MPI_Aint offsets[] = {0, (MPI_Aint)(bytes - rest)};
    MPI_Datatype types[] = {chunk, MPI_BYTE};
    MPI_Datatype whole;
    MPI_Type_create_struct(2, counts, offsets, types, &whole);
    MPI_Type_commit(&whole);
    MPI_Type_free(&chunk);
    return whole;
}

void extent_set(struct extent *extent, size_t bytes)
{
    if (extent->bytes > INT_MAX)
        MPI_Type_free(&extent->type);
    if (bytes > INT_MAX)
        *extent = (struct extent){1, large_type(bytes), bytes};
    else
        *extent = (struct extent){(int)bytes, MPI_BYTE, bytes};
}
