/* What RAPL needs to know of the CPUs. */
#ifndef ERG_SOURCES_RAPL_CPUS_H
#define ERG_SOURCES_RAPL_CPUS_H

#include "sources/rapl/rapl.h"

struct erg_rapl_model {
    bool is_x86, is_intel, is_virtual;
    int family, model;
};

struct erg_rapl_model erg_rapl_model(void);

/* One CPU for each package, or for each die where dies have counters of their own. */
struct erg_rapl_cpus {
    unsigned count;
    struct erg_rapl_cpu {
        int number;
        struct erg_rapl_place place;
    } cpus[128];
};

/* Keeps the CPU unless its place has one already. */
void erg_rapl_cpus_add(struct erg_rapl_cpus *cpus, int number, const struct erg_rapl_model *model);

/* After the last: a package with just one die is the package. */
void erg_rapl_cpus_finish(struct erg_rapl_cpus *cpus);

#endif
