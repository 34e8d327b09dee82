/* The high-level API: what a thread keeps of its regions. */
#ifndef ERG_COMPAT_PAPI_REGIONS_REGIONS_H
#define ERG_COMPAT_PAPI_REGIONS_REGIONS_H

#include <ergon.h>

#include "compat/papi/names.h"
#include "compat/papi/regions/log.h"
#include "counters/event_set.h"

enum {
    ERG_PAPI_RECENT_NAMES = 32
};

struct erg_papi_region {
    struct erg_papi_name name;
    ergon_region_t handle;
};

struct erg_papi_regions {
    struct erg_set *engine; /* NULL after PAPI_hl_stop */
    unsigned value_count;
    bool is_plain; /* every value is the difference of two integers */
    char *frames;  /* the open regions, outermost first */
    size_t frame_size;
    uint32_t depth, room;
    struct erg_papi_log log;
    const struct erg_papi_region *recent[ERG_PAPI_RECENT_NAMES]; /* by the name's address */
    struct erg_papi_names names;
    struct erg_reading *readings;
    struct erg_papi_record *spare;
    struct erg_papi_regions *next; /* in the order of the threads' first regions */
};

/* Ends what is still open, and frees all but the records. Takes NULL. */
void erg_papi_regions_end_thread(struct erg_papi_regions *regions);

/* Ends what is still open, but leaves the thread able to go on. */
void erg_papi_regions_end_open(struct erg_papi_regions *regions);

#endif
