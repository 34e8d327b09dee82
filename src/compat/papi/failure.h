/* PAPI's functions return only a code. Its cause is kept, per thread, for PAPI_strerror. */
#ifndef ERG_COMPAT_PAPI_FAILURE_H
#define ERG_COMPAT_PAPI_FAILURE_H

#include <papi.h>

#include "base/error.h"
#include "counters/event.h"

struct erg_papi_failure {
    int code;
    char text[1200];
    char unknown_name[ERG_EVENT_NAME_MAX]; /* still to be given its "did you mean" */
};

extern PAPI_debug_option_t erg_papi_debug;

/* format may be NULL, where the code says it all. Keeps errno. */
void erg_papi_note_failure(int code, const char *format, ...) ERG_PRINTF(2, 3);

/* `return erg_papi_fail(...)`. Macros, so that static analysis sees the code. */
#define erg_papi_fail(code, ...) (erg_papi_note_failure((code), __VA_ARGS__), (code))
#define erg_papi_plain_failure(code) erg_papi_fail(code, NULL)
#define erg_papi_null_argument(name) erg_papi_fail(PAPI_EINVAL, "%s is a null pointer", name)

/* The engine's result as PAPI's; PAPI_OK for ERGON_OK. */
int erg_papi_result(ergon_status_t status, const struct erg_error *error);

/* The same for the result of erg_event_resolve. */
int erg_papi_lookup_result(ergon_status_t status, const struct erg_error *error, const char *name);

/* An answer such as "no more events", which PAPI_set_debug does not report. Returns code. */
int erg_papi_answer(int code);

#endif
