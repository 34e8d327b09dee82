/* A source of one's own: the temperature of each of the kernel's thermal zones. */
#include "base/sysroot.h"
#include "sources/files/glob.h"
#include "sources/files/values.h"

#define ZONES "/sys/class/thermal/thermal_zone#"

static bool offer_zone(const char *folder, const char *const *names, void *listing)
{
    char type[64] = "";

    erg_sys_read_text(type, sizeof type, "%s/type", folder);
    struct erg_value value = {
        .path = ERG_TEXT("%s/temp", folder),
        .unit = "millidegrees C",
        .description = ERG_TEXT("Temperature of %s", type),
        .is_level = true,
    };
    return erg_value_offer(listing, names[0], &value);
}

static bool list(erg_event_visitor *visit, void *context)
{
    return erg_sys_glob(ZONES, offer_zone, &(struct erg_listing){visit, context});
}

static ergon_status_t probe(struct erg_error *error)
{
    return erg_values_probe(ZONES, "there are no thermal zones; try: sudo modprobe thermal", error);
}

const struct erg_source erg_source_thermal = {
    .name = "thermal",
    .description = "Temperatures of the kernel's thermal zones",
    .probe = probe,
    .list = list,
    ERG_VALUES_SOURCE,
};
