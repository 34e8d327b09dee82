/* The port counters of InfiniBand, Omni-Path and RoCE adapters. */
#include <string.h>

#include "base/text.h"
#include "sources/files/glob.h"
#include "sources/files/values.h"

#define PORTS "/sys/class/infiniband/*/ports/#"

/* The standard's counters stop at their largest value. Most adapters widen the last five to 64
 * bits. */
static const struct counter {
    const char *name;
    uint8_t bits;
    const char *what;
} standard[] = {
    {"VL15_dropped", 16, "Management packets dropped for lack of buffers"},
    {"excessive_buffer_overrun_errors", 4, "Repeated overruns of the receive buffer"},
    {"link_downed", 8, "Times that the link went down"},
    {"link_error_recovery", 8, "Times that the link recovered from an error"},
    {"local_link_integrity_errors", 4, "Times that physical errors passed their threshold"},
    {"port_rcv_constraint_errors", 8, "Received packets refused by partition or filter"},
    {"port_rcv_errors", 16, "Bad packets received"},
    {"port_rcv_remote_physical_errors", 16, "Received packets that were marked bad on the way"},
    {"port_rcv_switch_relay_errors", 16, "Received packets that could not be forwarded"},
    {"port_xmit_constraint_errors", 8, "Outgoing packets refused by partition or filter"},
    {"port_xmit_discards", 16, "Outgoing packets dropped on a congested or dead link"},
    {"symbol_error", 16, "Minor errors on the link's lanes"},
    {"port_rcv_data", 32, "Data received"},
    {"port_rcv_packets", 32, "Packets received"},
    {"port_xmit_data", 32, "Data sent"},
    {"port_xmit_packets", 32, "Packets sent"},
    {"port_xmit_wait", 32, "Ticks in which data was waiting but none could be sent"},
};

struct port {
    const struct erg_listing *listing;
    const char *folder, *name;
    bool is_extended; /* the counters being offered are not those in counters/ */
};

static struct erg_value describe(const char *path, bool is_extended)
{
    const char *file = strrchr(path, '/') + 1;
    bool is_data =
        erg_starts_with(file, "port_rcv_data") || erg_starts_with(file, "port_xmit_data");
    struct erg_value value = {
        .path = path, .unit = is_data ? "4-byte words" : "", .description = file};

    for (const struct counter *known = standard; known < standard + ERG_COUNT(standard); known++) {
        if (erg_starts_with(file, known->name)) {
            value.description = known->what;
            value.rule.saturates = is_extended ? 0 : known->bits;
        }
    }
    return value;
}

static bool offer_counter(const char *path, const char *const *names, void *context)
{
    const struct port *port = context;
    struct erg_value value = describe(path, port->is_extended);
    const char *extended = ERG_TEXT("%s_ext:%s", port->name, names[0]);

    value.description = ERG_TEXT("%s, on %s", value.description, port->name);
    if (strcmp(names[0], "lifespan") == 0) /* a setting: how long hw_counters are cached */
        return true;
    if (port->is_extended)
        return erg_value_offer(port->listing, extended, &value);
    /* PAPI puts _ext on those that it takes to be 64 bits wide. */
    return erg_value_offer(port->listing, ERG_TEXT("%s:%s", port->name, names[0]), &value) &&
           erg_value_alias(port->listing, extended, &value);
}

static bool offer_bytes(const struct port *port, const char *name, const char *file)
{
    const char *wide = ERG_TEXT("%s/counters_ext/%s_64", port->folder, file);
    bool is_wide = erg_sys_exists(wide);
    struct erg_value value =
        describe(is_wide ? wide : ERG_TEXT("%s/counters/%s", port->folder, file), is_wide);

    value.description = ERG_TEXT("%s, on %s", value.description, port->name);
    value.unit = "bytes";
    value.rule.factor = 4;
    return !erg_sys_exists(value.path) ||
           erg_value_offer(port->listing, ERG_TEXT("%s:%s", port->name, name), &value);
}

static bool offer_port(const char *folder, const char *const *names, void *context)
{
    struct port port = {context, folder, ERG_TEXT("%s_%s", names[0], names[1]), false};

    if (!offer_bytes(&port, "rx:bytes", "port_rcv_data") ||
        !offer_bytes(&port, "tx:bytes", "port_xmit_data") ||
        !erg_sys_glob(ERG_TEXT("%s/counters/*", folder), offer_counter, &port))
        return false;
    port.is_extended = true;
    return erg_sys_glob(ERG_TEXT("%s/counters_ext/*", folder), offer_counter, &port) &&
           erg_sys_glob(ERG_TEXT("%s/hw_counters/*", folder), offer_counter, &port);
}

static bool list(erg_event_visitor *visit, void *context)
{
    return erg_sys_glob(PORTS, offer_port, &(struct erg_listing){visit, context});
}

static ergon_status_t find(const char *name, struct erg_event *event, struct erg_error *error)
{
    return erg_values_find(list, name, event, error);
}

static ergon_status_t probe(struct erg_error *error)
{
    return erg_values_probe(PORTS,
                            "there is no RDMA adapter in /sys/class/infiniband; if one is fitted, "
                            "load its driver, as in: sudo modprobe mlx5_ib",
                            error);
}

const struct erg_source erg_source_infiniband = {
    .name = "infiniband",
    .description = "Traffic and errors on the ports of InfiniBand, Omni-Path and RoCE adapters",
    .has_bare_names = true,
    .probe = probe,
    .list = list,
    .find = find,
    ERG_VALUES_SOURCE,
};
