/* PAPI_ipc and its kin. Each thread has its own counters for them. */
#ifndef ERG_COMPAT_PAPI_RATES_H
#define ERG_COMPAT_PAPI_RATES_H

#include "counters/event_set.h"

struct erg_papi_rate {
    struct erg_set *engine; /* NULL while none is measured */
    int kind, code;
    long long real_ns, cpu_ns; /* at the call before */
};

void erg_papi_rate_end(struct erg_papi_rate *rate);

#endif
