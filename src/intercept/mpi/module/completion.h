/*
 * The wait and test calls. They overwrite the handles of what they complete, and may have been
 * told to give no status, so the handles are copied first and statuses are lent.
 */
#ifndef ERG_INTERCEPT_MPI_COMPLETION_H
#define ERG_INTERCEPT_MPI_COMPLETION_H

#include "intercept/mpi/module/requests.h"

#pragma GCC visibility push(hidden)

/* A call on one request. */
struct erg_mpi_single {
    const MPI_Request *request; /* NULL if nothing is awaited */
    MPI_Request before;
    uint64_t date;
};

ERG_INLINE struct erg_mpi_single erg_mpi_await_one(const MPI_Request *request)
{
    if (!ERG_LOAD(erg_mpi_requests.awaited) || !request)
        return (struct erg_mpi_single){0};
    return (struct erg_mpi_single){request, *request, ERG_LOAD(erg_mpi_requests.date)};
}

ERG_INLINE void erg_mpi_completed_one(struct erg_mpi_single single, bool has_succeeded,
                                      const MPI_Status *status)
{
    if (single.request && (has_succeeded || *single.request != single.before))
        erg_mpi_complete(ERG_MPI_KEY(single.before), single.date, has_succeeded ? status : NULL);
}

enum {
    ERG_MPI_FEW_REQUESTS = 32
};

/* A call on an array of requests. */
struct erg_mpi_wait {
    int count; /* 0 if nothing is awaited, and the rest is not set */
    uint64_t date;
    const MPI_Request *requests;
    MPI_Request *before;
    MPI_Status *statuses;
    struct erg_mpi_scratch *scratch; /* for more than a few */
    MPI_Request few_handles[ERG_MPI_FEW_REQUESTS];
    MPI_Status few_statuses[ERG_MPI_FEW_REQUESTS];
};

/* Returns the statuses to pass on. They are lent if the program's are ignored. */
MPI_Status *erg_mpi_await_many(struct erg_mpi_wait *wait, int count, const MPI_Request *requests,
                               MPI_Status *statuses, bool are_ignored);

/* One of these follows, if count is not 0. flag is NULL for a call that blocks. */
void erg_mpi_completed_any(struct erg_mpi_wait *wait, int result, const int *flag,
                           const int *index);
void erg_mpi_completed_all(struct erg_mpi_wait *wait, int result, const int *flag);
void erg_mpi_completed_some(struct erg_mpi_wait *wait, int result, const int *done,
                            const int *indices);

void erg_mpi_completion_after_fork(void);

#pragma GCC visibility pop

#endif
