/* The events that every high-level region counts: PAPI_EVENTS, as far as it opens here. */
#ifndef ERG_COMPAT_PAPI_REGIONS_COLUMNS_H
#define ERG_COMPAT_PAPI_REGIONS_COLUMNS_H

#include "counters/event_set.h"

struct erg_papi_column {
    const char *name, *component;
    enum {
        ERG_PAPI_BY_NATURE,
        ERG_PAPI_INSTANT,
        ERG_PAPI_DELTA
    } wish;
    bool is_real, is_instant; /* may change when an event that was pending appears */
    const char *cause;        /* of one that is left out */
};

struct erg_papi_columns {
    struct erg_papi_column *counted, *left_out;
    unsigned count, left_out_count;
    bool is_multiplexed;
};

extern struct erg_papi_columns erg_papi_columns;

/* Says on stderr which events are left out and why. False without memory. */
bool erg_papi_columns_choose(void);

/* A running set of the columns for this thread, or NULL without memory. */
struct erg_set *erg_papi_columns_start(void);

/* Brings the column up to date with its event. */
void erg_papi_column_follow(struct erg_papi_column *column, const struct erg_event *event);

#endif
