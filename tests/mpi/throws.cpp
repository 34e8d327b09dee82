// An error handler that throws, after which calls must still be counted.
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>

#include <stdexcept>

static void throw_error(MPI_Comm *, int *, ...)
{
    throw std::runtime_error("MPI failed");
}

static __attribute__((noinline)) void sum_from_deeper()
{
    int numbers[1024] = {};

    MPI_Allreduce(MPI_IN_PLACE, numbers, 3, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    MPI_Errhandler handler;
    int caught = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_create_errhandler(throw_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Errhandler_free(&handler);
    for (int round = 0; round < 2; round++) {
        try {
            MPI_Send(&round, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
        } catch (const std::runtime_error &) {
            caught++;
        }
        sum_from_deeper();
    }
    MPI_Finalize();
    return caught == 2 ? 0 : 1;
}
