/* The kernel's tracepoints, as SYSTEM:NAME. */
#include <limits.h>
#include <unistd.h>

#include "base/sysroot.h"
#include "base/text.h"
#include "sources/perf/encode.h"

/* NULL, with errno, if this user cannot look into tracefs. */
static const char *events_folder(void)
{
    static const char *const folders[] = {"/sys/kernel/debug/tracing/events",
                                          "/sys/kernel/tracing/events"};
    char path[PATH_MAX];

    for (size_t i = 0; i < ERG_COUNT(folders); i++) {
        if (access(erg_sys_path(path, "%s", folders[i]), X_OK) == 0)
            return folders[i];
    }
    return NULL;
}

static void describe(struct erg_event *event, const char *system, const char *name)
{
    erg_format(event->description, sizeof event->description,
               "Times that the kernel passed its tracepoint %s of %s", name, system);
}

ergon_status_t erg_perf_encode_tracepoint(struct erg_perf_request *request, const char *system,
                                          const char *name)
{
    const char *folder = events_folder();
    uint64_t id;

    if (folder && erg_sys_read_u64(&id, "%s/%s/%s/id", folder, system, name)) {
        describe(request->event, system, name);
        return erg_perf_emit(
            request, (struct erg_perf_code){.attr = {.type = PERF_TYPE_TRACEPOINT, .config = id}});
    }
    if (errno == EACCES)
        return erg_fail(request->error, ERGON_DENIED,
                        "this user may not read the tracepoints in /sys/kernel/tracing; root can "
                        "allow it with: mount -o remount,mode=755 /sys/kernel/tracing");
    if (!folder)
        return erg_fail(request->error, ERGON_UNAVAILABLE,
                        "tracepoints need tracefs; root can mount it with: "
                        "mount -t tracefs tracefs /sys/kernel/tracing");
    return ERGON_NOT_FOUND;
}

struct listing {
    const char *folder, *system;
    erg_event_visitor *visit;
    void *context;
    bool goes_on;
};

static bool visit_tracepoint(const char *name, void *context)
{
    struct listing *listing = context;
    struct erg_event event = {0};
    uint64_t id;

    if (!erg_sys_read_u64(&id, "%s/%s/%s/id", listing->folder, listing->system, name))
        return true;
    erg_format(event.name, sizeof event.name, "%s:%s", listing->system, name);
    describe(&event, listing->system, name);
    return listing->goes_on = listing->visit(&event, listing->context);
}

bool erg_perf_list_tracepoints(const char *system, erg_event_visitor *visit, void *context)
{
    struct listing listing = {events_folder(), system, visit, context, true};

    if (listing.folder)
        erg_sys_list(visit_tracepoint, &listing, "%s/%s", listing.folder, system);
    return listing.goes_on;
}
