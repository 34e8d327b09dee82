/* What this node's Lustre client does on each mounted file system. */
#include <string.h>

#include "sources/files/glob.h"
#include "sources/files/values.h"

#define IN_PROC "/proc/fs/lustre/llite/*/stats"
#define IN_DEBUGFS "/sys/kernel/debug/lustre/llite/*/stats" /* from Lustre 2.12 */

/* A row is NAME COUNT samples [UNIT] MIN MAX SUM, and is absent until its first sample. */
enum {
    COUNT_COLUMN = 0,
    SUM_COLUMN = 5
};

static const struct {
    const char *name, *papi_name, *file, *row, *unit, *what;
    uint8_t column;
} amounts[] = {
    {"read_bytes", "llread", "stats", "read_bytes", "bytes", "Bytes read", SUM_COLUMN},
    {"write_bytes", "llwrite", "stats", "write_bytes", "bytes", "Bytes written", SUM_COLUMN},
    {"reads", NULL, "stats", "read_bytes", "", "Reads", COUNT_COLUMN},
    {"writes", NULL, "stats", "write_bytes", "", "Writes", COUNT_COLUMN},
    {"wasted_readahead", "wrong_readahead", "read_ahead_stats", "read_but_discarded", "pages",
     "Pages read ahead and never used", COUNT_COLUMN},
};

static const char *const operations[] = {
    "open",    "close",   "seek",    "fsync",  "mmap",     "ioctl",    "flock",     "truncate",
    "readdir", "getattr", "setattr", "create", "link",     "unlink",   "symlink",   "mkdir",
    "rmdir",   "mknod",   "rename",  "statfs", "getxattr", "setxattr", "listxattr", "removexattr",
};

struct mount {
    const struct erg_listing *listing;
    const char *folder;
    const char *instance;    /* "scratch-ffff88105db50000": it differs from node to node */
    const char *file_system; /* "scratch" */
    unsigned twins;          /* mounts of that file system, this one included */
};

static bool offer(const struct mount *mount, const char *name, struct erg_value value)
{
    const char *plain = ERG_TEXT("%s:%s", mount->file_system, name);
    const char *full = ERG_TEXT("%s:%s", mount->instance, name);

    value.rule.absent_row_is_zero = true;
    return erg_value_offer(mount->listing, mount->twins > 1 ? full : plain, &value) &&
           erg_value_alias(mount->listing, mount->twins > 1 ? plain : full, &value);
}

static bool offer_amount(const struct mount *mount, size_t i)
{
    struct erg_value value = {.path = ERG_TEXT("%s/%s", mount->folder, amounts[i].file),
                              .row = amounts[i].row,
                              .unit = amounts[i].unit,
                              .description =
                                  ERG_TEXT("%s on %s", amounts[i].what, mount->file_system),
                              .rule = {.column = amounts[i].column, .absent_row_is_zero = true}};

    if (amounts[i].papi_name) {
        erg_value_alias(mount->listing,
                        ERG_TEXT("%s/stats_%s", mount->instance, amounts[i].papi_name), &value);
        erg_value_alias(mount->listing, ERG_TEXT("%s_%s", mount->instance, amounts[i].papi_name),
                        &value);
    }
    return offer(mount, amounts[i].name, value);
}

static bool count_twin(const char *path, const char *const *names, void *context)
{
    struct mount *mount = context;

    (void)path;
    mount->twins += !strchr(names[0] + strlen(mount->file_system) + 1, '-');
    return true;
}

static bool offer_mount(const char *stats, const char *const *names, void *context)
{
    const char *dash = strrchr(names[0], '-');
    int length = (int)(strlen(stats) - strlen("/stats")), above = length - (int)strlen(names[0]);
    struct mount mount = {.listing = context,
                          .folder = ERG_TEXT("%.*s", length, stats),
                          .instance = names[0],
                          .file_system =
                              dash ? ERG_TEXT("%.*s", (int)(dash - names[0]), names[0]) : names[0]};
    bool more = true;

    erg_sys_glob(ERG_TEXT("%.*s%s-*", above, stats, mount.file_system), count_twin, &mount);
    for (size_t i = 0; more && i < ERG_COUNT(amounts); i++)
        more = offer_amount(&mount, i);
    for (size_t i = 0; more && i < ERG_COUNT(operations); i++) {
        const char *what = ERG_TEXT("Calls of %s on %s", operations[i], mount.file_system);

        more = offer(&mount, operations[i],
                     (struct erg_value){.path = stats, .row = operations[i], .description = what});
    }
    return more;
}

static bool list(erg_event_visitor *visit, void *context)
{
    return erg_sys_glob(erg_sys_exists(IN_PROC) ? IN_PROC : IN_DEBUGFS, offer_mount,
                        &(struct erg_listing){visit, context});
}

static ergon_status_t find(const char *name, struct erg_event *event, struct erg_error *error)
{
    return erg_values_find(list, name, event, error);
}

static ergon_status_t probe(struct erg_error *error)
{
    if (erg_sys_exists(IN_PROC) || erg_sys_exists(IN_DEBUGFS))
        return ERGON_OK;
    if (erg_sys_exists("/sys/fs/lustre/llite/*"))
        return erg_fail(
            error, ERGON_DENIED,
            "Lustre is mounted, but keeps its statistics in debugfs, which this user has "
            "no permission to read; to allow it: sudo mount -o remount,mode=755 /sys/kernel/debug");
    return erg_fail(error, ERGON_UNAVAILABLE, "no Lustre file system is mounted");
}

const struct erg_source erg_source_lustre = {
    .name = "lustre",
    .description = "Bytes and operations of this node on each Lustre file system",
    .has_bare_names = true,
    .probe = probe,
    .list = list,
    .find = find,
    ERG_VALUES_SOURCE,
};
