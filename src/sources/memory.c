/* Memory in use: the node's from /proc/meminfo, and a process's from /proc/PID/status. */
#include "base/sysroot.h"
#include "sources/files/table.h"
#include "sources/files/values.h"

#define NODE "/proc/meminfo"
#define PROCESS "/proc/self/status"

static const struct {
    const char *name, *path, *row, *what;
} rows[] = {
    {"total", NODE, "MemTotal:", "The node's usable memory"},
    {"available", NODE, "MemAvailable:", "Memory that programs could still get without swapping"},
    {"free", NODE, "MemFree:", "Memory that holds nothing, not even cached files"},
    {"cached", NODE, "Cached:", "Memory that holds files, those in /dev/shm included"},
    {"dirty", NODE, "Dirty:", "Cached data that is yet to be written to storage"},
    {"shared", NODE, "Shmem:", "Shared memory and tmpfs"},
    {"swap_free", NODE, "SwapFree:", "Unused swap space"},
    {"process:resident", PROCESS, "VmRSS:", "The process's memory that is in RAM"},
    {"process:peak_resident", PROCESS, "VmHWM:", "The most memory that the process has had in RAM"},
    {"process:virtual", PROCESS, "VmSize:", "The process's address space"},
    {"process:swapped", PROCESS, "VmSwap:", "The process's memory that is swapped out"},
};

static bool offer_used(const struct erg_listing *listing)
{
    struct erg_value value = {.path = NODE,
                              .row = "MemAvailable:",
                              .unit = "bytes",
                              .description = "The node's memory in use: total less available",
                              .is_level = true,
                              .rule.factor = 1024};
    char text[256];

    if (!erg_sys_read_text(text, sizeof text, NODE))
        return true;
    const char *row = erg_table_row(text, "MemTotal:");
    const char *word = row ? erg_table_word(row, 0, true) : NULL;
    return !word || !erg_table_number(word, false, &value.rule.taken_from) ||
           erg_value_offer(listing, "used", &value);
}

static bool list(erg_event_visitor *visit, void *context)
{
    struct erg_listing listing = {visit, context};
    bool more = offer_used(&listing);

    for (size_t i = 0; more && i < ERG_COUNT(rows); i++) {
        struct erg_value value = {.path = rows[i].path,
                                  .row = rows[i].row,
                                  .unit = "bytes",
                                  .description = rows[i].what,
                                  .is_level = true,
                                  .rule.factor = 1024};

        more = erg_value_offer(&listing, rows[i].name, &value);
    }
    return more;
}

static ergon_status_t probe(struct erg_error *error)
{
    return erg_values_probe(NODE, "there is no " NODE "; to get it: sudo mount -t proc proc /proc",
                            error);
}

const struct erg_source erg_source_memory = {
    .name = "memory",
    .description = "Memory in use on the node and by a process",
    .probe = probe,
    .list = list,
    ERG_VALUES_SOURCE,
};
