/* Which processor this is. Needs no hwloc, and takes a few small reads. */
#ifndef ERG_HARDWARE_PROCESSOR_H
#define ERG_HARDWARE_PROCESSOR_H

#include <stdint.h>

#define ERG_UNKNOWN (-1)

struct erg_processor {
    char architecture[32]; /* as uname says it */
    char vendor[32];       /* "Intel", "AMD", "Arm", "IBM", ... */
    char vendor_id[32];    /* as the kernel says it: "GenuineIntel", "0x41" */
    char model[128];
    /* On Arm: the architecture version, the part number and the revision. */
    int64_t family, model_number, stepping;
    int64_t min_mhz, max_mhz; /* from cpufreq */
    int64_t current_mhz;      /* of the first CPU, which is all that a virtual machine tells */
    char hypervisor[32];      /* such as "KVM"; "unknown" if it has no name; "" on bare metal */
};

/* Describes the first CPU of this machine, or of the one under ERGON_SYSROOT. */
void erg_processor_read(struct erg_processor *processor);

/* For other descriptions: clear, then note each fact under its name in cpuinfo or in hwloc. */
void erg_processor_clear(struct erg_processor *processor);
void erg_processor_note(struct erg_processor *processor, const char *name, const char *value);

#endif
