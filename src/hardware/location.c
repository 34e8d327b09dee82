#include "hardware/location.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/sysroot.h"
#include "base/text.h"

/*
 * Slurm gives an address such as "top.leaf.n7" with the pattern "switch.switch.node". On systems
 * that it divides into blocks, which are racks with a fabric of their own, it is "block.node".
 */
static void read_slurm(struct erg_location *location)
{
    const char *address = getenv("SLURM_TOPOLOGY_ADDR");
    const char *pattern = getenv("SLURM_TOPOLOGY_ADDR_PATTERN");

    while (address && pattern && *address) {
        int length = (int)strcspn(address, ".");
        size_t used = strlen(location->switches);

        if (length > 0 && erg_starts_with(pattern, "switch."))
            erg_format(location->switches + used, sizeof location->switches - used, "%s%.*s",
                       used ? "." : "", length, address);
        else if (erg_starts_with(pattern, "block."))
            erg_format(location->rack, sizeof location->rack, "%.*s", length, address);
        address += length + (address[length] == '.');
        pattern += strcspn(pattern, ".");
        pattern += *pattern == '.';
    }
}

/* HPE Cray EX calls a node x1000c0s1b0n0, and Cray XC c2-0c1s3n1. Both start with the cabinet. */
static void take_cabinet(struct erg_location *location, const char *name)
{
    int cabinet = 0, whole = 0;

    sscanf(name, "x%*[0-9]%nc%*[0-9]s%*[0-9]b%*[0-9]n%*[0-9]%n", &cabinet, &whole);
    if (!whole)
        sscanf(name, "c%*[0-9]-%*[0-9]%nc%*[0-9]s%*[0-9]n%*[0-9]%n", &cabinet, &whole);
    if (whole && !*location->rack)
        erg_format(location->rack, sizeof location->rack, "%.*s", cabinet, name);
}

void erg_location_read(struct erg_location *location)
{
    char name[64];

    *location = (struct erg_location){0};
    gethostname(location->host, sizeof location->host - 1);
    read_slurm(location);
    if (erg_sys_read_text(name, sizeof name, "/etc/cray/xname") ||
        erg_sys_read_text(name, sizeof name, "/proc/cray_xt/cname"))
        take_cabinet(location, name);
    take_cabinet(location, location->host);
}
