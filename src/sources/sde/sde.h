/* Software-defined events, beyond what any source offers. */
#ifndef ERG_SOURCES_SDE_SDE_H
#define ERG_SOURCES_SDE_SDE_H

#include "counters/event_set.h"

#define ERG_SDE_PREFIX "sde:::"

/* Below the install's prefix. */
#define ERG_SDE_LIBRARY_PATH "lib/ergon/papi/lib/libsde.so.1"

/* Opens a library and calls its papi_sde_hook_list_events. The source then lists its events. */
ergon_status_t erg_sde_load_library(const char *file, struct erg_error *error);

bool erg_is_sde(const struct erg_event *event);

/*
 * In a set with is_papi, a library's reset of its counter shows, a start empties a counting
 * set, and a recorder, its quantiles and a counting set read as 0. For such an event of
 * such a set, this gives the address of a copy, which the caller frees. False for any other.
 * With resets, a counting set is emptied in the same step. address may be NULL.
 */
bool erg_sde_copy_out(const struct erg_event *event, bool resets, long long *address);

#endif
