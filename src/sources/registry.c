/* The built-in sources. To add one, add a line to the list. */
#include "counters/source.h"

/* clang-format off */
#ifdef ERG_HAVE_MICACCESS
#define MICACCESS(X) X(micaccess)
#else
#define MICACCESS(X)
#endif
#ifdef ERG_HAVE_EMON
#define EMON(X) X(emon)
#else
#define EMON(X)
#endif

#define SOURCES(X) \
    X(perf_event) \
    X(perf_event_uncore) \
    X(energy) \
    X(rapl) \
    X(powercap) \
    X(cray) \
    X(hwmon) \
    X(cpufreq) \
    X(net) \
    X(infiniband) \
    X(cxi) \
    X(gpcdr) \
    X(io) \
    X(lustre) \
    X(memory) \
    X(stealtime) \
    X(sde) \
    X(micras) \
    MICACCESS(X) \
    EMON(X) \
    X(mpi_t) \
    /* the end */
/* clang-format on */

#define DECLARE(name) extern const struct erg_source erg_source_##name;
#define ADDRESS(name) &erg_source_##name,

SOURCES(DECLARE)

const struct erg_source *const erg_builtin_sources[] = {SOURCES(ADDRESS) NULL};
