#include "intercept/mpi/module/completion.h"

#include <string.h>

#include "base/memory.h"

/* Room for the statuses, then the handles, of a long array. It is kept for the next such call. */
struct erg_mpi_scratch {
    struct erg_mpi_scratch *next;
    size_t capacity;
    MPI_Status statuses[];
};

static struct erg_mpi_scratch *spares;
static bool lock;

static size_t scratch_bytes(size_t capacity)
{
    return sizeof *spares + capacity * (sizeof(MPI_Status) + sizeof(MPI_Request));
}

static struct erg_mpi_scratch *borrow_scratch(size_t count)
{
    erg_mpi_lock(&lock);
    struct erg_mpi_scratch *scratch = spares;
    if (scratch)
        spares = scratch->next;
    erg_mpi_unlock(&lock);
    if (scratch && scratch->capacity >= count)
        return scratch;
    if (scratch)
        erg_pages_free(scratch, scratch_bytes(scratch->capacity));
    scratch = erg_pages_alloc(scratch_bytes(2 * count));
    if (scratch)
        scratch->capacity = 2 * count;
    else
        erg_mpi_note_no_memory();
    return scratch;
}

MPI_Status *erg_mpi_await_many(struct erg_mpi_wait *wait, int count, const MPI_Request *requests,
                               MPI_Status *statuses, bool are_ignored)
{
    MPI_Status *lent = wait->few_statuses;

    if (count <= 0 || !requests)
        return statuses;
    wait->before = wait->few_handles;
    wait->scratch = NULL;
    if (count > ERG_MPI_FEW_REQUESTS) {
        if (!(wait->scratch = borrow_scratch(count)))
            return statuses;
        lent = wait->scratch->statuses;
        wait->before = (MPI_Request *)(lent + wait->scratch->capacity);
    }
    memcpy(wait->before, requests, count * sizeof *requests);
    wait->count = count;
    wait->date = ERG_LOAD(erg_mpi_requests.date);
    wait->requests = requests;
    wait->statuses = are_ignored ? lent : statuses;
    return wait->statuses;
}

static void complete(const struct erg_mpi_wait *wait, int index, const MPI_Status *status)
{
    if (index >= 0 && index < wait->count)
        erg_mpi_complete(ERG_MPI_KEY(wait->before[index]), wait->date, status);
}

static void finish(const struct erg_mpi_wait *wait, int result)
{
    for (int i = 0; result != MPI_SUCCESS && i < wait->count; i++)
        if (wait->requests[i] != wait->before[i])
            complete(wait, i, NULL);
    if (wait->scratch) {
        erg_mpi_lock(&lock);
        wait->scratch->next = spares;
        spares = wait->scratch;
        erg_mpi_unlock(&lock);
    }
}

/* Whether some requests failed, and each status says whether its own did. */
static bool is_error_in_status(int result)
{
    int class = MPI_SUCCESS;

    if (result != MPI_SUCCESS)
        erg_mpi.Error_class(result, &class);
    return class == MPI_ERR_IN_STATUS;
}

void erg_mpi_completed_any(struct erg_mpi_wait *wait, int result, const int *flag, const int *index)
{
    if (result == MPI_SUCCESS && (!flag || *flag))
        complete(wait, *index, wait->statuses);
    finish(wait, result);
}

void erg_mpi_completed_all(struct erg_mpi_wait *wait, int result, const int *flag)
{
    if (result == MPI_SUCCESS ? !flag || *flag : is_error_in_status(result))
        for (int i = 0; i < wait->count; i++)
            if (result == MPI_SUCCESS || wait->statuses[i].MPI_ERROR == MPI_SUCCESS)
                complete(wait, i, &wait->statuses[i]);
    finish(wait, result);
}

void erg_mpi_completed_some(struct erg_mpi_wait *wait, int result, const int *done,
                            const int *indices)
{
    if (result == MPI_SUCCESS || is_error_in_status(result))
        for (int i = 0; i < *done; i++)
            if (result == MPI_SUCCESS || wait->statuses[i].MPI_ERROR == MPI_SUCCESS)
                complete(wait, indices[i], &wait->statuses[i]);
    finish(wait, result);
}

void erg_mpi_completion_after_fork(void)
{
    erg_mpi_unlock(&lock);
}
