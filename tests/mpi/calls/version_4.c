/* Two ranks. What MPI 4 added, but for the persistent collectives. */
#include "check.h"

#define PEER (1 - rank)

#if MPI_VERSION >= 4

static void large_counts(void)
{
    const MPI_Count counts[] = {3, 5};
    const MPI_Aint places[] = {0, 64};
    MPI_Request request;
    MPI_Datatype type;

    MPI_Type_contiguous_c(3, MPI_INT, &type);
    MPI_Type_commit(&type);
    MOVES(0, 24, Irecv_c, in, (MPI_Count)1 << 33, MPI_INT, PEER, 0, WORLD, &request);
    MOVES(24, 0, Send_c, out, 2, type, PEER, 0, WORLD);
    CALLS(Wait, &request, MPI_STATUS_IGNORE);
    MPI_Type_free(&type);
    MOVES(20, 20, Allreduce_c, out, in, 5, MPI_INT, MPI_SUM, WORLD);
    MOVES(BY_RANK(12, 20), 32, Allgatherv_c, out, counts[rank], MPI_INT, in, counts, places,
          MPI_INT, WORLD);
}

static void partitions(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];

    CALLS(Psend_init, out, 4, 5, MPI_INT, PEER, 0, WORLD, MPI_INFO_NULL, &requests[0]);
    CALLS(Precv_init, in, 4, 5, MPI_INT, PEER, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    MOVES(80, 80, Startall, 2, requests);
    CALLS(Pready, 0, requests[0]);
    CALLS(Pready_range, 1, 2, requests[0]);
    CALLS(Pready_list, 1, (int[]){3}, requests[0]);
    for (int flag = 0; !flag;)
        CALLS(Parrived, requests[1], 0, &flag);
    CALLS(Waitall, 2, requests, statuses);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

void version_4(void)
{
    MPI_Request request;
    MPI_Comm made;

    large_counts();
    partitions();
    /* MPICH leaves another request's count in the status. */
    MOVES(12, 0, Isendrecv, out, 3, MPI_INT, PEER, 0, in, 99, MPI_INT, PEER, 0, WORLD, &request);
    CALLS(Wait, &request, MPI_STATUS_IGNORE);
    MOVES(20, 0, Isendrecv_replace, in, 5, MPI_INT, PEER, 0, PEER, 0, WORLD, &request);
    CALLS(Wait, &request, MPI_STATUS_IGNORE);
    CALLS(Comm_idup_with_info, WORLD, MPI_INFO_NULL, &made, &request);
    CALLS(Wait, &request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&made);
}

#else

void version_4(void)
{
}

#endif
