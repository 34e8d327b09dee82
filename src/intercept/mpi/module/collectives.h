/*
 * The bytes of a collective call: what its arguments take from this process's send buffer and put
 * into its receive buffer, as if MPI_IN_PLACE had not been used. An argument that the standard
 * calls insignificant on this process is never looked at.
 */
#ifndef ERG_INTERCEPT_MPI_COLLECTIVES_H
#define ERG_INTERCEPT_MPI_COLLECTIVES_H

#include "intercept/mpi/module/call.h"

#pragma GCC visibility push(hidden)

/* A buffer with a block for each peer. */
struct erg_mpi_blocks {
    const void *buffer;
    MPI_Count count;    /* of every block, unless count_width is set */
    const void *counts; /* of each block */
    size_t count_width;
    MPI_Datatype type; /* of every block, unless types is set */
    const MPI_Datatype *types;
};

struct erg_mpi_bytes erg_mpi_both_ways(MPI_Count count, MPI_Datatype type);
struct erg_mpi_bytes erg_mpi_bcast(MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm);
struct erg_mpi_bytes erg_mpi_reduce(MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm);
struct erg_mpi_bytes erg_mpi_exscan(MPI_Count count, MPI_Datatype type, MPI_Comm comm);
struct erg_mpi_bytes erg_mpi_reduce_scatter(const struct erg_mpi_blocks *blocks, MPI_Comm comm);

typedef struct erg_mpi_bytes erg_mpi_rooted(const struct erg_mpi_blocks *sent,
                                            const struct erg_mpi_blocks *received, int root,
                                            MPI_Comm comm);
erg_mpi_rooted erg_mpi_gather, erg_mpi_scatter;

typedef struct erg_mpi_bytes erg_mpi_exchange(const struct erg_mpi_blocks *sent,
                                              const struct erg_mpi_blocks *received, MPI_Comm comm);
erg_mpi_exchange erg_mpi_allgather, erg_mpi_alltoall;
erg_mpi_exchange erg_mpi_neighbor_allgather, erg_mpi_neighbor_alltoall;

#pragma GCC visibility pop

#endif
