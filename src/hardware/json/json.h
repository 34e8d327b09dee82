/* A description as JSON. Only executables link this, since libergon needs nothing but libc. */
#ifndef ERG_HARDWARE_JSON_JSON_H
#define ERG_HARDWARE_JSON_JSON_H

#include <jansson.h>

#include "hardware/hardware.h"

/* What `ergon hardware --json` prints, with null for whatever is unknown. NULL without memory. */
json_t *erg_hardware_json(const struct erg_hardware *hardware);

#endif
