/* The high-level API's output, in PAPI's format. It is streamed, since it may be huge. */
#ifndef ERG_COMPAT_PAPI_REGIONS_JSON_H
#define ERG_COMPAT_PAPI_REGIONS_JSON_H

#include <stdio.h>

#include "compat/papi/regions/regions.h"

void erg_papi_write_json(FILE *file, struct erg_papi_regions *threads, double seconds_per_tick);

#endif
