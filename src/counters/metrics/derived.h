/* Metrics as the engine's derived events. */
#ifndef ERG_COUNTERS_METRICS_DERIVED_H
#define ERG_COUNTERS_METRICS_DERIVED_H

#include "counters/metrics/metrics.h"

/* The terms other than seconds. */
unsigned erg_formula_event_count(const struct erg_formula *formula);

/* Fills metric->derivation from its formula. False without memory. */
bool erg_metric_derive(struct erg_metric *metric, struct erg_arena *arena);

#endif
