/* Walking PAPI's events, for the programs that list them. */
#ifndef ERG_COMPAT_PAPI_UTILS_EVENTS_H
#define ERG_COMPAT_PAPI_UTILS_EVENTS_H

#include "compat/papi/utils/utility.h"

/* Start with a struct that is zero but for `mask` and `component`, then step until false. */
struct walk {
    unsigned mask; /* PAPI_PRESET_MASK, PAPI_UE_MASK or PAPI_NATIVE_MASK */
    int component; /* of native events */
    int code;
    PAPI_event_info_t info;
};

bool next_event(struct walk *walk);

struct qualifier {
    int code;         /* start with the event's */
    const char *name; /* such as ":u=0" */
    const char *description;
    PAPI_event_info_t info;
};

bool next_qualifier(struct qualifier *qualifier);

/* Fails with the cause if there is no such event. */
void find_event(const char *name, PAPI_event_info_t *info);

/* Whether the component may have events. */
bool is_active(const PAPI_component_info_t *component);

bool is_derived(const PAPI_event_info_t *info);

/* A set of the named events, which end with NULL. Fails with the cause if one cannot be added. */
int make_set(char **names);

/* What adding the event to the set gives. The set is left as it was. */
int try_adding(int set, int code);

/* Whether a native event can join the set, as it is or with one of its qualifiers. */
bool can_be_counted(int set, int code);

#endif
