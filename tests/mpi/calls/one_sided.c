/* Two ranks. Bytes are counted at the origin. */
#include "check.h"

#define PEER (1 - rank)

static void transfers(MPI_Win win)
{
    MOVES(12, 0, Put, out, 3, MPI_INT, PEER, 0, 3, MPI_INT, win);
    MOVES(0, 20, Get, in, 5, MPI_INT, PEER, 10, 5, MPI_INT, win);
    MOVES(28, 0, Accumulate, out, 7, MPI_INT, PEER, 20, 7, MPI_INT, MPI_SUM, win);
    MOVES(8, 8, Get_accumulate, out, 2, MPI_INT, in + 10, 2, MPI_INT, PEER, 30, 2, MPI_INT, MPI_SUM,
          win);
    MOVES(0, 8, Get_accumulate, out, 2, MPI_INT, in + 20, 2, MPI_INT, PEER, 40, 2, MPI_INT,
          MPI_NO_OP, win);
    MOVES(4, 4, Fetch_and_op, out, in + 30, MPI_INT, PEER, 50, MPI_SUM, win);
    MOVES(0, 4, Fetch_and_op, out, in + 31, MPI_INT, PEER, 51, MPI_NO_OP, win);
    MOVES(8, 4, Compare_and_swap, out, out + 1, in + 32, MPI_INT, PEER, 52, win);
    CALLS(Put, out, 3, MPI_INT, MPI_PROC_NULL, 0, 3, MPI_INT, win);
    CALLS(Get, in, 3, MPI_INT, MPI_PROC_NULL, 0, 3, MPI_INT, win);
}

static void with_requests(MPI_Win win)
{
    MPI_Request requests[4];
    MPI_Status statuses[4];

    MOVES(12, 0, Rput, out, 3, MPI_INT, PEER, 0, 3, MPI_INT, win, &requests[0]);
    MOVES(0, 20, Rget, in, 5, MPI_INT, PEER, 10, 5, MPI_INT, win, &requests[1]);
    MOVES(28, 0, Raccumulate, out, 7, MPI_INT, PEER, 20, 7, MPI_INT, MPI_SUM, win, &requests[2]);
    MOVES(8, 8, Rget_accumulate, out, 2, MPI_INT, in + 10, 2, MPI_INT, PEER, 30, 2, MPI_INT,
          MPI_SUM, win, &requests[3]);
    CALLS(Waitall, 4, requests, statuses);
}

static void synchronisation(MPI_Win win)
{
    MPI_Group group;

    CALLS(Win_fence, 0, win);
    transfers(win);
    CALLS(Win_fence, MPI_MODE_NOSUCCEED, win);

    MPI_Win_get_group(win, &group);
    for (int polls = 0; polls < 2; polls++) {
        CALLS(Win_post, group, 0, win);
        CALLS(Win_start, group, 0, win);
        CALLS(Win_complete, win);
        for (int flag = !polls; !flag;)
            CALLS(Win_test, win, &flag);
        if (!polls)
            CALLS(Win_wait, win);
    }
    MPI_Group_free(&group);
    MPI_Barrier(WORLD);

    CALLS(Win_lock, MPI_LOCK_SHARED, PEER, 0, win);
    with_requests(win);
    CALLS(Win_flush, PEER, win);
    CALLS(Win_flush_local, PEER, win);
    CALLS(Win_unlock, PEER, win);
    CALLS(Win_lock_all, 0, win);
    CALLS(Win_flush_all, win);
    CALLS(Win_flush_local_all, win);
    CALLS(Win_sync, win);
    CALLS(Win_unlock_all, win);
}

void one_sided(void)
{
    MPI_Info info;
    MPI_Win win;
    int *base;

    MPI_Info_create(&info);
    CALLS(Win_allocate, 400, 4, info, WORLD, &base, &win);
    synchronisation(win);
    CALLS(Win_set_info, win, info);
    CALLS(Win_free, &win);
    CALLS(Win_allocate_shared, 400, 4, info, WORLD, &base, &win);
    CALLS(Win_free, &win);
    CALLS(Win_create, in, 400, 4, info, WORLD, &win);
    CALLS(Win_free, &win);
    CALLS(Win_create_dynamic, info, WORLD, &win);
    CALLS(Win_attach, win, in, 400);
    CALLS(Win_detach, win, in);
    CALLS(Win_free, &win);
    MPI_Info_free(&info);
}
