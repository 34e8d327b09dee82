#include "created.h"

#include "listeners.h"
#include "lock.h"
#include "threads.h"

struct erg_sde_cell {
    uint64_t sum; /* only its thread writes it */
    const struct erg_sde_entry *counter;
    struct erg_sde_cell *next;
};

int64_t erg_sde_created_sum(const struct erg_sde_entry *counter)
{
    uint64_t sum = 0;

    for (const struct erg_sde_cell *cell = ERG_ACQUIRE(counter->cells); cell; cell = cell->next)
        sum += ERG_LOAD(cell->sum);
    return (int64_t)sum;
}

void erg_sde_created_set(struct erg_sde_entry *counter, int64_t value)
{
    ERG_PUBLISH(counter->zero, (int64_t)((uint64_t)erg_sde_created_sum(counter) - value));
    ERG_PUBLISH(counter->was_set, erg_sde_next_moment());
}

static struct erg_sde_cell *my_cell(struct erg_sde_entry *counter)
{
    struct erg_sde_shares *shares = erg_sde_my_shares(counter);

    if (!shares || shares->cell)
        return shares ? shares->cell : NULL;
    struct erg_sde_cell *cell = erg_sde_alloc(ERG_SDE_LINE, ERG_SDE_LINE);

    if (cell) {
        cell->counter = counter;
        ERG_SDE_PUSH(counter->cells, cell);
    }
    return shares->cell = cell;
}

ERG_INLINE void add(struct erg_sde_cell *cell, long long increment)
{
    ERG_STORE(cell->sum, cell->sum + (uint64_t)increment);
}

ERG_NOINLINE static int increment_slowly(void *handle, long long increment)
{
    int result;
    struct erg_sde_entry *counter = erg_sde_target(handle, ERG_SDE_CREATED, &result);

    if (!counter)
        return result;
    struct erg_sde_cell *cell = my_cell(counter);

    if (!cell)
        return erg_sde_fail(SDE_ENOMEM, "no memory to increment %s", counter->name);
    add(cell, increment);
    erg_sde_tell_listeners(counter, ERG_SDE_INCREMENT, (union erg_number){increment});
    return SDE_OK;
}

int papi_sde_inc_counter(void *handle, long long increment)
{
    uint32_t index = erg_sde_handle_index(handle);

    if (ERG_LIKELY(erg_sde_handle_is(handle, ERG_SDE_CREATED) &&
                   index < erg_sde_thread.share_count)) {
        struct erg_sde_cell *cell = erg_sde_thread.shares[index].cell;

        if (ERG_LIKELY(cell && ERG_LOAD(cell->counter->open_handle) == (uintptr_t)handle)) {
            add(cell, increment);
            return SDE_OK;
        }
    }
    return increment_slowly(handle, increment);
}

int papi_sde_reset_counter(void *handle)
{
    int result;
    struct erg_sde_entry *counter = erg_sde_target(handle, ERG_SDE_CREATED, &result);

    if (counter)
        erg_sde_created_set(counter, 0);
    return result;
}
