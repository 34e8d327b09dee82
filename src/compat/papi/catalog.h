/*
 * Event codes. The engine knows events by name, so a native or user-defined event gets its code
 * when a program first names or enumerates it, and keeps it for the life of the process.
 */
#ifndef ERG_COMPAT_PAPI_CATALOG_H
#define ERG_COMPAT_PAPI_CATALOG_H

#include "compat/papi/names.h"
#include "counters/event.h"

struct erg_papi_event {
    struct erg_papi_name name;
    int code, component;
    const char *description, *unit;
    enum erg_scope scope;
    bool is_real, is_level, is_pending, has_qualifiers;
    const struct erg_papi_event *qualified; /* the event of which this is a qualifier, or NULL */
    /* For enumeration; 0 for none. */
    int next_event, next_qualifier;
};

/* The code of an event that the engine has found or listed, or a failure. */
int erg_papi_catalog_add(const struct erg_event *event, int *code);
/* The same for a name that stands for a formula. */
int erg_papi_catalog_add_formula(const char *name, int *code);

/* A native or user-defined event, or NULL. */
struct erg_papi_event *erg_papi_catalog_at(int code);

/* The engine's name for a code of any kind, or a failure. */
int erg_papi_name_of(int code, const char **name);

/* Gives the events of PAPI_USER_EVENTS_FILE the first user-defined codes, in the file's order. */
int erg_papi_catalog_load_user_events(void);

void erg_papi_catalog_forget(void);

#endif
