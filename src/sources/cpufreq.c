/* The CPUs' clock frequencies, and the bounds that they are kept within. */
#include "sources/files/glob.h"
#include "sources/files/values.h"

#define BY_CPU "/sys/devices/system/cpu/cpu#/cpufreq"
#define BY_POLICY "/sys/devices/system/cpu/cpufreq/policy#"

static const struct {
    const char *name, *file, *other_file, *what;
} readings[] = {
    {"current", "scaling_cur_freq", "cpuinfo_cur_freq", "Frequency"},
    {"min", "scaling_min_freq", NULL, "Lowest frequency that the governor may choose"},
    {"max", "scaling_max_freq", NULL, "Highest frequency that the governor may choose"},
    {"hardware_min", "cpuinfo_min_freq", NULL, "Lowest possible frequency"},
    {"hardware_max", "cpuinfo_max_freq", NULL, "Highest possible frequency"},
};

static bool offer_folder(const char *folder, const char *const *names, void *context)
{
    for (size_t i = 0; i < ERG_COUNT(readings); i++) {
        const char *name = ERG_TEXT("%s:%s", names[0], readings[i].name);
        struct erg_value value = {.path = ERG_TEXT("%s/%s", folder, readings[i].file),
                                  .unit = "kHz",
                                  .description = ERG_TEXT("%s, for %s", readings[i].what, names[0]),
                                  .is_level = true};
        const char *other =
            readings[i].other_file ? ERG_TEXT("%s/%s", folder, readings[i].other_file) : NULL;

        if (other && !erg_sys_exists(value.path) && erg_sys_exists(other))
            value.path = other;
        if (!erg_value_offer(context, name, &value))
            return false;
    }
    return true;
}

/* A captured tree may have only the policies, which the CPUs' folders are links to. */
static const char *folders(void)
{
    return erg_sys_exists(BY_CPU) ? BY_CPU : BY_POLICY;
}

static bool list(erg_event_visitor *visit, void *context)
{
    return erg_sys_glob(folders(), offer_folder, &(struct erg_listing){visit, context});
}

static ergon_status_t probe(struct erg_error *error)
{
    return erg_values_probe(folders(),
                            "no cpufreq driver is active: in a virtual machine the host sets the "
                            "frequency, and elsewhere the firmware's setup must leave it to the OS",
                            error);
}

const struct erg_source erg_source_cpufreq = {
    .name = "cpufreq",
    .description = "The frequency of each CPU, and its bounds",
    .probe = probe,
    .list = list,
    ERG_VALUES_SOURCE,
};
