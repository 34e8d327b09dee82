/* The value of a single counter: a variable, a callback, a created one, or a recorder's count. */
#ifndef ERG_SDE_COUNTER_H
#define ERG_SDE_COUNTER_H

#include "registry.h"

#pragma GCC visibility push(hidden)

static inline bool erg_sde_is_instant(const struct erg_sde_entry *counter)
{
    return counter->mode & PAPI_SDE_INSTANT;
}

/*
 * An instant counter's value, or the total of any other over all its lives. A recorder has such a
 * total too. Returns why there is none, or NULL. Needs the lock.
 */
const char *erg_sde_counter_read(struct erg_sde_entry *counter, union erg_number *number);

/* Needs the lock. */
void erg_sde_counter_write(struct erg_sde_entry *counter, union erg_number number);

/* The rest needs the write lock. */

/* As a life starts. One of the same shape as the last continues its total. */
void erg_sde_counter_start(struct erg_sde_entry *counter, bool is_same_shape);

/*
 * Ends the use of a counter's variable or callback. If a tool wants the value, it is read a last
 * time, unless loss says why that is no longer safe.
 */
void erg_sde_counter_freeze(struct erg_sde_entry *counter, const char *loss);

#pragma GCC visibility pop

#endif
