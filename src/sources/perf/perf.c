#include "sources/perf/perf.h"

#include <string.h>

#include "base/file.h"
#include "base/sysroot.h"
#include "base/text.h"
#include "sources/perf/batch.h"
#include "sources/perf/explain.h"

/* The kernel checks permission before it looks for the type, so this opens nothing. */
static ergon_status_t check_permission(bool with_kernel, struct erg_error *error)
{
    struct erg_perf_code code = {.attr = {.type = INT32_MAX, .exclude_kernel = !with_kernel}};

    erg_close(erg_perf_open(&code.attr, 0, -1, -1));
    if (errno != EACCES && errno != EPERM && errno != ENOSYS)
        return ERGON_OK;
    return erg_perf_explain(errno, &code, 0, -1, error);
}

static ergon_status_t probe(struct erg_error *error)
{
    return check_permission(false, error);
}

static bool is_not_uncore(const struct erg_pmu *pmu, void *context)
{
    (void)context;
    return pmu->role != ERG_PMU_UNCORE;
}

static ergon_status_t probe_uncore(struct erg_error *error)
{
    struct erg_perf_code code = {.attr = {.type = PERF_TYPE_SOFTWARE, .disabled = 1}};

    if (erg_pmu_list(is_not_uncore, NULL))
        return erg_fail(error, ERGON_UNAVAILABLE,
                        "the kernel lists no uncore PMU, as is usual in a virtual machine");
    int fd = erg_perf_open(&code.attr, -1, 0, -1);
    erg_close(fd);
    return fd >= 0 ? ERGON_OK : erg_perf_explain(errno, &code, -1, 0, error);
}

/* Without the right to count in the kernel, a process still has its context switches in rusage. */
static ergon_status_t note_fallback(const struct erg_perf_code *code, void *event,
                                    struct erg_error *error)
{
    (void)error;
    ((struct erg_event *)event)->is_in_process =
        code->attr.type == PERF_TYPE_SOFTWARE &&
        code->attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES && code->cpu < 0 &&
        code->pmu.role == ERG_PMU_SOFTWARE && check_permission(true, NULL) != ERGON_OK;
    return ERGON_OK;
}

static ergon_status_t find(const char *name, struct erg_event *event, struct erg_error *error)
{
    ergon_status_t status = erg_perf_encode(&(struct erg_perf_request){
        .name = name, .event = event, .visit = note_fallback, .context = event, .error = error});

    event->source =
        event->scope == ERG_SCOPE_NODE ? &erg_source_perf_event_uncore : &erg_source_perf_event;
    return status;
}

struct listing {
    bool uncore;
    erg_event_visitor *visit;
    void *context;
    char pmu[ERG_PMU_NAME_MAX]; /* as names spell it */
    bool goes_on;
};

static bool visit_listed(const char *name, void *context)
{
    struct listing *listing = context;
    struct erg_event event = {.scope = listing->uncore ? ERG_SCOPE_NODE : ERG_SCOPE_THREAD};

    if (strchr(name, '.'))
        return true;
    erg_format(event.name, sizeof event.name, "%s/%s/", listing->pmu, name);
    find(event.name, &event, NULL);
    return listing->goes_on = listing->visit(&event, listing->context);
}

/* The boxes of a family have the same events, so those of box 0 are listed for all. */
static bool list_pmu(const struct erg_pmu *pmu, void *context)
{
    struct listing *listing = context;
    int family = erg_pmu_family_length(pmu->name);
    char first[ERG_PMU_NAME_MAX];
    struct erg_pmu unused;

    if ((pmu->role == ERG_PMU_UNCORE) != listing->uncore)
        return true;
    erg_format(first, sizeof first, "%.*s_0", family, pmu->name);
    bool has_family = listing->uncore && pmu->name[family] && erg_pmu_read(first, &unused);
    if (has_family && strcmp(pmu->name, first) != 0)
        return true;
    erg_format(listing->pmu, sizeof listing->pmu, "%.*s", has_family ? family : ERG_PMU_NAME_MAX,
               pmu->name);
    erg_sys_list(visit_listed, listing, ERG_PMU_FOLDER "/%s/events", pmu->name);
    return listing->goes_on;
}

static bool stop_at_first(const struct erg_file_event *defined, void *context)
{
    erg_copy(context, ERG_PMU_NAME_MAX, defined->pmu ? defined->pmu : "cpu");
    return false;
}

static bool visit_file_event(const struct erg_file_event *defined, void *context)
{
    struct listing *listing = context;
    const char *pmu = defined->pmu ? defined->pmu : "cpu";
    bool is_uncore = !erg_starts_with(pmu, "cpu") && !erg_starts_with(pmu, "armv");
    struct erg_event event = {.scope = is_uncore ? ERG_SCOPE_NODE : ERG_SCOPE_THREAD,
                              .is_real = defined->scale != 0 && defined->scale != 1};

    if (is_uncore != listing->uncore)
        return true;
    /* An event that several kinds of core define is listed once. */
    if (erg_starts_with(pmu, "cpu_") &&
        !erg_file_events_visit(defined->name, stop_at_first, listing->pmu) &&
        strcmp(listing->pmu, pmu) != 0)
        return true;
    erg_copy(event.name, sizeof event.name, defined->name);
    erg_copy(event.description, sizeof event.description, defined->description ?: "");
    erg_copy(event.unit, sizeof event.unit, defined->unit ?: "");
    return listing->visit(&event, listing->context);
}

static bool list_named_by_machine(bool uncore, erg_event_visitor *visit, void *context)
{
    struct listing listing = {uncore, visit, context, .goes_on = true};

    return erg_perf_list_native(uncore, visit, context) &&
           erg_file_events_visit(NULL, visit_file_event, &listing) &&
           erg_pmu_list(list_pmu, &listing);
}

/* Tracepoints take tens of milliseconds each to close, so they are listed only as qualifiers. */
static bool list(erg_event_visitor *visit, void *context)
{
    return erg_perf_list_generic(true, visit, context) &&
           list_named_by_machine(false, visit, context) &&
           erg_perf_list_generic(false, visit, context);
}

static bool list_uncore(erg_event_visitor *visit, void *context)
{
    return list_named_by_machine(true, visit, context);
}

static bool list_qualifiers(const char *name, erg_event_visitor *visit, void *context)
{
    return erg_perf_list_unit_masks(name, visit, context) &&
           erg_perf_list_tracepoints(name, visit, context);
}

static void overflowed(void *counter, void *ucontext)
{
    erg_counter_overflowed(counter, ucontext);
}

static ergon_status_t arm(struct erg_counter *counter, bool has_run, struct erg_error *error)
{
    const struct erg_perf_counter *state = counter->state;
    ergon_status_t status = ERGON_OK;

    for (struct erg_perf_part *part = state->parts; part && status == ERGON_OK;
         part = part->next_of_counter) {
        /* Setting the period again drops what the last run left of it. */
        if (has_run)
            erg_perf_part_control(part, PERF_EVENT_IOC_PERIOD, &counter->period);
        if (erg_perf_part_is_ours(part))
            status =
                erg_listen_to_descriptor(&part->listener, part->fd, overflowed, counter, error);
    }
    return status;
}

static void stop(struct erg_batch *batch)
{
    struct erg_perf_batch *state = batch->state;

    for (struct erg_perf_group *group = state->groups; group; group = group->next) {
        erg_perf_part_control(group->leader, PERF_EVENT_IOC_DISABLE, NULL);
        for (struct erg_perf_part *part = group->leader; part; part = part->next_in_group)
            erg_unlisten(&part->listener);
    }
}

static ergon_status_t start(struct erg_batch *batch, struct erg_error *error)
{
    struct erg_perf_batch *state = batch->state;

    state->owner = erg_this_thread();
    for (struct erg_counter *counter = batch->counters; counter; counter = counter->next) {
        ergon_status_t status = counter->period ? arm(counter, state->has_run, error) : ERGON_OK;

        if (status != ERGON_OK) {
            stop(batch);
            return status;
        }
    }
    for (struct erg_perf_group *group = state->groups; group; group = group->next) {
        if (state->has_run || !batch->options->start_on_exec || group->place.pid == -1)
            erg_perf_part_control(group->leader, PERF_EVENT_IOC_ENABLE, NULL);
    }
    state->has_run = true;
    return ERGON_OK;
}

static void close_batch(struct erg_batch *batch)
{
    struct erg_perf_batch *state = batch->state;

    for (struct erg_perf_group *group = state->groups; group; group = group->next) {
        for (struct erg_perf_part *part = group->leader; part; part = part->next_in_group)
            erg_perf_part_close(part, batch->is_forked);
    }
    erg_perf_shortcut_close(state);
}

static ergon_status_t refuse_unless_interrupting(const struct erg_perf_code *code, void *context,
                                                 struct erg_error *error)
{
    (void)context;
    (void)error;
    bool can = code->pmu.role == ERG_PMU_CORE || code->pmu.role == ERG_PMU_SOFTWARE;

    /* The kernel's own events interrupt inside the kernel, where a signal would cut calls short. */
    return can && !erg_perf_happens_in_kernel(&code->attr) ? ERGON_OK : ERGON_UNAVAILABLE;
}

static bool can_interrupt(const struct erg_event *event)
{
    struct erg_event unused = {0};

    return erg_perf_encode(&(struct erg_perf_request){
               .name = event->name, .event = &unused, .visit = refuse_unless_interrupting}) ==
           ERGON_OK;
}

#define SHARED_BY_BOTH                                                                            \
    .counter_size = sizeof(struct erg_perf_counter), .batch_size = sizeof(struct erg_perf_batch), \
    .closes_after_fork = true, .claims = erg_perf_claims, .list_qualifiers = list_qualifiers,     \
    .find = find, .add = erg_perf_add, .read = erg_perf_read, .start = start, .stop = stop,       \
    .close = close_batch, .shortcut = erg_perf_shortcut

const struct erg_source erg_source_perf_event = {
    .name = "perf_event",
    .alias = "perf",
    .description = "Counters of the CPU cores and the kernel, through perf_event",
    .has_bare_names = true,
    .probe = probe,
    .list = list,
    .can_interrupt = can_interrupt,
    SHARED_BY_BOTH,
};

const struct erg_source erg_source_perf_event_uncore = {
    .name = "perf_event_uncore",
    .description = "Counters of memory controllers, shared caches and links, through perf_event",
    .probe = probe_uncore,
    .list = list_uncore,
    SHARED_BY_BOTH,
};
