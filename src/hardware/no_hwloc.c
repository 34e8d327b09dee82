#include "hardware/describe.h"

ergon_status_t erg_hardware_describe(struct erg_hardware *hardware, enum erg_hardware_depth depth,
                                     const char *xml)
{
    (void)depth;
    (void)xml;
    return erg_fail(&hardware->failure, ERGON_UNAVAILABLE,
                    "this Ergon was built without hwloc; install its headers "
                    "(apt install libhwloc-dev) and build again");
}
