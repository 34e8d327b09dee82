/* Translates PAPI's kinds of derived events into formulas, and names a formula's kind. */
#ifndef ERG_COUNTERS_METRICS_PAPI_FORMULA_H
#define ERG_COUNTERS_METRICS_PAPI_FORMULA_H

#include "base/formula.h"

enum erg_papi_kind {
    ERG_PAPI_NOT_DERIVED,
    ERG_PAPI_ADD,
    ERG_PAPI_SUB,
    ERG_PAPI_INFIX,
    /* PAPI reports those below under their own name, whatever their formula comes to. */
    ERG_PAPI_POSTFIX,
    ERG_PAPI_PS,
    ERG_PAPI_ADD_PS,
    ERG_PAPI_CMPD,
    ERG_PAPI_KIND_COUNT
};

/* "NOT_DERIVED", "DERIVED_ADD", ... */
extern const char *const erg_papi_kind_names[ERG_PAPI_KIND_COUNT];

struct erg_papi_event {
    enum erg_papi_kind kind;
    const char *formula; /* "" but for the infix and postfix kinds */
    const char *terms[ERG_FORMULA_MAX_TERMS];
    unsigned term_count; /* at least 1 */
};

/* The text lives in arena. */
ergon_status_t erg_papi_translate(const struct erg_papi_event *event, struct erg_arena *arena,
                                  const char **text, struct erg_error *error);

enum erg_papi_kind erg_papi_kind_of(const struct erg_formula *formula);

#endif
