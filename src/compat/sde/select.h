/* Finding the element of a given rank, without sorting or moving any. */
#ifndef ERG_SDE_SELECT_H
#define ERG_SDE_SELECT_H

#include "registry.h"

#pragma GCC visibility push(hidden)

struct erg_sde_run {
    const char *first;
    size_t count;
};

struct erg_sde_series {
    struct erg_sde_run *runs;
    size_t run_count, run_room;
    size_t count, element_size;
};

/* rank is below the count. NULL without memory. Ends even if compare contradicts itself. */
const void *erg_sde_select(const struct erg_sde_series *series, size_t rank,
                           erg_sde_compare *compare);

#pragma GCC visibility pop

#endif
