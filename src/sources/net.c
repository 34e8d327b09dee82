/* The kernel's network interfaces, from /proc/net/dev. RDMA traffic bypasses them. */
#include <string.h>

#include "base/text.h"
#include "sources/files/table.h"
#include "sources/files/values.h"

#define TABLE "/proc/net/dev"

static const struct {
    const char *name, *what;
} columns[] = {
    {"rx:bytes", "Bytes received"},
    {"rx:packets", "Packets received"},
    {"rx:errors", "Bad packets received"},
    {"rx:dropped", "Received packets that were dropped"},
    {"rx:fifo", "Overruns of the receive queue"},
    {"rx:frame", "Received packets with a framing error"},
    {"rx:compressed", "Compressed packets received"},
    {"rx:multicast", "Multicast packets received"},
    {"tx:bytes", "Bytes sent"},
    {"tx:packets", "Packets sent"},
    {"tx:errors", "Failures to send"},
    {"tx:dropped", "Outgoing packets that were dropped"},
    {"tx:fifo", "Underruns of the send queue"},
    {"tx:colls", "Collisions"},
    {"tx:carrier", "Losses of the carrier"},
    {"tx:compressed", "Compressed packets sent"},
};

static bool offer_interface(char *line, void *context)
{
    char *colon = strchr(line, ':');

    if (!colon)
        return true;
    *colon = '\0';
    const char *interface = erg_trim(line);
    for (unsigned i = 0; i < ERG_COUNT(columns); i++) {
        struct erg_value value = {.path = TABLE,
                                  .row = ERG_TEXT("%s:", interface),
                                  .unit = erg_ends_with(columns[i].name, "bytes") ? "bytes" : "",
                                  .description = ERG_TEXT("%s on %s", columns[i].what, interface),
                                  .rule.column = i};

        if (!erg_value_offer(context, ERG_TEXT("%s:%s", interface, columns[i].name), &value))
            return false;
    }
    return true;
}

static bool list(erg_event_visitor *visit, void *context)
{
    return erg_table_lines(TABLE, offer_interface, &(struct erg_listing){visit, context});
}

static ergon_status_t probe(struct erg_error *error)
{
    return erg_values_probe(
        TABLE, "there is no " TABLE "; to get it: sudo mount -t proc proc /proc", error);
}

const struct erg_source erg_source_net = {
    .name = "net",
    .description = "Bytes, packets and errors of each network interface",
    .has_bare_names = true,
    .probe = probe,
    .list = list,
    ERG_VALUES_SOURCE,
};
