/* The part of a description that needs hwloc. A build without its header has a stand-in. */
#ifndef ERG_HARDWARE_DESCRIBE_H
#define ERG_HARDWARE_DESCRIBE_H

#include "hardware/hardware.h"

/* Says why not in hardware->failure. xml is a file that hwloc wrote, or "". */
ergon_status_t erg_hardware_describe(struct erg_hardware *hardware, enum erg_hardware_depth depth,
                                     const char *xml);

#endif
