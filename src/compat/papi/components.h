/* PAPI's components are the engine's sources, and one for the device queries. */
#ifndef ERG_COMPAT_PAPI_COMPONENTS_H
#define ERG_COMPAT_PAPI_COMPONENTS_H

#include "counters/source.h"

enum {
    ERG_PAPI_MOST_COMPONENTS = 96,
    ERG_PAPI_MOST_MULTIPLEXED = 384 /* what PAPI_MAX_MPX_CTRS says; sets have no such limit */
};

/* NULL for a component without events. */
const struct erg_source *erg_papi_source_of(int component);
/* 0 for NULL, the source of a derived event. */
int erg_papi_component_of(const struct erg_source *source);

/* PAPI_OK, or the failure PAPI_ENOCMP. */
int erg_papi_check_component(int component);
bool erg_papi_is_disabled(int component);
/* PAPI_OK, or a failure if the user has disabled it. */
int erg_papi_check_enabled(int component);

/* How many events it counts at once, or an error code. */
int erg_papi_counter_count(int component, bool multiplexed);

/* Names with commas or colons between them, or NULL. */
void erg_papi_components_disable_listed(const char *list);

/* Brings the defaults in PAPI_get_component_info up to date. */
void erg_papi_component_defaults_changed(int component);

void erg_papi_components_forget(void);

/* A component's events, spelt as PAPI lists them: scripts search for perf::TASK-CLOCK. */
void erg_papi_list_events(const struct erg_source *source, erg_event_visitor *visit, void *context);

#endif
