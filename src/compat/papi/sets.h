/* PAPI's event sets: a handle, the engine's set, and what PAPI knows beyond it. */
#ifndef ERG_COMPAT_PAPI_SETS_H
#define ERG_COMPAT_PAPI_SETS_H

#include <papi.h>

#include "compat/papi/options.h"
#include "counters/event_set.h"

enum {
    ERG_PAPI_MOST_SETS = 1 << 16
};

struct erg_papi_member {
    int code;
    const char *name;
    bool is_truncated; /* a formula with a fraction, which PAPI gives as an integer */
    long long stopped; /* the value while the set is stopped */
    bool is_missing;   /* it had none when the set stopped */
    struct erg_overflow overflow;
    PAPI_overflow_handler_t handler;
    struct erg_papi_profile *profile; /* from malloc, or NULL */
};

struct erg_papi_set {
    int handle;
    struct erg_set *engine;
    int component; /* that of the first event or the assigned one; -1 before */
    struct erg_papi_options options;
    pid_t creator, starter;
    bool is_running;
    bool was_running_in_parent;
    bool is_abandoned; /* PAPI_shutdown took its handle while another thread ran it */
    unsigned size;
    struct erg_papi_member *members;
    struct erg_reading *readings; /* room for one for each member */
};

/* By handle: the engine's set while it runs and its values need no conversion; otherwise NULL. */
extern struct erg_set *erg_papi_direct[ERG_PAPI_MOST_SETS] __attribute__((visibility("hidden")));

/* Both give PAPI_OK or a failure. In a forked child, a set becomes a stopped one of its own. */
int erg_papi_set_get(int handle, struct erg_papi_set **set);
int erg_papi_set_get_stopped(int handle, struct erg_papi_set **set);

/* PAPI's code for a direct read that failed. The engine calls it, so PAPI_read needs no frame. */
int erg_papi_explain_failure(struct erg_set *engine);

/* The index of the event, or a failure. */
int erg_papi_set_index(const struct erg_papi_set *set, int code);

/*
 * An event that takes turns has had none when it is first read. Callers treat any failure as fatal,
 * so for a second its estimate is 0.
 */
static inline bool erg_papi_has_value(const struct erg_reading *reading, bool is_multiplexed)
{
    return reading->quality != ERG_UNAVAILABLE ||
           (is_multiplexed && reading->enabled_ns > 0 && reading->enabled_ns < 1000000000);
}

void erg_papi_sets_destroy_own(void);
void erg_papi_sets_destroy_all(void);

#endif
