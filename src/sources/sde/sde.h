/* Software-defined events, beyond what any source offers. */
#ifndef ERG_SOURCES_SDE_SDE_H
#define ERG_SOURCES_SDE_SDE_H

#include "counters/event_set.h"

#define ERG_SDE_PREFIX "sde:::"

/* Below the install's prefix. */
#define ERG_SDE_LIBRARY_PATH "lib/ergon/papi/lib/libsde.so.1"

/* Opens a library and calls its papi_sde_hook_list_events. The source then lists its events. */
ergon_status_t erg_sde_load_library(const char *file, struct erg_error *error);

/*
 * In a set with is_papi, a recorder, its quantiles and a counting set read as 0. This replaces
 * those values by the addresses of copies, which the caller frees.
 */
void erg_sde_fill_addresses(const struct erg_set *set, long long *values);

#endif
