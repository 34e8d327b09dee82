/* The high-level API in a whole process: setting up at the first region, and writing at exit. */
#ifndef ERG_COMPAT_PAPI_REGIONS_SESSION_H
#define ERG_COMPAT_PAPI_REGIONS_SESSION_H

#include "base/clock.h"
#include "compat/papi/regions/regions.h"

/* The recorder's own choice is made only when it records. */
extern bool erg_papi_clock_is_counter __attribute__((visibility("hidden")));

ERG_INLINE uint64_t erg_papi_ticks(void)
{
    return ERG_LIKELY(erg_papi_clock_is_counter) ? erg_counter_ticks() : erg_now_ns();
}

/* The calling thread's regions, made at the first call. NULL without memory. */
struct erg_papi_regions *erg_papi_session_join(void);

/* A forked child starts without regions, and writes a file only if it begins some. */
void erg_papi_session_forked(void);

#endif
