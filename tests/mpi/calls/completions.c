/* One rank, which sends to itself. Bytes belong to the posting call, however they complete. */
#include <stdlib.h>

#include "check.h"

enum {
    MOST = 300
};

static MPI_Request requests[MOST];
static MPI_Status given[MOST];

/* Every third request is null, and message i has i % 13 elements. */
#define POST(count)                                                                             \
    for (int i = 0; i < (count); i++) {                                                         \
        requests[i] = MPI_REQUEST_NULL;                                                         \
        if (i % 3 != 2)                                                                         \
            MOVES(0, 4 * (i % 13), Irecv, &in[13 * i], 13, MPI_INT, 0, i, WORLD, &requests[i]); \
    }

static void send_every(int step, int first, int count)
{
    for (int i = first; i < count; i += step)
        if (i % 3 != 2)
            MPI_Send(out, i % 13, MPI_INT, 0, i, WORLD);
}

static void one_by_one(int count, MPI_Status *status)
{
    int flag, index;

    POST(count)
    send_every(1, 0, count);
    for (int i = count; i-- > 0;)
        CALLS(Wait, &requests[i], status);
    POST(count)
    CALLS(Test, &requests[1], &flag, status);
    REQUIRE(!flag);
    send_every(1, 0, count);
    for (int i = 0; i < count; i += flag)
        CALLS(Test, &requests[i], &flag, status);
    POST(count)
    send_every(1, 0, count);
    for (index = 0; index != MPI_UNDEFINED;)
        CALLS(Waitany, count, requests, &index, status);
    POST(count)
    CALLS(Testany, count, requests, &index, &flag, status);
    send_every(1, 0, count);
    for (flag = 0; !flag || index != MPI_UNDEFINED;)
        CALLS(Testany, count, requests, &index, &flag, status);
}

static void together(int count, MPI_Status *statuses)
{
    int flag, done, indices[MOST];

    POST(count)
    send_every(1, 0, count);
    CALLS(Waitall, count, requests, statuses);
    REQUIRE(statuses != given || given[4].MPI_TAG == 4);
    POST(count)
    send_every(2, 1, count);
    CALLS(Testall, count, requests, &flag, statuses);
    send_every(2, 0, count);
    while (!flag)
        CALLS(Testall, count, requests, &flag, statuses);
    POST(count)
    send_every(2, 1, count);
    CALLS(Waitsome, count, requests, &done, indices, statuses);
    send_every(2, 0, count);
    while (done != MPI_UNDEFINED)
        CALLS(Waitsome, count, requests, &done, indices, statuses);
    POST(count)
    send_every(2, 1, count);
    CALLS(Testsome, count, requests, &done, indices, statuses);
    send_every(2, 0, count);
    while (done != MPI_UNDEFINED)
        CALLS(Testsome, count, requests, &done, indices, statuses);
}

static void persistent(void)
{
    CALLS(Recv_init, in, 99, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &requests[0]);
    CALLS(Send_init, out, 8, MPI_INT, 0, 0, WORLD, &requests[1]);
    for (int round = 1; round < 4; round++) {
        MOVES(32, 32, Startall, 2, requests);
        CALLS(Waitall, 2, requests, given);
        MOVES(0, 4 * round, Start, &requests[0]);
        MPI_Send(out, round, MPI_INT, 0, 0, WORLD);
        CALLS(Wait, &requests[0], given);
        CALLS(Wait, &requests[0], given); /* now inactive */
    }
    CALLS(Start, &requests[0]);
    CALLS(Cancel, &requests[0]);
    CALLS(Wait, &requests[0], MPI_STATUS_IGNORE);
    CALLS(Request_free, &requests[0]);
    CALLS(Request_free, &requests[1]);
}

static void ended_otherwise(void)
{
    int flag;

    CALLS(Irecv, in, 99, MPI_INT, 0, 0, WORLD, requests);
    CALLS(Cancel, requests);
    CALLS(Wait, requests, given);
    MPI_Test_cancelled(given, &flag);
    REQUIRE(flag);

    MOVES(0, 20, Irecv, in, 99, MPI_INT, 0, 0, WORLD, requests);
    MPI_Ssend(out, 5, MPI_INT, 0, 0, WORLD);
    CALLS(Request_free, requests);

    MOVES(0, 24, Irecv, in, 99, MPI_INT, 0, 0, WORLD, requests);
    MPI_Send(out, 6, MPI_INT, 0, 0, WORLD);
    for (int seen = 0; seen < 2; seen += flag)
        CALLS(Request_get_status, requests[0], &flag, MPI_STATUS_IGNORE);
    CALLS(Wait, requests, MPI_STATUS_IGNORE);
}

static int query(void *state, MPI_Status *status)
{
    (void)state;
    MPI_Status_set_cancelled(status, 0);
    return MPI_Status_set_elements(status, MPI_INT, 77);
}

/* A wait in a callback is part of the outer call, but its bytes are not lost. */
static int release(void *state)
{
    return MPI_Wait(state, MPI_STATUS_IGNORE);
}

static int cancel(void *state, int is_complete)
{
    (void)state, (void)is_complete;
    return MPI_SUCCESS;
}

static void generalized(void)
{
    MOVES(0, 12, Irecv, in, 99, MPI_INT, 0, 0, WORLD, &requests[1]);
    MPI_Ssend(out, 3, MPI_INT, 0, 0, WORLD);
    CALLS(Grequest_start, query, release, cancel, &requests[1], requests);
    CALLS(Grequest_complete, requests[0]);
    CALLS(Wait, requests, given);
}

/* Fills and drains the table of requests in no order. */
static void shuffled(void)
{
    unsigned seed = 1;

    for (int i = 0; i < MOST; i++)
        requests[i] = MPI_REQUEST_NULL;
    for (int step = 0; step < 20000 + MOST; step++) {
        int i = step < 20000 ? rand_r(&seed) % MOST : step - 20000;

        if (requests[i] != MPI_REQUEST_NULL) {
            MPI_Send(out, i % 13, MPI_INT, 0, i, WORLD);
            CALLS(Wait, &requests[i], MPI_STATUS_IGNORE);
        } else if (step < 20000) {
            MOVES(0, 4 * (i % 13), Irecv, &in[13 * i], 13, MPI_INT, 0, i, WORLD, &requests[i]);
        }
    }
}

void completions(void)
{
    int level;

    for (int count = 7; count <= MOST; count *= 6) {
        one_by_one(count, given);
        one_by_one(count, MPI_STATUS_IGNORE);
        together(count, given);
        together(count, MPI_STATUSES_IGNORE);
    }
    persistent();
    ended_otherwise();
    MPI_Query_thread(&level);
    if (level != MPI_THREAD_MULTIPLE) /* MPICH would wait for its own lock */
        generalized();
    shuffled();
}
