/* How the engine asks for events that data files define. src/counters/metrics answers. */
#ifndef ERG_COUNTERS_DEFINITIONS_H
#define ERG_COUNTERS_DEFINITIONS_H

#include "counters/event_set.h"

enum {
    ERG_MOST_TERMS = 32
};

/* A derived event: a formula over other events. It lasts as long as the process. */
struct erg_derivation {
    unsigned term_count;
    const char *const *terms; /* any names, derived ones too; the engine refuses a cycle */
    /*
     * NULL if the event is just its one term, which keeps the fast reads and interrupts. No term
     * is unavailable, and seconds have passed since start or reset. Sets *value as the event's
     * is_real says and returns NULL, or returns why there is no value. May run in a signal handler.
     */
    const char *(*evaluate)(const struct erg_derivation *derivation,
                            const struct erg_reading *terms, double seconds,
                            union erg_number *value);
};

/*
 * Asked for each name without ":::" that is not one of the kernel's generic events. Fills
 * description, unit, is_real, is_level (true for a ratio or a rate: its readings cannot be added or
 * subtracted) and derivation; the engine takes scope and is_in_process from the terms. Returns
 * ERGON_NOT_FOUND and leaves error alone for an unknown name, ERGON_UNAVAILABLE for one that this
 * CPU has no definition of.
 */
ergon_status_t erg_derived_find(const char *name, struct erg_event *event, struct erg_error *error);
bool erg_derived_list(erg_event_visitor *visit, void *context);

/* An event of a perf-style JSON file for this CPU. The strings last for the visit. */
struct erg_file_event {
    const char *name, *description;
    const char *pmu;   /* NULL for the CPU's; "cpu_atom"; "uncore_imc" for every uncore_imc_N */
    const char *terms; /* what goes between the slashes of pmu/event=0x3c,umask=1/ */
    const char *unit;  /* or NULL */
    double scale;      /* 0 for none */
};

/*
 * Visits the definitions of name, ignoring case (a hybrid CPU has one for each kind of core), or
 * all if name is NULL. Returns false as soon as visit does.
 */
typedef bool erg_file_event_visitor(const struct erg_file_event *event, void *context);
bool erg_file_events_visit(const char *name, erg_file_event_visitor *visit, void *context);

#endif
