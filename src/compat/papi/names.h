/* Numbers names in the order in which they come, and finds them again. The owner does any locking.
 */
#ifndef ERG_COMPAT_PAPI_NAMES_H
#define ERG_COMPAT_PAPI_NAMES_H

#include <stdint.h>

#include "base/memory.h"

/* The start of whatever the table holds. It never moves. */
struct erg_papi_name {
    const char *text;
    uint32_t index;
    struct erg_papi_name *next_in_bucket;
};

/* Start zeroed. */
struct erg_papi_names {
    struct erg_papi_name **by_index, **buckets;
    uint32_t count, room;
    struct erg_arena arena;
};

struct erg_papi_name *erg_papi_names_find(const struct erg_papi_names *names, const char *text);

/* Adds a new name in a zeroed object of this size. NULL without memory. */
struct erg_papi_name *erg_papi_names_add(struct erg_papi_names *names, const char *text,
                                         size_t size);

/* NULL past the end. This one needs no lock, so a signal handler may call it. */
struct erg_papi_name *erg_papi_names_at(const struct erg_papi_names *names, uint32_t index);

void erg_papi_names_free(struct erg_papi_names *names);

#endif
