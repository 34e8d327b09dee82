#include "intercept/mpi/module/transfers.h"

void erg_mpi_put(struct erg_mpi_call *call, MPI_Count count, MPI_Datatype type, int target,
                 MPI_Win win)
{
    if (target != MPI_PROC_NULL)
        erg_mpi_count_out(call, erg_mpi_bytes(count, type), erg_mpi_translate_target(win, target));
}

void erg_mpi_got(struct erg_mpi_call *call, MPI_Count count, MPI_Datatype type, int target)
{
    if (target != MPI_PROC_NULL)
        erg_mpi_count_in(call, erg_mpi_bytes(count, type));
}

void erg_mpi_accessed(struct erg_mpi_call *call, enum erg_mpi_way way, MPI_Count count,
                      MPI_Datatype type, const MPI_Status *status)
{
    /* An access of nothing may leave the status as it was. */
    uint64_t asked = erg_mpi_bytes(count, type);
    uint64_t bytes = asked ? ERG_MIN(asked, erg_mpi_status_bytes(status)) : 0;

    if (way == ERG_MPI_WRITE)
        erg_mpi_count_out(call, bytes, -1);
    else
        erg_mpi_count_in(call, bytes);
}

void erg_mpi_moved(struct erg_mpi_call *call, struct erg_mpi_bytes bytes)
{
    call->bytes.out += bytes.out;
    call->bytes.in += bytes.in;
    erg_count_size(&call->record, call->kind, ERG_MAX(bytes.out, bytes.in));
}
