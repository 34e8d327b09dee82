/* Created counters: a cell for each thread, summed when read. */
#ifndef ERG_SDE_CREATED_H
#define ERG_SDE_CREATED_H

#include "registry.h"

#pragma GCC visibility push(hidden)

/* Of every increment ever made; no reset changes it. */
int64_t erg_sde_created_sum(const struct erg_sde_entry *counter);

/* Makes the counter's value, which is its sum less its zero, equal to value. */
void erg_sde_created_set(struct erg_sde_entry *counter, int64_t value);

#pragma GCC visibility pop

#endif
