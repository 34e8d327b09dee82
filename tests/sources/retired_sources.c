/* What source_driver_retired has beyond the built-in sources. */
#include "counters/source.h"

extern const struct erg_source erg_source_micaccess, erg_source_emon;

const struct erg_source *const extra_sources[] = {&erg_source_micaccess, &erg_source_emon, NULL};
