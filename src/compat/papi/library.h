/* The state of the whole library. */
#ifndef ERG_COMPAT_PAPI_LIBRARY_H
#define ERG_COMPAT_PAPI_LIBRARY_H

#include <papi.h>
#include <stdbool.h>

/*
 * Guards the tables of threads, sets, components and events. It is never held across a call into
 * the engine, whose own locks a fork takes in an order that we do not choose.
 */
void erg_papi_lock(void);
void erg_papi_unlock(void);

/* PAPI_OK, or the failure PAPI_ENOINIT. */
int erg_papi_require_init(void);

/* For the calls that need no PAPI_library_init before them. */
void erg_papi_init_implicitly(void);

/* Whether the variable is set, and not to "" or "0". */
bool erg_papi_variable_is_on(const char *name);

#endif
