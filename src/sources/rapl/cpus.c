#include "sources/rapl/cpus.h"

#include <stdlib.h>
#include <string.h>

#include "base/sysroot.h"
#include "base/text.h"

/* The text after "LABEL<tabs>: " in /proc/cpuinfo, or "". */
static const char *field(const char *text, const char *label)
{
    const char *line = strstr(text, ERG_TEXT("\n%s\t", label));
    const char *colon = line ? strchr(line, ':') : NULL;

    return colon ? colon + 1 + (colon[1] == ' ') : "";
}

struct erg_rapl_model erg_rapl_model(void)
{
    char text[4096] = "\n"; /* enough for the first CPU */

    erg_sys_read_text(text + 1, sizeof text - 1, "/proc/cpuinfo");
    return (struct erg_rapl_model){
        .is_x86 = *field(text, "cpu family") != '\0',
        .is_intel = erg_starts_with(field(text, "vendor_id"), "GenuineIntel"),
        .is_virtual = strstr(text, " hypervisor") != NULL,
        .family = (int)strtol(field(text, "cpu family"), NULL, 10),
        .model = (int)strtol(field(text, "model"), NULL, 10),
    };
}

void erg_rapl_cpus_add(struct erg_rapl_cpus *cpus, int number, const struct erg_rapl_model *model)
{
    static const char topology[] = "/sys/devices/system/cpu/cpu%d/topology/%s";
    uint64_t package = 0, die = 0;

    erg_sys_read_u64(&package, topology, number, "physical_package_id");
    /* AMD's dies all show their package's counter. */
    if (model->is_intel)
        erg_sys_read_u64(&die, topology, number, "die_id");
    struct erg_rapl_place place = {(int)package, (int)die};
    for (unsigned i = 0; i < cpus->count; i++) {
        if (cpus->cpus[i].place.package == place.package && cpus->cpus[i].place.die == place.die)
            return;
    }
    if (cpus->count < ERG_COUNT(cpus->cpus))
        cpus->cpus[cpus->count++] = (struct erg_rapl_cpu){number, place};
}

void erg_rapl_cpus_finish(struct erg_rapl_cpus *cpus)
{
    for (unsigned i = 0; i < cpus->count; i++) {
        unsigned dies = 0;

        for (unsigned other = 0; other < cpus->count; other++)
            dies += cpus->cpus[other].place.package == cpus->cpus[i].place.package;
        if (dies == 1)
            cpus->cpus[i].place.die = -1;
    }
}
