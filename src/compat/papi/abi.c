#include "compat/papi/abi.h"

#include <string.h>

#define OLD_LAYOUT (ERGON_PAPI_MINOR < 2)

const int erg_papi_version = PAPI_VERSION;
const int erg_papi_preset_count = PAPI_END_idx;
const size_t erg_papi_event_info_size = sizeof(PAPI_event_info_t);

bool erg_papi_abi_accepts(int version)
{
    int minor = PAPI_VERSION_MINOR(version);

    return version == PAPI_VERSION_NUMBER(7, minor, 0, 0) && minor <= 3 &&
           (minor < 2) == OLD_LAYOUT;
}

/* 7.2 put one modifier before the presets' filters and two after them. */
int erg_papi_abi_modifier(int modifier)
{
    if (modifier < 0 || modifier > PAPI_NTV_ENUM_GROUPS)
        return -1;
    if (!OLD_LAYOUT || modifier < PAPI_PRESET_ENUM_AVAIL)
        return modifier;
    return modifier + (modifier < PAPI_NTV_ENUM_UMASKS ? 1 : 3);
}

unsigned erg_papi_abi_topics(unsigned topics)
{
    return topics >> OLD_LAYOUT;
}

/* 7.2 put a text and a flag after `disabled`, which also took up the padding before pmu_names. */
void erg_papi_abi_component(void *info)
{
    const size_t numbers = offsetof(PAPI_component_info_t, initialized);
    const size_t names = offsetof(PAPI_component_info_t, pmu_names);
    const size_t numbers_end = offsetof(PAPI_component_info_t, component_type) + sizeof(int);
    char *bytes = info;

    if (!OLD_LAYOUT)
        return;
    memmove(bytes + numbers, bytes + numbers + PAPI_HUGE_STR_LEN + sizeof(int),
            numbers_end - numbers);
    memmove(bytes + names, bytes + names + PAPI_HUGE_STR_LEN,
            sizeof(PAPI_component_info_t) - names);
}
