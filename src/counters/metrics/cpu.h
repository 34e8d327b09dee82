/* Which CPU this is, in the words that metric files and event files use. */
#ifndef ERG_COUNTERS_METRICS_CPU_H
#define ERG_COUNTERS_METRICS_CPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    ERG_CPU_ID_SIZE = 64
};

/*
 * perf's id of a CPU, or "": "GenuineIntel-6-8F-8" (family, model, stepping), Arm's main id
 * register without variant and revision, as "0x00000000410fd0c0", or POWER's "0x004e1202".
 */
const char *erg_cpu_id(char id[ERG_CPU_ID_SIZE], unsigned cpu);

/* The PMUs that each cover a part of the CPUs, as on Arm and on Intel's hybrid chips. */
typedef void erg_core_pmu_visitor(const char *pmu, unsigned first_cpu, void *context);
unsigned erg_core_pmus_visit(erg_core_pmu_visitor *visit, void *context);

/* A number about this machine that formulas may name. */
struct erg_constant {
    const char *name, *meaning;
    int64_t (*read)(void); /* negative if the system does not tell */
};

/* Or NULL. */
const struct erg_constant *erg_constant_named(const char *name);

#endif
