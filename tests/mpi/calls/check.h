/* Each checked call runs in a region of its own, and leaves word of what the result must hold. */
#ifndef ERG_TESTS_MPI_CHECK_H
#define ERG_TESTS_MPI_CHECK_H

#include <mpi.h>

#define WORLD MPI_COMM_WORLD

extern int rank, ranks;
extern int out[4096], in[4096];

void enter_check(int line, const char *name, long bytes_out, long bytes_in);
void leave_check(int result);

/* Stops the job if the program itself got a wrong answer. */
#define REQUIRE(truth) require(truth, __FILE__, __LINE__)
void require(int truth, const char *file, int line);

#define MOVES(bytes_out, bytes_in, name, ...) \
    (enter_check(__LINE__, "MPI_" #name, bytes_out, bytes_in), leave_check(MPI_##name(__VA_ARGS__)))
#define CALLS(...) MOVES(0, 0, __VA_ARGS__)

/* The argument for this rank. */
#define BY_RANK(...) ((long[]){__VA_ARGS__})[rank]

void point_to_point(void);
void completions(void);
void collectives(void);
void communicators(void);
void one_sided(void);
void files(void);
void version_4(void);

#endif
