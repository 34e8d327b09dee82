#include "compat/papi/components.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "compat/papi/abi.h"
#include "compat/papi/failure.h"
#include "compat/papi/library.h"
#include "compat/papi/names.h"
#include "compat/papi/options.h"
#include "counters/metrics/metrics.h"
#include "counters/metrics/presets.h"
#include "counters/pfm.h"
#include "sources/perf/perf.h"

static const struct erg_source sysdetect = {
    .name = "sysdetect",
    .description = "The machine's CPUs and GPUs, for PAPI_enum_dev_type",
};

struct component {
    /* Programs keep the pointer that they were given, so it stays and is rewritten in place. */
    PAPI_component_info_t *shown;
    PAPI_component_info_t *info; /* the same in the newest layout */
    bool is_probed;
    const char *disabled_by;
};

static struct component components[ERG_PAPI_MOST_COMPONENTS];

static int builtin_count(void)
{
    int count = 0;

    while (erg_builtin_sources[count])
        count++;
    return count;
}

/* sysdetect comes before the sources that are registered later, so that no index changes. */
static const struct erg_source *descriptor_of(int component)
{
    int builtin = builtin_count();

    if (component < 0 || component >= ERG_PAPI_MOST_COMPONENTS)
        return NULL;
    return component == builtin ? &sysdetect : erg_source_at(component - (component > builtin));
}

const struct erg_source *erg_papi_source_of(int component)
{
    const struct erg_source *source = descriptor_of(component);

    return source == &sysdetect ? NULL : source;
}

int erg_papi_component_of(const struct erg_source *source)
{
    for (int component = 0; source && descriptor_of(component); component++) {
        if (descriptor_of(component) == source)
            return component;
    }
    return 0;
}

int erg_papi_check_component(int component)
{
    if (!descriptor_of(component))
        return erg_papi_fail(PAPI_ENOCMP, "none has the index %d", component);
    return PAPI_OK;
}

bool erg_papi_is_disabled(int component)
{
    return components[component].disabled_by;
}

int erg_papi_check_enabled(int component)
{
    const char *by = components[component].disabled_by;

    if (by)
        return erg_papi_fail(PAPI_ECMP_DISABLED, "%s was disabled by %s",
                             descriptor_of(component)->name, by);
    return PAPI_OK;
}

int PAPI_num_components(void)
{
    int count = builtin_count();

    while (descriptor_of(count))
        count++;
    return count;
}

static int index_named(const char *name)
{
    const struct erg_source *source =
        strcmp(name, sysdetect.name) == 0 ? &sysdetect : erg_source_named(name);

    return source ? erg_papi_component_of(source) : PAPI_ENOCMP;
}

int PAPI_get_component_index(const char *name)
{
    if (!name)
        return erg_papi_null_argument("the name");
    int component = index_named(name);
    return component >= 0 ? component : erg_papi_fail(PAPI_ENOCMP, "none is called '%s'", name);
}

int PAPI_disable_component(int component)
{
    if (PAPI_is_initialized())
        return erg_papi_fail(PAPI_ENOINIT, "components are disabled only before it");
    int code = erg_papi_check_component(component);
    if (code == PAPI_OK)
        components[component].disabled_by = "PAPI_disable_component";
    return code;
}

int PAPI_disable_component_by_name(const char *name)
{
    int component = PAPI_is_initialized() ? 0 : PAPI_get_component_index(name);

    return component < 0 ? component : PAPI_disable_component(component);
}

/* A site's list may name components that only its own PAPI has, so unknown names pass. */
void erg_papi_components_disable_listed(const char *list)
{
    while (list && *(list += strspn(list, ",: \t"))) {
        char name[PAPI_MAX_STR_LEN];
        int length = (int)strcspn(list, ",: \t");

        erg_format(name, sizeof name, "%.*s", length, list);
        list += length;
        int component = index_named(name);
        if (component >= 0 && strcasecmp(name, descriptor_of(component)->name) == 0)
            components[component].disabled_by = "PAPI_DISABLE_COMPONENTS";
    }
}

static const char *lasting_copy(const char *text, size_t length)
{
    static struct erg_papi_names copies;
    char name[ERG_EVENT_NAME_MAX];

    erg_format(name, sizeof name, "%.*s", (int)length, text);
    erg_papi_lock();
    const struct erg_papi_name *copy = erg_papi_names_find(&copies, name);
    copy = copy ? copy : erg_papi_names_add(&copies, name, sizeof *copy);
    erg_papi_unlock();
    return copy ? copy->text : NULL;
}

struct listing {
    erg_event_visitor *visit;
    void *context;
};

static bool visit_as_papi(const struct erg_event *event, void *context)
{
    const struct listing *listing = context;

    return erg_perf_visit_as_libpfm(event, listing->visit, listing->context);
}

void erg_papi_list_events(const struct erg_source *source, erg_event_visitor *visit, void *context)
{
    erg_event_list(source, visit_as_papi, &(struct listing){visit, context});
}

static void note_pmu(PAPI_component_info_t *info, const char *pmu, size_t length)
{
    for (char **known = info->pmu_names; known < info->pmu_names + PAPI_PMU_MAX - 1; known++) {
        if (!*known)
            *known = (char *)lasting_copy(pmu, length);
        if (!*known || (strncmp(*known, pmu, length) == 0 && !(*known)[length]))
            return;
    }
}

/* The PMU of an event that is listed as PMU::EVENT or PMU/EVENT/. */
static void note_pmu_of(PAPI_component_info_t *info, const char *name)
{
    const char *prefix_end = strstr(name, ":::"), *pmu = prefix_end ? prefix_end + 3 : name;
    size_t length = strcspn(pmu, ":/");

    if (pmu[length] == '/' || erg_starts_with(pmu + length, "::"))
        note_pmu(info, pmu, length);
}

static bool count_event(const struct erg_event *event, void *context)
{
    PAPI_component_info_t *info = context;

    info->num_native_events++;
    if (erg_starts_with(info->name, "perf_event"))
        note_pmu_of(info, event->name);
    return true;
}

static void describe_cpu_counters(PAPI_component_info_t *info)
{
    struct erg_perf_description perf;
    const struct erg_metric *metric;

    erg_perf_describe(&perf);
    for (size_t i = 0; erg_cpu_model(i); i++)
        note_pmu(info, erg_cpu_model(i), strlen(erg_cpu_model(i)));

    /* Those that are defined, as in PAPI: opening each would add 60 ms to every tool's start. */
    for (int i = 0; perf.counters && i < erg_papi_preset_count; i++)
        info->num_preset_events += erg_metric_find(erg_presets[i].name, &metric, NULL) == ERGON_OK;
    info->num_cntrs = (int)perf.counters;
    info->num_mpx_cntrs = ERG_PAPI_MOST_MULTIPLEXED;
    info->fast_counter_read = perf.has_user_reads;
    info->kernel_multiplex = info->cntr_umasks = true;
    info->attach = info->cpu = info->inherit = true;
    /* Nothing needs ptrace, but callers that stop their target only continue it if this is set. */
    info->attach_must_ptrace = true;
}

static void probe(const struct erg_source *source, PAPI_component_info_t *info)
{
    struct erg_error error;
    ergon_status_t status = erg_source_probe(source, &error);

    info->initialized = true;
    if (status != ERGON_OK) {
        info->disabled = status == ERGON_DENIED ? PAPI_EPERM : PAPI_ECMP;
        erg_copy(info->disabled_reason, sizeof info->disabled_reason, error.text);
        return;
    }
    if (source->list)
        erg_papi_list_events(source, count_event, info);
    info->num_cntrs = info->num_mpx_cntrs = info->num_native_events;
    /* Its events come later, and callers such as PaRSEC add no more than this to a set. */
    if (strcmp(source->name, "sde") == 0)
        info->num_cntrs = info->num_mpx_cntrs = ERG_PAPI_MOST_MULTIPLEXED;
    info->hardware_intr = source->can_interrupt != NULL;
    if (info->CmpIdx == 0)
        describe_cpu_counters(info);
}

static void describe(int component, bool may_probe, PAPI_component_info_t *info)
{
    const struct erg_source *source = descriptor_of(component);
    struct utsname system;

    *info = (PAPI_component_info_t){
        .version = ERG_PAPI_ENGINE_VERSION,
        .CmpIdx = component,
        .available_domains = ERG_PAPI_DOMAINS,
        .available_granularities = ERG_PAPI_GRANULARITIES,
        .posix1b_timers = true,
        .fast_real_timer = true,
    };
    erg_copy(info->name, sizeof info->name, source->name);
    erg_copy(info->short_name, sizeof info->short_name, component == 0 ? "perf" : source->name);
    erg_copy(info->description, sizeof info->description, source->description);
    if (uname(&system) == 0)
        erg_copy(info->kernel_version, sizeof info->kernel_version, system.release);
    if (components[component].disabled_by) {
        info->disabled = PAPI_ECMP_DISABLED;
        erg_format(info->disabled_reason, sizeof info->disabled_reason, "disabled by %s",
                   components[component].disabled_by);
    } else if (may_probe) {
        probe(source, info);
    }
}

/* Hold the library's lock. */
static void show(int component)
{
    struct component *state = &components[component];
    PAPI_component_info_t converted = *state->info;

    converted.default_domain = erg_papi_defaults(component).domain;
    converted.default_granularity = erg_papi_defaults(component).granularity;
    erg_papi_abi_component(&converted);
    *state->shown = converted;
}

const PAPI_component_info_t *PAPI_get_component_info(int component)
{
    PAPI_component_info_t info;

    if (erg_papi_check_component(component) != PAPI_OK)
        return NULL;
    struct component *state = &components[component];
    if (ERG_ACQUIRE(state->is_probed))
        return state->shown;
    bool may_probe = PAPI_is_initialized();
    describe(component, may_probe, &info);
    erg_papi_lock();
    if (!state->shown && (state->shown = calloc(2, sizeof info)))
        state->info = state->shown + 1;
    if (state->shown && !state->is_probed) {
        *state->info = info;
        show(component);
        ERG_PUBLISH(state->is_probed, may_probe);
    }
    erg_papi_unlock();
    return state->shown;
}

void erg_papi_component_defaults_changed(int component)
{
    erg_papi_lock();
    if (components[component].shown)
        show(component);
    erg_papi_unlock();
}

int erg_papi_counter_count(int component, bool multiplexed)
{
    if (component == 0 && multiplexed)
        return ERG_PAPI_MOST_MULTIPLEXED;
    if (!PAPI_get_component_info(component))
        return erg_papi_plain_failure(PAPI_ENOMEM);
    return components[component].info->num_cntrs;
}

void erg_papi_components_forget(void)
{
    for (int component = 0; component < ERG_PAPI_MOST_COMPONENTS; component++) {
        ERG_STORE(components[component].is_probed, false);
        components[component].disabled_by = NULL;
    }
}
