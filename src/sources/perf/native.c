/* libpfm4's names: [pmu::]EVENT[:MASK][:key=value]. */
#include <string.h>
#include <strings.h>

#include "base/suggest.h"
#include "base/text.h"
#include "counters/pfm.h"
#include "sources/perf/encode.h"

/* libpfm4's pfm_perf_encode_arg_t, whose header clashes with the kernel's. */
struct encoding {
    struct perf_event_attr *attr;
    char **full_name;
    size_t size;
    int index, cpu, flags, padding;
};

static int encode(const char *name, int levels, struct perf_event_attr *attr, int *cpu)
{
    struct encoding encoding = {.attr = attr, .size = sizeof encoding, .cpu = -1};

    *attr = (struct perf_event_attr){.size = PERF_ATTR_SIZE_VER1};
    int result = erg_pfm()->get_os_event_encoding(name, levels, PFM_OS_PERF_EVENT_EXT, &encoding);
    *cpu = encoding.cpu;
    return result;
}

static bool get_event(int index, pfm_event_info_t *info)
{
    *info = (pfm_event_info_t){.size = PFM_EVENT_INFO_ABI0};
    return index >= 0 && erg_pfm()->get_event_info(index, PFM_OS_NONE, info) == PFM_SUCCESS;
}

/* Steps through an event's unit masks. Start *cursor at 0. */
static bool next_mask(const pfm_event_info_t *event, int *cursor, pfm_event_attr_info_t *mask)
{
    while (*cursor < event->nattrs) {
        *mask = (pfm_event_attr_info_t){.size = PFM_ATTR_INFO_ABI0};
        if (erg_pfm()->get_event_attr_info(event->idx, (*cursor)++, PFM_OS_NONE, mask) ==
                PFM_SUCCESS &&
            mask->type == PFM_ATTR_UMASK)
            return true;
    }
    return false;
}

/* The event that a name begins with. *rest is what follows it. */
static bool find_stem(const char *name, pfm_event_info_t *info, const char **rest)
{
    const char *separator = strstr(name, "::"), *start = separator ? separator + 2 : name;
    char stem[ERG_EVENT_NAME_MAX];

    *rest = start + strcspn(start, ":.");
    erg_format(stem, sizeof stem, "%.*s", (int)(*rest - name), name);
    return get_event(erg_pfm()->find_event(stem), info);
}

bool erg_perf_has_qualifier(const char *qualifiers, const char *word)
{
    for (const char *at = qualifiers; (at = strcasestr(at, word)); at++) {
        if (strchr(":.", at[-1]) && strchr(":.", at[strlen(word)]))
            return true;
    }
    return false;
}

static void describe(const pfm_event_info_t *info, const char *rest, struct erg_event *event)
{
    pfm_event_attr_info_t mask;

    erg_copy(event->description, sizeof event->description, info->desc);
    for (int cursor = 0; next_mask(info, &cursor, &mask);) {
        size_t used = strlen(event->description);

        event->has_qualifiers = !*rest;
        if (erg_perf_has_qualifier(rest, mask.name))
            erg_format(event->description + used, sizeof event->description - used, ": %s",
                       mask.desc);
    }
}

static ergon_status_t refuse_qualifiers(struct erg_perf_request *request, const char *name,
                                        int result)
{
    pfm_event_info_t info;
    pfm_event_attr_info_t mask;
    const char *rest;
    char typed[ERG_EVENT_NAME_MAX] = "";
    struct erg_suggestion suggestion = {.typed = typed};

    if (!find_stem(name, &info, &rest))
        return ERGON_NOT_FOUND;
    if (result == PFM_ERR_UMASK)
        return erg_fail(request->error, ERGON_INVALID,
                        "'%s' needs a unit mask; 'ergon events --all %s' lists them", name,
                        info.name);
    if (result != PFM_ERR_ATTR)
        return erg_fail(request->error, ERGON_INVALID,
                        "the masks and modifiers of '%s' conflict or are out of range", name);
    if (*rest)
        erg_format(typed, sizeof typed, "%.*s", (int)strcspn(rest + 1, ":."), rest + 1);
    for (int cursor = 0; next_mask(&info, &cursor, &mask);)
        erg_suggest_offer(&suggestion, mask.name);
    bool is_mask_right = strcasecmp(typed, suggestion.best) == 0;
    return erg_fail(request->error, ERGON_INVALID, "'%s' has a mask or modifier that %s lacks%s",
                    name, info.name, is_mask_right ? "" : erg_suggest_hint(&suggestion));
}

static ergon_status_t refuse_absent_pmu(struct erg_perf_request *request, const char *name)
{
    const char *separator = strstr(name, "::");
    pfm_pmu_info_t pmu;

    for (int cursor = 0; separator && erg_pfm_next_pmu(&cursor, &pmu);) {
        if (!pmu.is_present && strlen(pmu.name) == (size_t)(separator - name) &&
            strncasecmp(pmu.name, name, separator - name) == 0)
            return erg_fail(request->error, ERGON_UNAVAILABLE,
                            "it is an event of %s (%s), which this machine does not have", pmu.name,
                            pmu.desc);
    }
    return ERGON_NOT_FOUND;
}

static unsigned domains_of(const struct perf_event_attr *attr)
{
    return (attr->exclude_user ? 0 : ERG_DOMAIN_USER) |
           (attr->exclude_kernel ? 0 : ERG_DOMAIN_KERNEL) |
           (attr->exclude_hv ? 0 : ERG_DOMAIN_HYPERVISOR);
}

/* Takes the modifiers apart from the code. Those that no default changes are the name's own. */
static int translate(struct erg_perf_request *request, const char *name, struct erg_perf_code *code)
{
    struct perf_event_attr as_user, as_kernel;
    pfm_event_info_t info;
    const char *rest;
    int cpu, result = encode(name, PFM_PLM3, &as_user, &cpu);

    if (result != PFM_SUCCESS || (result = encode(name, PFM_PLM0, &as_kernel, &cpu)) != PFM_SUCCESS)
        return result;
    *code = (struct erg_perf_code){.attr = {.type = as_user.type,
                                            .config = as_user.config,
                                            .config1 = as_user.config1,
                                            .config2 = as_user.config2,
                                            .exclude_host = as_user.exclude_host}};
    request->modifiers = (struct erg_perf_modifiers){.has_cpu = cpu >= 0, .cpu = cpu};
    if (domains_of(&as_user) == domains_of(&as_kernel) &&
        (as_user.exclude_user || as_user.exclude_kernel || strstr(name, ":k"))) {
        request->modifiers.domains_on = domains_of(&as_user);
        request->modifiers.domains_off = ~domains_of(&as_user);
    }
    if (find_stem(name, &info, &rest)) {
        describe(&info, rest, request->event);
        erg_perf_correct(info.name, rest, &code->attr);
    }
    return PFM_SUCCESS;
}

static bool is_of_uncore(const char *name)
{
    pfm_event_info_t event;
    pfm_pmu_info_t pmu = {.size = PFM_PMU_INFO_ABI0};
    const char *rest;

    return find_stem(name, &event, &rest) &&
           erg_pfm()->get_pmu_info(event.pmu, &pmu) == PFM_SUCCESS &&
           pmu.type == PFM_PMU_TYPE_UNCORE;
}

static ergon_status_t emit(struct erg_perf_request *request, const char *name,
                           struct erg_perf_code code, const struct erg_core_pmus *cores)
{
    uint32_t type = code.attr.type;
    /* Where one kind of core owns the raw type, raw codes are not for the others. */
    bool is_raw_shared = cores->count <= 1 || cores->kinds[0].type != PERF_TYPE_RAW;

    if (type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT)
        return erg_perf_emit(request, code);
    if (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE ||
        (type == PERF_TYPE_RAW && is_raw_shared && !is_of_uncore(name)))
        return erg_perf_emit_on_cores(request, code);
    /* libpfm4 falls back to the raw type where it finds no uncore PMU, which would count wrongly.
     */
    if (!erg_pmu_of_type(type, &code.pmu) || (code.pmu.role == ERG_PMU_CORE && is_of_uncore(name)))
        return erg_fail(request->error, ERGON_UNAVAILABLE,
                        "the kernel has no driver for this event's PMU");
    code.is_for_one_core_kind = cores->count > 1 && strstr(request->name, "::");
    return erg_perf_emit(request, code);
}

/* libpfm4 takes a name without a PMU from the first kind of core that has it. Add the others. */
static ergon_status_t emit_on_other_cores(struct erg_perf_request *request, const char *name,
                                          uint32_t first_type, const struct erg_core_pmus *cores)
{
    ergon_status_t status = ERGON_OK;
    uint32_t done[ERG_MOST_CORE_KINDS] = {first_type};
    unsigned done_count = 1;
    const char *model;

    for (size_t i = 0;
         status == ERGON_OK && done_count < cores->count && (model = erg_cpu_model(i)); i++) {
        char qualified[ERG_EVENT_NAME_MAX];
        struct erg_perf_code code;
        unsigned seen = 0;

        erg_format(qualified, sizeof qualified, "%s::%s", model, name);
        if (translate(request, qualified, &code) != PFM_SUCCESS)
            continue;
        while (seen < done_count && done[seen] != code.attr.type)
            seen++;
        if (seen < done_count)
            continue;
        done[done_count++] = code.attr.type;
        status = emit(request, qualified, code, cores);
    }
    return status;
}

ergon_status_t erg_perf_encode_native(struct erg_perf_request *request, const char *name)
{
    struct erg_core_pmus cores;
    struct erg_perf_code code;

    if (!erg_pfm())
        return erg_fail(request->error, ERGON_NOT_FOUND,
                        "there is no event '%s' (the CPU's own names need libpfm4, which is not "
                        "installed)",
                        name);
    /* libpfm4 would take the name to end at a comma. */
    int result = strchr(name, ',') ? PFM_ERR_NOTFOUND : translate(request, name, &code);
    if (result == PFM_ERR_NOTFOUND)
        return refuse_absent_pmu(request, name);
    if (result != PFM_SUCCESS)
        return refuse_qualifiers(request, name, result);
    erg_core_pmus_read(&cores);
    ergon_status_t status = emit(request, name, code, &cores);
    if (status != ERGON_OK || strstr(name, "::") || code.attr.type < PERF_TYPE_RAW)
        return status;
    return emit_on_other_cores(request, name, code.attr.type, &cores);
}

/* Zen 1 has a second, older name with the same events. */
static bool is_listed(const pfm_pmu_info_t *pmu, pfm_pmu_type_t type)
{
    return pmu->is_present && pmu->type == type && strcmp(pmu->name, "amd64_fam17h") != 0;
}

/* The one that bare names go to. libpfm4's "default" is only the architecture's common events. */
static bool is_the_only_model(const pfm_pmu_info_t *pmu)
{
    pfm_pmu_info_t other;

    for (int cursor = 0; pmu->type == PFM_PMU_TYPE_CORE && erg_pfm_next_pmu(&cursor, &other);) {
        if (is_listed(&other, PFM_PMU_TYPE_CORE) && !other.is_dfl && other.pmu != pmu->pmu)
            return false;
    }
    return pmu->type == PFM_PMU_TYPE_CORE;
}

static bool list_pmu(const pfm_pmu_info_t *pmu, erg_event_visitor *visit, void *context)
{
    bool is_bare = is_the_only_model(pmu);
    pfm_event_info_t info;
    pfm_event_attr_info_t mask;

    for (int index = pmu->first_event; get_event(index, &info);
         index = erg_pfm()->get_event_next(index)) {
        bool is_uncore = pmu->type == PFM_PMU_TYPE_UNCORE;
        struct erg_event event = {.scope = is_uncore ? ERG_SCOPE_NODE : ERG_SCOPE_THREAD};
        int cursor = 0;

        if (is_bare)
            erg_copy(event.name, sizeof event.name, info.name);
        else
            erg_format(event.name, sizeof event.name, "%s::%s", pmu->name, info.name);
        erg_copy(event.description, sizeof event.description, info.desc);
        event.has_qualifiers = next_mask(&info, &cursor, &mask);
        if (!visit(&event, context))
            return false;
    }
    return true;
}

bool erg_perf_list_native(bool uncore, erg_event_visitor *visit, void *context)
{
    pfm_pmu_info_t pmu;

    for (int cursor = 0; erg_pfm_next_pmu(&cursor, &pmu);) {
        if (is_listed(&pmu, uncore ? PFM_PMU_TYPE_UNCORE : PFM_PMU_TYPE_CORE) &&
            !list_pmu(&pmu, visit, context))
            return false;
    }
    return true;
}

bool erg_perf_list_unit_masks(const char *name, erg_event_visitor *visit, void *context)
{
    pfm_event_info_t info;
    pfm_event_attr_info_t mask;
    const char *rest;

    if (!erg_pfm() || !find_stem(name, &info, &rest) || *rest)
        return true;
    for (int cursor = 0; next_mask(&info, &cursor, &mask);) {
        struct erg_event event = {.scope = is_of_uncore(name) ? ERG_SCOPE_NODE : ERG_SCOPE_THREAD};

        erg_format(event.name, sizeof event.name, "%s:%s", name, mask.name);
        erg_copy(event.description, sizeof event.description, mask.desc);
        if (!visit(&event, context))
            return false;
    }
    return true;
}
