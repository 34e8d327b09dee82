/* The bytes of point-to-point, one-sided and file calls that are known when the call returns. */
#ifndef ERG_INTERCEPT_MPI_TRANSFERS_H
#define ERG_INTERCEPT_MPI_TRANSFERS_H

#include "intercept/mpi/module/call.h"
#include "intercept/mpi/module/ranks.h"

#pragma GCC visibility push(hidden)

ERG_INLINE void erg_mpi_count_out(struct erg_mpi_call *call, uint64_t bytes, int world_rank)
{
    call->bytes.out += bytes;
    erg_count_size(&call->record, call->kind, bytes);
    if (ERG_LIKELY(world_rank >= 0))
        erg_count_peer(&call->record, world_rank, bytes);
}

ERG_INLINE void erg_mpi_count_in(struct erg_mpi_call *call, uint64_t bytes)
{
    call->bytes.in += bytes;
    erg_count_size(&call->record, call->kind, bytes);
}

ERG_INLINE void erg_mpi_sent(struct erg_mpi_call *call, MPI_Count count, MPI_Datatype type,
                             int dest, MPI_Comm comm)
{
    if (ERG_LIKELY(dest != MPI_PROC_NULL))
        erg_mpi_count_out(call, erg_mpi_bytes(count, type), erg_mpi_world_rank(comm, dest));
}

ERG_INLINE void erg_mpi_received(struct erg_mpi_call *call, const MPI_Status *status)
{
    if (ERG_LIKELY(status->MPI_SOURCE != MPI_PROC_NULL))
        erg_mpi_count_in(call, erg_mpi_status_bytes(status));
}

void erg_mpi_put(struct erg_mpi_call *call, MPI_Count count, MPI_Datatype type, int target,
                 MPI_Win win);
void erg_mpi_got(struct erg_mpi_call *call, MPI_Count count, MPI_Datatype type, int target);

enum erg_mpi_way {
    ERG_MPI_READ,
    ERG_MPI_WRITE
};

void erg_mpi_accessed(struct erg_mpi_call *call, enum erg_mpi_way way, MPI_Count count,
                      MPI_Datatype type, const MPI_Status *status);

/* Counts as one message, of the larger of the two sizes. */
void erg_mpi_moved(struct erg_mpi_call *call, struct erg_mpi_bytes bytes);

#pragma GCC visibility pop

#endif
