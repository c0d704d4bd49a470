/* The textbook ping-pong. Usage: bare_pingpong bounce|reuse BYTES... (rising)
 *
 * Prints each size and its half round trip in microseconds: the median of 31 batches in a row,
 * after as many to warm up. Without arguments it is an idle MPI program. */
#include "bare.h"

static double batch_us(int rank, char *out, char *in, int bytes, int repeats)
{
    double start = MPI_Wtime();
    for (int i = 0; i < repeats; i++) {
        if (rank == 0) {
            MPI_Send(out, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
            MPI_Recv(in, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        } else {
            MPI_Recv(in, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            MPI_Send(out, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
        }
    }
    return (MPI_Wtime() - start) * 1e6 / repeats / 2;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    size_t room = ((argc > 2 ? strtoul(argv[argc - 1], NULL, 10) : 0) / 4096 + 1) * 4096;
    char *in = written_pages(2 * room);
    for (int word = 2; word < argc; word++) {
        int bytes = (int)strtol(argv[word], NULL, 10);
        char *out = strcmp(argv[1], "bounce") == 0 ? in : in + room;
        double times_us[BATCHES];
        for (int batch = 0; batch < 2 * BATCHES; batch++)
            times_us[batch % BATCHES] =
                batch_us(rank, out, in, bytes, 8 + (1 << 24) / (bytes + 4096));
        print_median(rank, bytes, times_us);
    }
    free(in);
    MPI_Finalize();
    return 0;
}
