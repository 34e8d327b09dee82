/* Another PMPI tool, with a call of its own at the end. */
#include <mpi.h>
#include <stdio.h>

static int barriers;

int MPI_Barrier(MPI_Comm comm)
{
    barriers++;
    return PMPI_Barrier(comm);
}

int MPI_Finalize(void)
{
    PMPI_Allreduce(MPI_IN_PLACE, &barriers, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    printf("the tool saw %d barriers\n", barriers);
    return PMPI_Finalize();
}
