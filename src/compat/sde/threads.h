/*
 * Each thread's own share of an event, so that updates write no shared memory. A thread that ends
 * leaves its shares, with what is in them, to the next one that starts.
 */
#ifndef ERG_SDE_THREADS_H
#define ERG_SDE_THREADS_H

#include "registry.h"

#pragma GCC visibility push(hidden)

/* By the entry's index. */
struct erg_sde_shares {
    struct erg_sde_cell *cell; /* of a created counter */
    struct erg_sde_lane *lane; /* of a recorder */
};

struct erg_sde_thread {
    struct erg_sde_shares *shares;
    uint32_t share_count;
};

extern ERG_THREAD_LOCAL struct erg_sde_thread erg_sde_thread;

/* NULL without memory. Lasts until this thread's next call. */
struct erg_sde_shares *erg_sde_my_shares(const struct erg_sde_entry *entry);

#pragma GCC visibility pop

#endif
