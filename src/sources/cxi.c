/* The telemetry of HPE Slingshot NICs. Each has thousands of files; only those asked for are
 * opened. */
#include <string.h>

#include "sources/files/glob.h"
#include "sources/files/values.h"

#define NICS "/sys/class/cxi/cxi#/device/telemetry"

/* The driver does not say which items are gauges. Their names do: they come from status registers.
 */
static bool is_gauge(const char *item)
{
    return !strstr(item, "octets") &&
           (strstr(item, "_sts_") || strstr(item, "_status") || strstr(item, "_in_use"));
}

static struct erg_value describe(const char *path, const char *description)
{
    const char *item = strrchr(path, '/') + 1;

    return (struct erg_value){.path = path,
                              .unit = strstr(item, "octets") ? "bytes" : "",
                              .description = description,
                              .is_level = is_gauge(item)};
}

static bool offer_item(const char *path, const char *const *names, void *context)
{
    struct erg_value value =
        describe(path, ERG_TEXT("Telemetry item %s of %s", names[1], names[0]));

    return erg_value_offer(context, ERG_TEXT("%s:%s", names[0], names[1]), &value);
}

static bool offer_bytes(const char *folder, const char *const *names, void *context)
{
    struct erg_value received = describe(ERG_TEXT("%s/hni_sts_rx_ok_octets", folder),
                                         ERG_TEXT("Bytes received on %s", names[0]));
    struct erg_value sent = describe(ERG_TEXT("%s/hni_sts_tx_ok_octets", folder),
                                     ERG_TEXT("Bytes sent on %s", names[0]));

    return erg_value_offer(context, ERG_TEXT("%s:rx:bytes", names[0]), &received) &&
           erg_value_offer(context, ERG_TEXT("%s:tx:bytes", names[0]), &sent);
}

static bool list(erg_event_visitor *visit, void *context)
{
    struct erg_listing listing = {visit, context};

    return erg_sys_glob(NICS, offer_bytes, &listing) &&
           erg_sys_glob(NICS "/*", offer_item, &listing);
}

static ergon_status_t probe(struct erg_error *error)
{
    return erg_values_probe(
        NICS,
        "there is no Slingshot NIC in /sys/class/cxi; if one is fitted: sudo modprobe cxi-ss1",
        error);
}

const struct erg_source erg_source_cxi = {
    .name = "cxi",
    .alias = "slingshot",
    .description = "Traffic, stalls and errors of HPE Slingshot NICs",
    .probe = probe,
    .list = list,
    ERG_VALUES_SOURCE,
};
