/* Barrier, clock, operation, clock. Usage: bare_collective OPERATION BYTES... (rising)
 *
 * Prints each size and two times in microseconds. The first is pipesweep's: the mean of each
 * operation's maximum over ranks. The second is IMB's t_max: the maximum of each rank's mean. Both
 * are medians of the same 31 batches in a row, after as many to warm up. */
#include <malloc.h>

#include "bare.h"

#define MOST_REPEATS 1024

enum operation {
    ALLREDUCE,
    ALLTOALL,
    ALLGATHER,
    REDUCE,
    UNKNOWN
};

static const char *const names[] = {"allreduce", "alltoall", "allgather", "reduce"};

static double operation_us(enum operation operation, char *out, char *in, int bytes)
{
    int floats = bytes / (int)sizeof(float);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    if (operation == ALLREDUCE)
        MPI_Allreduce(out, in, floats, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    else if (operation == ALLTOALL)
        MPI_Alltoall(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, MPI_COMM_WORLD);
    else if (operation == ALLGATHER)
        MPI_Allgather(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, MPI_COMM_WORLD);
    else
        MPI_Reduce(out, in, floats, MPI_FLOAT, MPI_SUM, 0, MPI_COMM_WORLD);
    return (MPI_Wtime() - start) * 1e6;
}

static double mean(const double *values, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum / count;
}

static void measure(int rank, enum operation operation, char *out, char *in, int bytes)
{
    int repeats = 4 + (1 << 21) / (bytes + 4096);
    double ours_us[BATCHES];
    double imb_us[BATCHES];
    for (int batch = 0; batch < 2 * BATCHES; batch++) {
        double each_us[MOST_REPEATS];
        for (int i = 0; i < repeats; i++)
            each_us[i] = operation_us(operation, out, in, bytes);
        each_us[repeats] = mean(each_us, repeats);
        MPI_Allreduce(MPI_IN_PLACE, each_us, repeats + 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        ours_us[batch % BATCHES] = mean(each_us, repeats);
        imb_us[batch % BATCHES] = each_us[repeats];
    }
    if (rank == 0)
        printf("%d %.6g %.6g\n", bytes, median(ours_us), median(imb_us));
}

int main(int argc, char **argv)
{
    enum operation operation = ALLREDUCE;
    while (argc > 2 && operation < UNKNOWN && strcmp(argv[1], names[operation]) != 0)
        operation++;
    if (argc < 3 || operation == UNKNOWN) {
        fputs("usage: bare_collective allreduce|alltoall|allgather|reduce BYTES...\n", stderr);
        return 2;
    }
    /* As in pipesweep, MPI's work space is not mapped anew in every call. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    int rank;
    int ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    size_t room = ranks * strtoul(argv[argc - 1], NULL, 10);
    char *out = written_pages(room);
    char *in = written_pages(room);
    for (int word = 2; word < argc; word++)
        measure(rank, operation, out, in, (int)strtol(argv[word], NULL, 10));
    free(in);
    free(out);
    MPI_Finalize();
    return 0;
}
