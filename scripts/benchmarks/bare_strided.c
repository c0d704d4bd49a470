/* The textbook ping-pong of a strided array: pack, send, unpack.
 * Usage: bare_strided BLOCK STRIDE BYTES..., where each size is a whole number of blocks.
 *
 * Prints each size and its half round trip in microseconds, as bare_pingpong does. */
#include "bare.h"

struct arrays {
    char *array;
    char *packed;
    size_t block;
    size_t stride;
};

/* A program that packs doubles knows their length when it is compiled. */
static void copy(char *to, size_t to_step, const char *from, size_t from_step, size_t count,
                 size_t block)
{
    if (block == 8)
        for (size_t i = 0; i < count; i++)
            memcpy(to + i * to_step, from + i * from_step, 8);
    else
        for (size_t i = 0; i < count; i++)
            memcpy(to + i * to_step, from + i * from_step, block);
}

static void send_section(const struct arrays *a, int bytes, int peer)
{
    copy(a->packed, a->block, a->array, a->stride, bytes / a->block, a->block);
    MPI_Send(a->packed, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
}

static void receive_section(const struct arrays *a, int bytes, int peer)
{
    MPI_Recv(a->packed, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    copy(a->array, a->stride, a->packed, a->block, bytes / a->block, a->block);
}

static double batch_us(int rank, const struct arrays *arrays, int bytes, int repeats)
{
    double start = MPI_Wtime();
    for (int i = 0; i < repeats; i++) {
        if (rank == 0) {
            send_section(arrays, bytes, 1);
            receive_section(arrays, bytes, 1);
        } else {
            receive_section(arrays, bytes, 0);
            send_section(arrays, bytes, 0);
        }
    }
    return (MPI_Wtime() - start) * 1e6 / repeats / 2;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int word = 3; word < argc; word++) {
        int bytes = (int)strtol(argv[word], NULL, 10);
        struct arrays arrays = {.block = strtoul(argv[1], NULL, 10),
                                .stride = strtoul(argv[2], NULL, 10)};
        arrays.array = written_pages(bytes / arrays.block * arrays.stride);
        arrays.packed = written_pages(bytes);
        double times_us[BATCHES];
        for (int batch = 0; batch < 2 * BATCHES; batch++)
            times_us[batch % BATCHES] =
                batch_us(rank, &arrays, bytes, 1 + (1 << 20) / (bytes + 4096));
        print_median(rank, bytes, times_us);
        free(arrays.array);
        free(arrays.packed);
    }
    MPI_Finalize();
    return 0;
}
