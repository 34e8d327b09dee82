/* The two sources of the kernel's perf_event interface: events of threads, and of the node. */
#ifndef ERG_SOURCES_PERF_PERF_H
#define ERG_SOURCES_PERF_PERF_H

#include "counters/source.h"

extern const struct erg_source erg_source_perf_event, erg_source_perf_event_uncore;

struct erg_perf_description {
    unsigned counters; /* of a core, cycle counters included; 0 without a PMU */
    bool has_user_reads;
};

/* Finds out by opening events, which takes some hundred microseconds. */
void erg_perf_describe(struct erg_perf_description *description);

/* Whether the kernel lists a PMU for the cores. */
bool erg_perf_has_pmu(void);

/* Visits a generic event under each of libpfm4's names, such as perf::CS, and any other as it is.
 */
bool erg_perf_visit_as_libpfm(const struct erg_event *event, erg_event_visitor *visit,
                              void *context);

#endif
