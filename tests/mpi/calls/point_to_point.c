/* Two ranks. Receive buffers are larger than the messages, so that only what arrived is right. */
#include "check.h"

#define PEER (1 - rank)

/* The receive is posted first, as a ready send needs. */
#define SEND_MODE(blocking, immediate, count)                                                \
    for (int form = 0; form < 3; form++) {                                                   \
        MOVES(0, 4 * (count), Irecv, in, 999, MPI_INT, PEER, 0, WORLD, &pair[0]);            \
        MPI_Barrier(WORLD);                                                                  \
        pair[1] = MPI_REQUEST_NULL;                                                          \
        if (form == 0) {                                                                     \
            MOVES(4 * (count), 0, blocking, out, count, MPI_INT, PEER, 0, WORLD);            \
        } else if (form == 1) {                                                              \
            MOVES(4 * (count), 0, immediate, out, count, MPI_INT, PEER, 0, WORLD, &pair[1]); \
        } else {                                                                             \
            CALLS(blocking##_init, out, count, MPI_INT, PEER, 0, WORLD, &pair[1]);           \
            MOVES(4 * (count), 0, Start, &pair[1]);                                          \
        }                                                                                    \
        CALLS(Waitall, 2, pair, ignored);                                                    \
        if (form == 2)                                                                       \
            CALLS(Request_free, &pair[1]);                                                   \
    }

static void send_modes(void)
{
    static char room[8192];
    MPI_Status *volatile ignored = MPI_STATUSES_IGNORE;
    MPI_Request pair[2];
    void *detached;
    int size;

    CALLS(Buffer_attach, room, sizeof room);
    SEND_MODE(Send, Isend, 3)
    SEND_MODE(Bsend, Ibsend, 5)
    SEND_MODE(Ssend, Issend, 7)
    SEND_MODE(Rsend, Irsend, 11)
    CALLS(Buffer_detach, &detached, &size);
}

static void send_soon(int count)
{
    MPI_Request request;

    MPI_Isend(out, count, MPI_INT, PEER, 5, WORLD, &request);
    MPI_Request_free(&request);
}

static void receives(void)
{
    MPI_Status status;
    int count;

    send_soon(10);
    MOVES(0, 40, Recv, in, 999, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    send_soon(20);
    MOVES(0, 80, Recv, in, 999, MPI_INT, PEER, 5, WORLD, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    REQUIRE(count == 20 && status.MPI_SOURCE == PEER && status.MPI_TAG == 5);
    MOVES(BY_RANK(4, 8), BY_RANK(8, 4), Sendrecv, out, rank + 1, MPI_INT, PEER, 0, in, 99, MPI_INT,
          PEER, 0, WORLD, MPI_STATUS_IGNORE);
    MOVES(48, 48, Sendrecv_replace, in, 6, MPI_DOUBLE, PEER, 0, PEER, 0, WORLD, MPI_STATUS_IGNORE);
}

static void probes(void)
{
    MPI_Message message;
    MPI_Request request;
    int flag = 0;

    send_soon(13);
    CALLS(Probe, PEER, 5, WORLD, MPI_STATUS_IGNORE);
    CALLS(Iprobe, PEER, 5, WORLD, &flag, MPI_STATUS_IGNORE);
    CALLS(Mprobe, PEER, 5, WORLD, &message, MPI_STATUS_IGNORE);
    MOVES(0, 52, Mrecv, in, 999, MPI_INT, &message, MPI_STATUS_IGNORE);
    send_soon(17);
    for (flag = 0; !flag;)
        CALLS(Improbe, MPI_ANY_SOURCE, 5, WORLD, &flag, &message, MPI_STATUS_IGNORE);
    MOVES(0, 68, Imrecv, in, 999, MPI_INT, &message, &request);
    CALLS(Wait, &request, MPI_STATUS_IGNORE);
}

static void nobody(void)
{
    MPI_Request requests[5];
    MPI_Status statuses[5];
    MPI_Message message;

    CALLS(Send, out, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    CALLS(Recv, in, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    MOVES(BY_RANK(36, 0), BY_RANK(0, 36), Sendrecv, out, 9, MPI_INT, rank ? MPI_PROC_NULL : 1, 0,
          in, 9, MPI_INT, rank ? 0 : MPI_PROC_NULL, 0, WORLD, statuses);
    CALLS(Isend, out, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    CALLS(Irecv, in, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    CALLS(Mprobe, MPI_PROC_NULL, 0, WORLD, &message, statuses);
    CALLS(Imrecv, in, 9, MPI_INT, &message, &requests[2]);
    CALLS(Send_init, out, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[3]);
    CALLS(Recv_init, in, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[4]);
    CALLS(Startall, 2, &requests[3]);
    CALLS(Waitall, 5, requests, statuses);
    MPI_Request_free(&requests[3]);
    MPI_Request_free(&requests[4]);
}

/* Gaps do not count, a message may end inside an element, and a freed type's handle is reused. */
static void derived_types(void)
{
    for (int blocks = 2; blocks < 6; blocks++) {
        MPI_Datatype type;
        MPI_Request request;

        MPI_Type_vector(blocks, 3, 10, MPI_INT, &type);
        MPI_Type_commit(&type);
        MOVES(24 * blocks, 24 * blocks, Sendrecv, out, 2, type, PEER, 0, in, 9, type, PEER, 0,
              WORLD, MPI_STATUS_IGNORE);
        MOVES(0, 28, Irecv, in, 9, type, PEER, 0, WORLD, &request);
        MPI_Type_free(&type);
        MPI_Send(out, 7, MPI_INT, PEER, 0, WORLD);
        CALLS(Wait, &request, MPI_STATUS_IGNORE);
    }
}

void point_to_point(void)
{
    send_modes();
    receives();
    probes();
    nobody();
    derived_types();
}
