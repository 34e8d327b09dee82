/* The type of each parameter that calls.def names. */
#ifndef ERG_INTERCEPT_MPI_PARAMETERS_H
#define ERG_INTERCEPT_MPI_PARAMETERS_H

#include <mpi.h>

#include "intercept/mpi/table.h"

/* The library at run time may be newer than this header. */
#if MPI_VERSION >= 4
typedef MPI_Session erg_mpi_session;
#else
typedef void erg_mpi_session;
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define ERG_MPI_PARAMETERS(count_t, displacement_t, extent_t)                                   \
    {                                                                                           \
        count_t count, sendcount, recvcount, target_count, *buffer_size;                        \
        const count_t *sendcounts, *recvcounts;                                                 \
        displacement_t unit;                                                                    \
        const displacement_t *sdispls, *rdispls;                                                \
        extent_t *type_extent;                                                                  \
        void *none; /* stands in for an empty list */                                           \
        void *buffer, *recvbuf, *state;                                                         \
        const void *sendbuf, *compared, *attached;                                              \
        int dest, source, root, target, leader, remote_leader, tag, recvtag, length, code;      \
        int color, key, high, reorder, indegree, outdegree, processes, fd, required;            \
        int partitions, partition, last_partition, mode, lock, whence;                          \
        int *argc, *provided, *flag, *index, *done, *indices, *codes, *partition_list;          \
        const int *dims, *periods, *degrees, *edges, *sources, *weights, *source_weights;       \
        const int *process_counts;                                                              \
        char *newport, *newrepresentation, **arguments, **commands, ***argv, ***argument_lists; \
        const char *label, *command, *port, *path, *representation;                             \
        MPI_Aint disp, extent;                                                                  \
        const MPI_Aint *soffsets, *roffsets;                                                    \
        MPI_Count each;                                                                         \
        MPI_Offset offset, *position;                                                           \
        MPI_Comm comm, peercomm, *newcomm, *oldcomm;                                            \
        MPI_Datatype type, sendtype, recvtype, target_type, filetype, *newtype, *newfiletype;   \
        const MPI_Datatype *sendtypes, *recvtypes;                                              \
        MPI_Errhandler errhandler;                                                              \
        MPI_File file, *newfile, *oldfile;                                                      \
        MPI_Group group, remote_group, *newgroup;                                               \
        MPI_Info info, *newinfo;                                                                \
        const MPI_Info *infos;                                                                  \
        MPI_Message *message;                                                                   \
        MPI_Op op;                                                                              \
        MPI_Request handle, *request, *requests;                                                \
        MPI_Status *status, *statuses;                                                          \
        MPI_Win win, *newwin, *oldwin;                                                          \
        MPI_Grequest_query_function *query;                                                     \
        MPI_Grequest_free_function *release;                                                    \
        MPI_Grequest_cancel_function *cancel;                                                   \
        erg_mpi_session *session;                                                               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* NOLINTBEGIN(clang-analyzer-optin.performance.Padding): no object has these types */
struct erg_mpi_narrow ERG_MPI_PARAMETERS(int, int, MPI_Aint);
struct erg_mpi_wide ERG_MPI_PARAMETERS(MPI_Count, MPI_Aint, MPI_Count);
/* NOLINTEND(clang-analyzer-optin.performance.Padding) */

#define ERG_MPI_DECLARE(width, name) __typeof__(((struct erg_mpi_##width *)0)->name) name
#define ERG_MPI_SIGNATURE(width, ...) (ERG_MPI_EACH(ERG_MPI_DECLARE, width, __VA_ARGS__))

#endif
