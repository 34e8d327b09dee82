/* A process's reads and writes, from /proc/PID/io, without the reads that measuring takes. */
#include "base/sysroot.h"
#include "sources/files/glob.h"
#include "sources/files/values.h"

#define TABLE "/proc/self/io"

static const struct {
    const char *name, *unit, *what;
    struct erg_value_rule rule;
} rows[] = {
    {"rchar",
     "bytes",
     "Bytes that read calls returned, from a cache or not",
     {.less = ERG_LESS_OWN_BYTES}},
    {"wchar", "bytes", "Bytes that write calls took, to a cache or not", {0}},
    {"syscr", "", "Calls of read and its kin", {.less = ERG_LESS_OWN_CALLS}},
    {"syscw", "", "Calls of write and its kin", {0}},
    {"read_bytes", "bytes", "Bytes fetched from storage", {0}},
    {"write_bytes", "bytes", "Bytes sent to storage, or left in the cache to be sent", {0}},
    {"cancelled_write_bytes", "bytes", "Bytes that were deleted before they reached storage", {0}},
};

static bool list(erg_event_visitor *visit, void *context)
{
    for (size_t i = 0; i < ERG_COUNT(rows); i++) {
        struct erg_value value = {.path = TABLE,
                                  .row = ERG_TEXT("%s:", rows[i].name),
                                  .unit = rows[i].unit,
                                  .description = rows[i].what,
                                  .rule = rows[i].rule};

        if (!erg_value_offer(&(struct erg_listing){visit, context}, rows[i].name, &value))
            return false;
    }
    return true;
}

static ergon_status_t probe(struct erg_error *error)
{
    /* A captured tree has no "self". */
    if (*erg_sysroot() && erg_sys_exists("/proc/#/io"))
        return ERGON_OK;
    return erg_values_probe(
        TABLE, "there is no " TABLE ": the kernel was built without CONFIG_TASK_IO_ACCOUNTING",
        error);
}

const struct erg_source erg_source_io = {
    .name = "io",
    .description = "Bytes and calls of a process's reads and writes",
    .has_bare_names = true,
    .probe = probe,
    .list = list,
    ERG_VALUES_SOURCE,
};
