/* MPI programs that end badly, make mistakes, fork or use threads. The argument picks one. */
#include <errno.h>
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank, ranks;
static char out[1 << 20], in[1 << 20];
static char *program;

static void ring(MPI_Comm comm, int bytes)
{
    int own, size;

    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &size);
    MPI_Sendrecv(out, bytes, MPI_BYTE, (own + 1) % size, 0, in, sizeof in, MPI_BYTE, MPI_ANY_SOURCE,
                 0, comm, MPI_STATUS_IGNORE);
}

static void plain(void)
{
    ring(WORLD, 10);
    MPI_Barrier(WORLD);
}

/* Three ranks. Each power of ten travels over another kind of communicator. */
static void matrix(void)
{
    MPI_Comm comm, side;
    MPI_Request request;
    MPI_Win win;
    char *base;

    ring(WORLD, 1);
    MPI_Comm_split(WORLD, 0, -rank, &comm);
    ring(comm, 10);
    MPI_Win_allocate(1000, 1, MPI_INFO_NULL, comm, &base, &win);
    MPI_Win_fence(0, win);
    if (rank == 1)
        MPI_Put(out, 100, MPI_BYTE, 0, 0, 100, MPI_BYTE, win);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
    MPI_Comm_free(&comm);
    MPI_Comm_dup(WORLD, &comm); /* may get the freed handle */
    ring(comm, 1000);
    MPI_Comm_free(&comm);
    ring(MPI_COMM_SELF, 10000);
    MPI_Comm_split(WORLD, rank == 0, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 0, 0, &comm);
    if (rank == 0) {
        MPI_Send_init(out, 100000, MPI_BYTE, 1, 0, comm, &request);
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Request_free(&request);
    } else if (rank == 2) {
        MPI_Recv(in, sizeof in, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE);
    }
    MPI_Comm_free(&comm);
    MPI_Comm_free(&side);
}

/* More live communicators than the table of ranks has buckets. */
static void many_communicators(void)
{
    MPI_Comm comms[600];

    for (int i = 0; i < 600; i++)
        MPI_Comm_dup(MPI_COMM_SELF, &comms[i]);
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 600; i++) {
            if (comms[i] != MPI_COMM_NULL)
                ring(comms[i], 1);
            if (i % 3 == round)
                MPI_Comm_free(&comms[i]);
        }
    }
}

static void sizes(void)
{
    static const int bytes[] = {0, 1, 2, 3, 4, 1023, 1024, 1 << 20};
    MPI_Request request;

    for (int i = 0; i < 8; i++) {
        MPI_Irecv(in, sizeof in, MPI_BYTE, 0, 0, WORLD, &request);
        MPI_Send(out, bytes[i], MPI_BYTE, 0, 0, WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Send(out, 5, MPI_BYTE, MPI_PROC_NULL, 0, WORLD);
    MPI_Irecv(in, 5, MPI_BYTE, 0, 0, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Allreduce(out, in, 25, MPI_INT, MPI_SUM, WORLD);
}

enum {
    THREADS = 4,
    ROUNDS = 3000
};
static MPI_Request handed[THREADS];

/* Requests are freed and reused on all threads at once. The last is left to the main thread. */
static void *exchange(void *argument)
{
    int tag = (int)((MPI_Request *)argument - handed);
    MPI_Request requests[2];
    MPI_Status statuses[2];

    for (int round = 0; round < ROUNDS; round++) {
        MPI_Irecv(in + 64 * tag, 64, MPI_BYTE, 0, tag, WORLD, &requests[0]);
        MPI_Issend(out, tag + 1, MPI_BYTE, 0, tag, WORLD, &requests[1]);
        MPI_Waitall(2, requests, statuses);
    }
    MPI_Irecv(in + 64 * tag, 64, MPI_BYTE, 0, tag, WORLD, argument);
    return NULL;
}

static void threads(void)
{
    pthread_t ids[THREADS];

    for (int i = 0; i < THREADS; i++)
        pthread_create(&ids[i], NULL, exchange, &handed[i]);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(ids[i], NULL);
        MPI_Send(out, 50, MPI_BYTE, 0, i, WORLD);
        MPI_Wait(&handed[i], MPI_STATUS_IGNORE);
    }
}

static void show(const char *what, int result)
{
    int class;

    MPI_Error_class(result, &class);
    printf("%s: class %d\n", what, class);
}

static void errors(void)
{
    MPI_Status *volatile ignored = MPI_STATUSES_IGNORE;
    MPI_Request requests[2];

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    show("type", MPI_Send(out, 1, MPI_DATATYPE_NULL, 0, 0, WORLD));
    show("rank", MPI_Send(out, 1, MPI_BYTE, 99, 0, WORLD));
    show("comm", MPI_Bcast(out, 1, MPI_BYTE, 0, MPI_COMM_NULL));
    MPI_Irecv(in, 4, MPI_BYTE, 1 - rank, 0, WORLD, &requests[0]);
    MPI_Irecv(in + 64, 64, MPI_BYTE, 1 - rank, 1, WORLD, &requests[1]);
    show("request", MPI_Wait(NULL, MPI_STATUS_IGNORE));
    show("count", MPI_Waitall(-1, requests, ignored));
    MPI_Send(out, 8, MPI_BYTE, 1 - rank, 0, WORLD);
    MPI_Send(out, 9, MPI_BYTE, 1 - rank, 1, WORLD);
    MPI_Barrier(WORLD);
    show("truncated", MPI_Waitall(2, requests, ignored));
    show("pending", MPI_Wait(&requests[1], MPI_STATUS_IGNORE));
    errno = EDOM;
    MPI_Ssend(out, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD);
    printf("errno %d\n", errno);
}

static void freed_early(void)
{
    MPI_Request request;

    MPI_Irecv(in, 64, MPI_BYTE, 0, 0, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Ssend(out, 8, MPI_BYTE, 0, 0, WORLD);
}

static jmp_buf escape;

static void jump(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    longjmp(escape, 1);
}

static void give_up(MPI_Comm *comm, int *code, ...)
{
    (void)code;
    MPI_Abort(*comm, 7);
}

static void fail_into(MPI_Comm_errhandler_function *function)
{
    MPI_Errhandler handler;

    MPI_Comm_create_errhandler(function, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Errhandler_free(&handler);
    if (!setjmp(escape))
        MPI_Send(out, 1, MPI_BYTE, 99, 0, WORLD);
}

/* It overwrites the abandoned frame, which a sanitizer's gaps would spare. */
static __attribute__((noinline, no_sanitize("address"))) void from_deeper(void)
{
    volatile char depth[4096];

    for (size_t i = 0; i < sizeof depth; i++)
        depth[i] = 10;
    ring(WORLD, depth[0]);
}

static void jumps(void)
{
    fail_into(jump);
    from_deeper();
    fail_into(jump);
    MPI_Barrier(WORLD);
}

static void aborts_in_handler(void)
{
    fail_into(give_up);
}

static void aborts(void)
{
    plain();
    if (rank == 0)
        MPI_Abort(WORLD, 7);
    MPI_Recv(in, 1, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void dies(void)
{
    plain();
    if (rank == 0)
        raise(SIGKILL);
    MPI_Recv(in, 1, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void forgets_finalize(void)
{
    plain();
    exit(0);
}

static void forks(void)
{
    MPI_Request request;

    MPI_Irecv(in, 64, MPI_BYTE, 0, 0, WORLD, &request);
    if (fork() == 0)
        _exit(0);
    wait(NULL);
    MPI_Send(out, 8, MPI_BYTE, 0, 0, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void spawns(void)
{
    MPI_Comm other;

    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL)
        MPI_Comm_spawn(program, (char *[]){"spawns", NULL}, 1, MPI_INFO_NULL, 0, WORLD, &other,
                       MPI_ERRCODES_IGNORE);
    ring(other, 10);
    MPI_Comm_disconnect(&other);
}

/* Two ranks find each other through the name service. */
static void connects(void)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm other;

    if (rank == 0) {
        MPI_Open_port(MPI_INFO_NULL, port);
        MPI_Publish_name("service", MPI_INFO_NULL, port);
        MPI_Barrier(WORLD);
        MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other);
        MPI_Unpublish_name("service", MPI_INFO_NULL, port);
        MPI_Close_port(port);
    } else {
        MPI_Barrier(WORLD);
        MPI_Lookup_name("service", MPI_INFO_NULL, port);
        MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other);
    }
    ring(other, 10);
    MPI_Comm_disconnect(&other);
}

/* MPI 4's way to start, in which there is no MPI_COMM_WORLD. */
static int session(void)
{
#if MPI_VERSION >= 4
    MPI_Session own;
    MPI_Group group;
    MPI_Comm comm;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &own);
    MPI_Group_from_session_pset(own, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    ring(comm, 10);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&own);
#endif
    return MPI_VERSION < 4;
}

int main(int argc, char **argv)
{
#define CASE(name)  \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(plain),       CASE(matrix),  CASE(many_communicators),
                 CASE(sizes),       CASE(threads), CASE(errors),
                 CASE(freed_early), CASE(jumps),   CASE(aborts_in_handler),
                 CASE(aborts),      CASE(dies),    CASE(forgets_finalize),
                 CASE(forks),       CASE(spawns),  CASE(connects)};
    int level = strcmp(argv[1], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;

    if (strcmp(argv[1], "session") == 0)
        return session();
    program = argv[0];
    MPI_Init_thread(&argc, &argv, level, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    return MPI_Finalize();
}
