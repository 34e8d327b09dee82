/* The options of a set as PAPI sees them, and their defaults. */
#ifndef ERG_COMPAT_PAPI_OPTIONS_H
#define ERG_COMPAT_PAPI_OPTIONS_H

#include <papi.h>

#include "counters/event_set.h"

enum {
    ERG_PAPI_DOMAINS = PAPI_DOM_USER | PAPI_DOM_KERNEL | PAPI_DOM_SUPERVISOR,
    ERG_PAPI_GRANULARITIES = PAPI_GRN_THR | PAPI_GRN_PROC | PAPI_GRN_SYS | PAPI_GRN_SYS_CPU
};

/* All zero for a new set. */
struct erg_papi_options {
    int domain, granularity; /* 0 until given, or taken from a component's defaults */
    int modes;               /* PAPI_MULTIPLEXING, PAPI_ATTACHED and PAPI_CPU_ATTACHED */
    int inherit;
    int tid, cpu;
    int multiplex_flags;
};

struct erg_papi_set;

struct erg_papi_options erg_papi_defaults(int component);
struct erg_papi_options erg_papi_with_defaults(const struct erg_papi_options *options,
                                               int component);
struct erg_set_options erg_papi_engine_options(const struct erg_papi_options *options);
/* For the sets behind rates and regions. */
struct erg_set_options erg_papi_options_without_handle(void);

/* Gives a stopped set these options, or fails and leaves it as it was. */
int erg_papi_configure(struct erg_papi_set *set, const struct erg_papi_options *options);

/* Fortran's call names no set, so it is a default for those that are made afterwards. */
int erg_papi_inherit_by_default(int inherit);

PAPI_itimer_option_t erg_papi_timer(void);

/* Whether the option belongs to a set, whose handle it then gives. */
bool erg_papi_handle_in(int which, const PAPI_option_t *option, int *handle);

void erg_papi_options_forget(void);

#endif
