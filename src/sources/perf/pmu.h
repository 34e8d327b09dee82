/* The PMUs that the kernel lists in sysfs. */
#ifndef ERG_SOURCES_PERF_PMU_H
#define ERG_SOURCES_PERF_PMU_H

#include <stdbool.h>
#include <stdint.h>

#define ERG_PMU_FOLDER "/sys/bus/event_source/devices"

enum {
    ERG_PMU_NAME_MAX = 64,
    ERG_MOST_CORE_KINDS = 8,
    ERG_CPU_LIST_MAX = 2048
};

struct erg_pmu {
    char name[ERG_PMU_NAME_MAX];
    uint32_t type;
    enum erg_pmu_role {
        ERG_PMU_SOFTWARE, /* never short of counters: software events, tracepoints, breakpoints */
        ERG_PMU_CORE,
        ERG_PMU_OTHER, /* follows threads too, like msr */
        ERG_PMU_UNCORE
    } role;
};

bool erg_pmu_read(const char *name, struct erg_pmu *pmu);
bool erg_pmu_of_type(uint32_t type, struct erg_pmu *pmu);

/* By name. Returns false as soon as visit does. */
typedef bool erg_pmu_visitor(const struct erg_pmu *pmu, void *context);
bool erg_pmu_list(erg_pmu_visitor *visit, void *context);

/* One for each kind of core, by rising type: none without a PMU, several on a hybrid CPU. */
struct erg_core_pmus {
    unsigned count;
    struct erg_pmu kinds[ERG_MOST_CORE_KINDS];
};

void erg_core_pmus_read(struct erg_core_pmus *cores);

/* The length of a name without its instance number: "uncore_imc" of "uncore_imc_3". */
int erg_pmu_family_length(const char *name);

/* Whether the pattern is the PMU's name or family, with or without "uncore_", or a glob of it. */
bool erg_pmu_matches(const struct erg_pmu *pmu, const char *pattern);

/*
 * Whether this is one of Arm's common events and the CPU does not claim to implement it. Such an
 * event still opens, and counts nothing.
 */
bool erg_pmu_disowns(const struct erg_pmu *core, uint64_t config);

/* Where the PMU's events open, as "0-3,8", into a buffer of ERG_CPU_LIST_MAX. */
void erg_pmu_cpus(const struct erg_pmu *pmu, char *list);

/* The first number above `after` in a list like "0-3,8", or -1. */
int erg_range_list_next(const char *list, int after);

#endif
