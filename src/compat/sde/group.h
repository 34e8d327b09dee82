/* Groups: the sum, minimum or maximum of counters and other groups. */
#ifndef ERG_SDE_GROUP_H
#define ERG_SDE_GROUP_H

#include "registry.h"

#pragma GCC visibility push(hidden)

/* What one tool sees of counters: each total less its base. */
struct erg_sde_view {
    uint64_t since; /* the moment at which the bases were taken */
    bool follows_resets;
    uint32_t first_index, base_count;
    union erg_number *bases; /* from the counter at first_index on; any other's is 0 */
};

/* These need the write lock. Adding a member twice adds it once. False without memory. */
bool erg_sde_group_add(struct erg_sde_entry *group, struct erg_sde_entry *member);
bool erg_sde_group_contains(struct erg_sde_entry *group, const struct erg_sde_entry *entry);
/* Sets is_wanted on an entry and on all that its value depends on. */
void erg_sde_want(struct erg_sde_entry *entry);

/*
 * The rest takes a group or a single counter, and needs the lock.
 */

/* Fills is_level. Only a sum of totals is a total. */
void erg_sde_group_traits(const struct erg_sde_entry *entry, uint64_t since,
                          struct erg_sde_traits *traits);

/* Widens the range to the indexes of the counters that need a base. */
void erg_sde_group_span(const struct erg_sde_entry *entry, uint32_t *first, uint32_t *end);
void erg_sde_group_take_bases(struct erg_sde_entry *entry, struct erg_sde_view *view);

/* Returns why there is no number, or NULL. */
const char *erg_sde_group_read(struct erg_sde_entry *entry, const struct erg_sde_view *view,
                               union erg_number *number);

#pragma GCC visibility pop

#endif
