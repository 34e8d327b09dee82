/* Time for which a hypervisor ran something else while a CPU had work, from /proc/stat. */
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "sources/files/table.h"
#include "sources/files/values.h"

#define TABLE "/proc/stat"

enum {
    STEAL_COLUMN = 7
};

static bool offer_cpu(char *line, void *context)
{
    struct erg_value value = {
        .path = TABLE,
        .row = line,
        .unit = "us",
        .description = "Time that the hypervisor took from all CPUs",
        .rule = {.column = STEAL_COLUMN, .factor = 1000000 / sysconf(_SC_CLK_TCK)}};
    uint64_t cpu;

    line[strcspn(line, " ")] = '\0';
    if (strcmp(line, "cpu") == 0)
        return erg_value_offer(context, "TOTAL", &value);
    if (!erg_starts_with(line, "cpu") || !erg_parse_u64(line + strlen("cpu"), &cpu))
        return true;
    /* PAPI's names count from 1. */
    value.description = ERG_TEXT("Time that the hypervisor took from the kernel's %s", line);
    return erg_value_offer(context, ERG_TEXT("CPU%d", (int)cpu + 1), &value);
}

static bool list(erg_event_visitor *visit, void *context)
{
    return erg_table_lines(TABLE, offer_cpu, &(struct erg_listing){visit, context});
}

static ergon_status_t probe(struct erg_error *error)
{
    return erg_values_probe(
        TABLE, "there is no " TABLE "; to get it: sudo mount -t proc proc /proc", error);
}

const struct erg_source erg_source_stealtime = {
    .name = "stealtime",
    .description = "Time that a hypervisor took from this machine's CPUs",
    .has_bare_names = true,
    .probe = probe,
    .list = list,
    ERG_VALUES_SOURCE,
};
