/*
 * Metrics: names that stand for formulas over events. They come from the installed data files, the
 * user's (ERGON_METRICS), PAPI_CSV_EVENT_FILE and PAPI_USER_EVENTS_FILE, all read at the first
 * call that needs them. A bad line is reported once on stderr and spoils only its own metric.
 * Everything here is thread-safe, and what it returns lives as long as the process.
 */
#ifndef ERG_COUNTERS_METRICS_METRICS_H
#define ERG_COUNTERS_METRICS_METRICS_H

#include "base/formula.h"
#include "counters/definitions.h"

/* One of the constants of cpu.h. */
#define ERG_METRIC_MAX_HZ "max_hz"

struct erg_metric {
    const char *name;
    const char *label, *description, *note, *unit; /* "" where there is none */
    const char *origin;                            /* "FILE:LINE" */
    /* Its terms are seconds and at least one event of a source, never other metrics. */
    const struct erg_formula *formula;
    /* The same, but metrics that are weighted sums stay terms. Results store this one. */
    const struct erg_formula *over_counts;
    const char *papi_derived; /* "NOT_DERIVED", "DERIVED_ADD", ... */
    const char *papi_postfix; /* "" unless that is "DERIVED_POSTFIX"; Nk is formula->terms[k] */
    bool is_users;            /* from ERGON_METRICS */
    struct erg_derivation derivation; /* the formula, as event sets take it */
};

/*
 * The metric as this CPU defines it, whether or not its events open. Case is ignored.
 *     ERGON_NOT_FOUND    no preset or metric has the name
 *     ERGON_UNAVAILABLE  it has no definition for this CPU
 *     ERGON_INVALID      its definition is malformed; the text names file and line
 */
ergon_status_t erg_metric_find(const char *name, const struct erg_metric **metric,
                               struct erg_error *error);

/* A group's events and metrics as a comma list, or NULL if this CPU has no group of that name. */
const char *erg_metric_group(const char *name);

enum erg_metric_list {
    ERG_METRICS_ALL,      /* every preset, then every other metric, defined for this CPU or not */
    ERG_METRICS_GROUPS,   /* this CPU's */
    ERG_METRICS_PAPI_USER /* this CPU's part of PAPI_USER_EVENTS_FILE, in the file's order */
};

/* The index'th name, or NULL after the last. */
const char *erg_metric_name(enum erg_metric_list list, size_t index);

/* Makes the next call read the environment and the files again. Earlier results stay valid. */
void erg_metrics_forget(void);

#endif
