/* Finding libsde in this process. */
#ifndef ERG_SOURCES_SDE_LIBRARY_H
#define ERG_SOURCES_SDE_LIBRARY_H

#include "base/error.h"
#include "sources/sde/reader.h"

/* *reader is NULL if no libsde is loaded yet. Fails if the process has one that is not ours. */
ergon_status_t erg_sde_find_reader(const struct erg_sde_reader **reader, struct erg_error *error);

/* Loads ours if there is none, so that libraries that come later publish into it. */
ergon_status_t erg_sde_load_reader(const struct erg_sde_reader **reader, struct erg_error *error);

#endif
