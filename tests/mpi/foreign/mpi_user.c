#include <mpi.h>
#include <stddef.h>

/* Only MPI 4 has it, and mpi4py too asks in this way. */
int MPI_Pready(int partition, MPI_Request request) __attribute__((weak));

int work(void)
{
    int one = 1, sum = 0;

    MPI_Init(NULL, NULL);
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
    int (*volatile newer)(int, MPI_Request) = MPI_Pready;
    return sum != 1 || (newer != NULL) != (MPI_VERSION >= 4);
}
