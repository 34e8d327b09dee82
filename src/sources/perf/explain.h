/* Turning perf_event_open's few error numbers into the actual cause and its remedy. */
#ifndef ERG_SOURCES_PERF_EXPLAIN_H
#define ERG_SOURCES_PERF_EXPLAIN_H

#include "sources/perf/encode.h"

/* number is errno after opening the code for pid and cpu. */
ergon_status_t erg_perf_explain(int number, const struct erg_perf_code *code, int pid, int cpu,
                                struct erg_error *error);
ergon_status_t erg_perf_explain_no_pmu(struct erg_error *error);

#endif
