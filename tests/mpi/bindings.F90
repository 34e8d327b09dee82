! The same calls through each of Fortran's three bindings, on two ranks.
program bindings
#if defined(BINDING_f08)
    use mpi_f08
    implicit none
    type(MPI_Request) :: requests(2)
    type(MPI_Comm) :: copy
    type(MPI_File) :: file
#else
#if defined(BINDING_module)
    use mpi
    implicit none
#else
    implicit none
    include 'mpif.h'
#endif
    integer :: requests(2), copy, file
#endif
    integer :: rank, peer, error
    integer, asynchronous :: sent(10), received(99)

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
    peer = 1 - rank
    sent = rank + 1

    call MPI_Irecv(received, 99, MPI_INTEGER, peer, 0, copy, requests(1), error)
    call MPI_Isend(sent, 3, MPI_INTEGER, peer, 0, copy, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    call MPI_Irecv(received, 99, MPI_INTEGER, peer, 0, copy, requests(1), error)
    call MPI_Send(sent, 5, MPI_INTEGER, peer, 0, copy, error)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, error)
    call MPI_Sendrecv(sent, 7, MPI_INTEGER, peer, 0, received, 99, MPI_INTEGER, peer, 0, copy, &
                      MPI_STATUS_IGNORE, error)
    call MPI_Barrier(copy, error)

    call MPI_Allreduce(MPI_IN_PLACE, sent, 2, MPI_INTEGER, MPI_SUM, copy, error)
    if (sent(1) /= 3) error stop "MPI_IN_PLACE was lost"
    call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, received, 4, MPI_INTEGER, copy, error)

    call MPI_File_open(copy, "data", MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file, error)
    call MPI_File_write_all(file, sent, 6, MPI_INTEGER, MPI_STATUS_IGNORE, error)
    call MPI_File_close(file, error)
    call MPI_Comm_free(copy, error)
    call MPI_Finalize(error)
end program
