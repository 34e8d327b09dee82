/* libpfm4, which knows the native events of CPUs. It is opened when first needed. */
#ifndef ERG_COUNTERS_PFM_H
#define ERG_COUNTERS_PFM_H

#include <perfmon/pfmlib.h>
#include <stdbool.h>
#include <stddef.h>

struct erg_pfm {
    __typeof__(pfm_get_pmu_info) *get_pmu_info;
    __typeof__(pfm_find_event) *find_event;
    __typeof__(pfm_get_event_next) *get_event_next;
    __typeof__(pfm_get_event_info) *get_event_info;
    __typeof__(pfm_get_event_attr_info) *get_event_attr_info;
    __typeof__(pfm_get_os_event_encoding) *get_os_event_encoding;
};

/* NULL if the library is not installed. */
const struct erg_pfm *erg_pfm(void);

/* Steps through every PMU that the library knows, present or not. Start *cursor at 0. */
bool erg_pfm_next_pmu(int *cursor, pfm_pmu_info_t *info);

/* libpfm4's names for this machine's cores, such as "skx"; NULL after the last. */
const char *erg_cpu_model(size_t index);

#endif
