/* Counting sets: elements in the order of their arrival, and a hash table of their places. */
#ifndef ERG_SDE_MULTISET_H
#define ERG_SDE_MULTISET_H

#include "registry.h"

#pragma GCC visibility push(hidden)

/* Makes the entry's set, or empties it for a new life. Needs the write lock. */
bool erg_sde_multiset_start(struct erg_sde_entry *entry);

void erg_sde_multiset_clear(struct erg_sde_multiset *set);

/* Of distinct elements. Takes no lock. */
uint64_t erg_sde_multiset_size(const struct erg_sde_multiset *set);

/* NULL if it is empty, and without memory. */
cset_list_object_t *erg_sde_multiset_copy(struct erg_sde_multiset *set, bool empties);

#pragma GCC visibility pop

#endif
