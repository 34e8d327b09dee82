/*
 * The program's MPI library. The module asks it only questions that it answers locally, and only
 * about the arguments of a call that has succeeded, so that no question can raise an error.
 */
#ifndef ERG_INTERCEPT_MPI_LIBRARY_H
#define ERG_INTERCEPT_MPI_LIBRARY_H

#include <mpi.h>
#include <sched.h>
#include <stdint.h>

#include "intercept/mpi/table.h"

#pragma GCC visibility push(hidden)

#define ERG_MPI_QUERIES(X)        \
    X(Cart_shift)                 \
    X(Cartdim_get)                \
    X(Comm_get_parent)            \
    X(Comm_group)                 \
    X(Comm_rank)                  \
    X(Comm_remote_group)          \
    X(Comm_remote_size)           \
    X(Comm_size)                  \
    X(Comm_test_inter)            \
    X(Dist_graph_neighbors_count) \
    X(Error_class)                \
    X(Finalized)                  \
    X(Get_library_version)        \
    X(Graph_neighbors_count)      \
    X(Group_free)                 \
    X(Group_size)                 \
    X(Group_translate_ranks)      \
    X(Initialized)                \
    X(Query_thread)               \
    X(Request_get_status)         \
    X(Topo_test)                  \
    X(Type_size_x)                \
    X(Win_get_group)

extern struct erg_mpi_library {
    bool is_threaded; /* several threads may be inside MPI at once */
    bool has_ranks;   /* MPI_COMM_WORLD exists, and is the job's */
    MPI_Comm world, no_comm;
    MPI_Message no_message;
    MPI_Op no_op;
#define ERG_MPI_QUERY(name) __typeof__(PMPI_##name) *(name);
    ERG_MPI_QUERIES(ERG_MPI_QUERY)
} erg_mpi;

const char *erg_mpi_bind(erg_mpi_lookup *lookup, void *library);
bool erg_mpi_is_started(void);

void erg_mpi_starting(void);
void erg_mpi_started(int result);
void erg_mpi_session_started(int result);
void erg_mpi_finalized(int result);

/* A handle is an int in MPICH, and a pointer in Open MPI. */
#define ERG_MPI_KEY(handle) \
    (sizeof(handle) == 4 ? (uint64_t)(uint32_t)(uintptr_t)(handle) : (uint64_t)(uintptr_t)(handle))

ERG_INLINE size_t erg_mpi_hash(uint64_t key, unsigned bits)
{
    return key * 0x9e3779b97f4a7c15 >> (64 - bits);
}

/* Both ABIs keep a status's count in bytes. Asking for it would cost more than all the rest. */
ERG_INLINE uint64_t erg_mpi_status_bytes(const MPI_Status *status)
{
#ifdef OPEN_MPI
    return status->_ucount;
#else
    return (uint32_t)status->count_lo | (uint64_t)((uint32_t)status->count_hi_and_cancelled >> 1)
                                            << 32;
#endif
}

ERG_INLINE bool erg_mpi_status_is_cancelled(const MPI_Status *status)
{
#ifdef OPEN_MPI
    return status->_cancelled;
#else
    return status->count_hi_and_cancelled & 1;
#endif
}

/*
 * Sizes of types. A word holds a handle above a size of 16 bits, so that threads need no lock. A
 * derived type's handle may be reused for another, so its entry says only to ask.
 */
enum {
    ERG_MPI_TYPE_BITS = 8,
    ERG_MPI_ASK_SIZE = UINT16_MAX
};
extern uint64_t erg_mpi_type_sizes[1 << ERG_MPI_TYPE_BITS];
uint64_t erg_mpi_ask_size(MPI_Datatype type);

ERG_INLINE uint64_t erg_mpi_bytes(MPI_Count count, MPI_Datatype type)
{
    uint64_t key = ERG_MPI_KEY(type);
    uint64_t size = ERG_LOAD(erg_mpi_type_sizes[erg_mpi_hash(key, ERG_MPI_TYPE_BITS)]) ^ key << 16;

    /* With a count of 0, the type need not be valid. */
    if (ERG_UNLIKELY(size >= ERG_MPI_ASK_SIZE))
        size = count > 0 ? erg_mpi_ask_size(type) : 0;
    return count * size;
}

/* Guards a few loads and stores, never a call into MPI. Start zeroed. */
ERG_INLINE void erg_mpi_lock(bool *lock)
{
    if (erg_mpi.is_threaded)
        for (unsigned tries = 1; __atomic_test_and_set(lock, __ATOMIC_ACQUIRE); tries++)
            if (tries % 64 == 0)
                sched_yield();
}

ERG_INLINE void erg_mpi_unlock(bool *lock)
{
    __atomic_clear(lock, __ATOMIC_RELEASE);
}

#pragma GCC visibility pop

#endif
