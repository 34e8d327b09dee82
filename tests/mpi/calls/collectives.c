/* Three ranks. Arguments that the standard calls insignificant are given values that are invalid.
 */
#include <stddef.h>

#include "check.h"

#define NO_TYPE MPI_DATATYPE_NULL

static MPI_Request request;

#if MPI_VERSION >= 4
#define PERSISTENT(bytes_out, bytes_in, name, ...)                                       \
    (CALLS(name##_init, __VA_ARGS__, MPI_INFO_NULL, &request),                           \
     MOVES(bytes_out, bytes_in, Start, &request), MPI_Wait(&request, MPI_STATUS_IGNORE), \
     MPI_Request_free(&request))
#else
#define PERSISTENT(...) (void)0
#endif

#define EVERY_FORM(bytes_out, bytes_in, blocking, immediate, ...)  \
    (MOVES(bytes_out, bytes_in, blocking, __VA_ARGS__),            \
     MOVES(bytes_out, bytes_in, immediate, __VA_ARGS__, &request), \
     MPI_Wait(&request, MPI_STATUS_IGNORE),                        \
     PERSISTENT(bytes_out, bytes_in, blocking, __VA_ARGS__))

static const int counts[] = {1, 2, 4, 8}, places[] = {0, 64, 128, 192};
static const MPI_Aint offsets[] = {0, 64, 128, 192};

static void rooted(void)
{
    const int *root_counts = rank == 1 ? counts : NULL;
    MPI_Datatype root_type = rank == 1 ? MPI_INT : NO_TYPE;

    EVERY_FORM(BY_RANK(0, 20, 0), BY_RANK(20, 0, 20), Bcast, Ibcast, in, 5, MPI_INT, 1, WORLD);
    EVERY_FORM(20, BY_RANK(0, 20, 0), Reduce, Ireduce, out, in, 5, MPI_INT, MPI_SUM, 1, WORLD);
    EVERY_FORM(8, BY_RANK(0, 24, 0), Gather, Igather, out, 2, MPI_INT, in, 2, root_type, 1, WORLD);
    EVERY_FORM(BY_RANK(4, 8, 16), BY_RANK(0, 28, 0), Gatherv, Igatherv, out, counts[rank], MPI_INT,
               in, root_counts, places, root_type, 1, WORLD);
    EVERY_FORM(BY_RANK(0, 24, 0), 8, Scatter, Iscatter, out, 2, root_type, in, 2, MPI_INT, 1,
               WORLD);
    EVERY_FORM(BY_RANK(0, 28, 0), BY_RANK(4, 8, 16), Scatterv, Iscatterv, out, root_counts, places,
               root_type, in, counts[rank], MPI_INT, 1, WORLD);
}

static void everyone(void)
{
    const int own_counts[] = {counts[rank], counts[rank], counts[rank]};
    const MPI_Datatype types[] = {MPI_CHAR, MPI_INT, MPI_DOUBLE};
    const MPI_Datatype own_types[] = {types[rank], types[rank], types[rank]};

    EVERY_FORM(0, 0, Barrier, Ibarrier, WORLD);
    EVERY_FORM(20, 20, Allreduce, Iallreduce, out, in, 5, MPI_INT, MPI_SUM, WORLD);
    EVERY_FORM(20, 20, Scan, Iscan, out, in, 5, MPI_INT, MPI_SUM, WORLD);
    EVERY_FORM(20, BY_RANK(0, 20, 20), Exscan, Iexscan, out, in, 5, MPI_INT, MPI_SUM, WORLD);
    EVERY_FORM(28, BY_RANK(4, 8, 16), Reduce_scatter, Ireduce_scatter, out, in, counts, MPI_INT,
               MPI_SUM, WORLD);
    EVERY_FORM(24, 8, Reduce_scatter_block, Ireduce_scatter_block, out, in, 2, MPI_INT, MPI_SUM,
               WORLD);
    EVERY_FORM(8, 24, Allgather, Iallgather, out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
    EVERY_FORM(BY_RANK(4, 8, 16), 28, Allgatherv, Iallgatherv, out, counts[rank], MPI_INT, in,
               counts, places, MPI_INT, WORLD);
    EVERY_FORM(24, 24, Alltoall, Ialltoall, out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
    EVERY_FORM(28, BY_RANK(12, 24, 48), Alltoallv, Ialltoallv, out, counts, places, MPI_INT, in,
               own_counts, places, MPI_INT, WORLD);
    EVERY_FORM(41, BY_RANK(3, 24, 96), Alltoallw, Ialltoallw, out, counts, places, types, in,
               own_counts, places, own_types, WORLD);
}

static void in_place(void)
{
    const int twos[] = {2, 2, 2};
    const MPI_Datatype ints[] = {MPI_INT, MPI_INT, MPI_INT};
    void *from = rank == 1 ? MPI_IN_PLACE : out, *to = rank == 1 ? MPI_IN_PLACE : in;
    MPI_Datatype type = rank == 1 ? NO_TYPE : MPI_INT;
    int count = rank == 1 ? 99 : counts[rank], two = rank == 1 ? 99 : 2;

    in[0] = rank + 1;
    MOVES(4, 4, Allreduce, MPI_IN_PLACE, in, 1, MPI_INT, MPI_SUM, WORLD);
    REQUIRE(in[0] == 6);
    MOVES(20, BY_RANK(0, 20, 0), Reduce, from, in, 5, MPI_INT, MPI_SUM, 1, WORLD);
    MOVES(8, BY_RANK(0, 24, 0), Gather, from, two, type, in, 2, MPI_INT, 1, WORLD);
    MOVES(BY_RANK(4, 8, 16), BY_RANK(0, 28, 0), Gatherv, from, count, type, in, counts, places,
          MPI_INT, 1, WORLD);
    MOVES(BY_RANK(0, 24, 0), 8, Scatter, out, 2, MPI_INT, to, two, type, 1, WORLD);
    MOVES(BY_RANK(0, 28, 0), BY_RANK(4, 8, 16), Scatterv, out, counts, places, MPI_INT, to, count,
          type, 1, WORLD);
    MOVES(8, 24, Allgather, MPI_IN_PLACE, 99, NO_TYPE, in, 2, MPI_INT, WORLD);
    MOVES(BY_RANK(4, 8, 16), 28, Allgatherv, MPI_IN_PLACE, 99, NO_TYPE, in, counts, places, MPI_INT,
          WORLD);
    MOVES(24, 24, Alltoall, MPI_IN_PLACE, 99, NO_TYPE, in, 2, MPI_INT, WORLD);
    MOVES(24, 24, Alltoallv, MPI_IN_PLACE, NULL, NULL, NO_TYPE, in, twos, places, MPI_INT, WORLD);
    MOVES(24, 24, Alltoallw, MPI_IN_PLACE, NULL, NULL, NULL, in, twos, places, ints, WORLD);
    MOVES(28, BY_RANK(4, 8, 16), Reduce_scatter, MPI_IN_PLACE, in, counts, MPI_INT, MPI_SUM, WORLD);
}

/* Ranks 0 and 1 face rank 2. Rank 0 is a root, and then rank 2, which is 0 in its group too. */
static void between_groups(void)
{
    MPI_Comm side, inter;
    int root = (int)BY_RANK(MPI_ROOT, MPI_PROC_NULL, 0), other = (int)BY_RANK(0, 0, MPI_ROOT);

    MPI_Comm_split(WORLD, rank == 2, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 2 ? 0 : 2, 0, &inter);
    MOVES(BY_RANK(20, 0, 0), BY_RANK(0, 0, 20), Bcast, in, 5, MPI_INT, root, inter);
    MOVES(BY_RANK(0, 0, 20), BY_RANK(20, 0, 0), Reduce, out, in, 5, MPI_INT, MPI_SUM, root, inter);
    MOVES(BY_RANK(0, 0, 8), BY_RANK(8, 0, 0), Gather, out, 2, MPI_INT, in, 2, MPI_INT, root, inter);
    MOVES(BY_RANK(8, 8, 0), BY_RANK(0, 0, 16), Gather, out, 2, MPI_INT, in, 2, MPI_INT, other,
          inter);
    MOVES(BY_RANK(0, 0, 12), BY_RANK(4, 8, 0), Scatterv, out, counts, places, MPI_INT, in,
          counts[rank], MPI_INT, other, inter);
    MOVES(8, BY_RANK(8, 8, 16), Allgather, out, 2, MPI_INT, in, 2, MPI_INT, inter);
    MOVES(BY_RANK(8, 8, 16), BY_RANK(8, 8, 16), Alltoall, out, 2, MPI_INT, in, 2, MPI_INT, inter);
    MOVES(24, BY_RANK(12, 12, 24), Reduce_scatter_block, out, in, rank == 2 ? 6 : 3, MPI_INT,
          MPI_SUM, inter);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&side);
}

/* A line of three, whose ends have one neighbour. */
static void in_a_grid(void)
{
    const int sent[] = {1, 2}, received[] = {2, 1}, twos[] = {2, 2};
    const MPI_Datatype sent_types[] = {MPI_CHAR, MPI_DOUBLE}, types[] = {MPI_DOUBLE, MPI_CHAR};
    MPI_Comm line;

    MPI_Cart_create(WORLD, 1, &ranks, (int[]){0}, 0, &line);
    EVERY_FORM(8, BY_RANK(8, 16, 8), Neighbor_allgather, Ineighbor_allgather, out, 2, MPI_INT, in,
               2, MPI_INT, line);
    EVERY_FORM(8, BY_RANK(8, 16, 8), Neighbor_allgatherv, Ineighbor_allgatherv, out, 2, MPI_INT, in,
               twos, places, MPI_INT, line);
    EVERY_FORM(BY_RANK(8, 16, 8), BY_RANK(8, 16, 8), Neighbor_alltoall, Ineighbor_alltoall, out, 2,
               MPI_INT, in, 2, MPI_INT, line);
    EVERY_FORM(BY_RANK(8, 12, 4), BY_RANK(4, 12, 8), Neighbor_alltoallv, Ineighbor_alltoallv, out,
               sent, places, MPI_INT, in, received, places, MPI_INT, line);
    EVERY_FORM(BY_RANK(16, 17, 1), BY_RANK(1, 17, 16), Neighbor_alltoallw, Ineighbor_alltoallw, out,
               sent, offsets, sent_types, in, received, offsets, types, line);
    MPI_Comm_free(&line);
}

/* Stars around rank 0. In the second, edges lead only away from it. */
static void in_graphs(void)
{
    const int edges[] = {1, 2, 0, 0};
    MPI_Comm star;

    MPI_Graph_create(WORLD, 3, (int[]){2, 3, 4}, edges, 0, &star);
    MOVES(BY_RANK(16, 8, 8), BY_RANK(16, 8, 8), Neighbor_alltoall, out, 2, MPI_INT, in, 2, MPI_INT,
          star);
    MPI_Comm_free(&star);
    MPI_Dist_graph_create_adjacent(WORLD, rank != 0, &edges[2], counts, rank ? 0 : 2, edges, counts,
                                   MPI_INFO_NULL, 0, &star);
    MOVES(BY_RANK(16, 0, 0), BY_RANK(0, 8, 8), Neighbor_alltoall, out, 2, MPI_INT, in, 2, MPI_INT,
          star);
    MOVES(BY_RANK(8, 0, 0), BY_RANK(0, 8, 8), Neighbor_allgather, out, 2, MPI_INT, in, 2, MPI_INT,
          star);
    MPI_Comm_free(&star);
}

void collectives(void)
{
    rooted();
    everyone();
    in_place();
    between_groups();
    in_a_grid();
    in_graphs();
}
