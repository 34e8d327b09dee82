/* The built-in sources. To add one, add a line to the list. */
#include "counters/source.h"

/* clang-format off */
#define SOURCES(X) \
    X(perf_event) \
    X(perf_event_uncore) \
    /* the end */
/* clang-format on */

#define DECLARE(name) extern const struct erg_source erg_source_##name;
#define ADDRESS(name) &erg_source_##name,

SOURCES(DECLARE)

const struct erg_source *const erg_builtin_sources[] = {SOURCES(ADDRESS) NULL};
