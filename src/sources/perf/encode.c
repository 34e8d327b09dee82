/* Telling the forms of name apart, and what they share: modifiers and kinds of core. */
#include "sources/perf/encode.h"

#include <limits.h>
#include <linux/hw_breakpoint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

enum {
    CGROUP_SWITCHES = 11,
    CORE_TYPE_SHIFT = 32
};

bool erg_perf_parse_number(const char *text, uint64_t *value)
{
    if (strncasecmp(text, "0x", 2) != 0)
        return erg_parse_u64(text, value);
    size_t digits = strspn(text + 2, "0123456789abcdefABCDEF");
    *value = strtoull(text + 2, NULL, 16);
    return digits > 0 && digits - strspn(text + 2, "0") <= 16 && !text[2 + digits];
}

static bool take_letter(char letter, bool is_on, struct erg_perf_modifiers *modifiers)
{
    static const char domains[] = "ukh"; /* in the order of their bits */
    const char *domain = strchr(domains, letter);

    if (domain)
        *(is_on ? &modifiers->domains_on : &modifiers->domains_off) |= 1U << (domain - domains);
    modifiers->only_guest |= letter == 'G';
    modifiers->only_host |= letter == 'H';
    modifiers->not_idle |= letter == 'I';
    /* Precision means nothing to a count. */
    return domain || strchr("GHIpP", letter);
}

static bool take_modifier(char *word, struct erg_perf_modifiers *modifiers)
{
    const char *key = strsep(&word, "=");
    uint64_t value;

    if (!word) {
        while (*key && take_letter(*key, true, modifiers))
            key++;
        return !*key;
    }
    if (!erg_perf_parse_number(word, &value))
        return false;
    if (strcmp(key, "cpu") == 0) {
        modifiers->has_cpu = true;
        modifiers->cpu = (int)value;
        return value <= INT_MAX;
    }
    return strlen(key) == 1 && strchr("ukh", *key) && value <= 1 &&
           take_letter(*key, value, modifiers);
}

bool erg_perf_parse_modifiers(const char *text, struct erg_perf_modifiers *modifiers)
{
    char copy[ERG_EVENT_NAME_MAX], *rest = copy;

    *modifiers = (struct erg_perf_modifiers){0};
    erg_copy(copy, sizeof copy, text ? text : "");
    while (rest) {
        if (!take_modifier(strsep(&rest, ":"), modifiers))
            return false;
    }
    return true;
}

static ergon_status_t refuse_modifiers(const struct erg_perf_request *request, const char *text)
{
    return erg_fail(request->error, ERGON_INVALID,
                    "'%s' in '%s' is not a modifier; there are u, k, h, G, H, I and cpu=N", text,
                    request->name);
}

bool erg_perf_happens_in_kernel(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_TRACEPOINT ||
           (attr->type == PERF_TYPE_SOFTWARE &&
            (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
             attr->config == PERF_COUNT_SW_CPU_MIGRATIONS || attr->config == CGROUP_SWITCHES));
}

static ergon_status_t choose_domains(const struct erg_perf_request *request,
                                     struct erg_perf_code *code)
{
    const struct erg_perf_modifiers *modifiers = &request->modifiers;
    bool needs_kernel = erg_perf_happens_in_kernel(&code->attr);
    unsigned domains = request->domains ? request->domains : ERG_DOMAIN_USER;

    if (needs_kernel)
        domains |= ERG_DOMAIN_USER | ERG_DOMAIN_KERNEL;
    domains = (modifiers->domains_on ? modifiers->domains_on : domains) & ~modifiers->domains_off;
    if (!domains || (needs_kernel && !(domains & ERG_DOMAIN_KERNEL)))
        return erg_fail(request->error, ERGON_INVALID,
                        "'%s' would always read 0: its modifiers leave out %s", request->name,
                        domains ? "the kernel, where it happens" : "every domain");
    code->has_own_domains = modifiers->domains_on || modifiers->domains_off;
    if (code->pmu.role == ERG_PMU_UNCORE && !code->has_own_domains)
        return ERGON_OK;
    code->attr.exclude_user = !(domains & ERG_DOMAIN_USER);
    code->attr.exclude_kernel = !(domains & ERG_DOMAIN_KERNEL);
    code->attr.exclude_hv = !(domains & ERG_DOMAIN_HYPERVISOR);
    return ERGON_OK;
}

ergon_status_t erg_perf_emit(struct erg_perf_request *request, struct erg_perf_code code)
{
    const struct erg_perf_modifiers *modifiers = &request->modifiers;
    ergon_status_t status = choose_domains(request, &code);

    code.attr.exclude_host |= modifiers->only_guest && !modifiers->only_host;
    code.attr.exclude_guest |= modifiers->only_host && !modifiers->only_guest;
    code.attr.exclude_idle = modifiers->not_idle;
    code.cpu = modifiers->has_cpu ? modifiers->cpu : -1;
    request->event->scope = code.pmu.role == ERG_PMU_UNCORE ? ERG_SCOPE_NODE : ERG_SCOPE_THREAD;
    request->event->is_real |= code.scale != 0;
    if (status != ERGON_OK || !request->visit)
        return status;
    return request->visit(&code, request->context, request->error);
}

/* Before Linux 6.6, Arm's driver cannot be told which kind of core a generic event is for. */
static void use_arm_code(struct perf_event_attr *attr)
{
    static const uint8_t codes[PERF_COUNT_HW_MAX] = {
        [PERF_COUNT_HW_CPU_CYCLES] = 0x11,       [PERF_COUNT_HW_INSTRUCTIONS] = 0x08,
        [PERF_COUNT_HW_CACHE_REFERENCES] = 0x04, [PERF_COUNT_HW_CACHE_MISSES] = 0x03,
        [PERF_COUNT_HW_BRANCH_MISSES] = 0x10,    [PERF_COUNT_HW_BUS_CYCLES] = 0x1d,
    };

    if (attr->type == PERF_TYPE_HARDWARE && attr->config < ERG_COUNT(codes) &&
        codes[attr->config]) {
        attr->type = PERF_TYPE_RAW;
        attr->config = codes[attr->config];
    }
}

void erg_perf_aim_at_core(struct erg_perf_code *code, const struct erg_pmu *core)
{
    code->pmu = *core;
    if (erg_starts_with(core->name, "armv"))
        use_arm_code(&code->attr);
    if (code->attr.type == PERF_TYPE_RAW)
        code->attr.type = core->type;
    else
        code->attr.config |= (uint64_t)core->type << CORE_TYPE_SHIFT;
}

ergon_status_t erg_perf_emit_on_cores(struct erg_perf_request *request, struct erg_perf_code code)
{
    struct erg_core_pmus cores;
    ergon_status_t status = ERGON_OK;

    erg_core_pmus_read(&cores);
    code.pmu = cores.count ? cores.kinds[0] : (struct erg_pmu){.role = ERG_PMU_CORE};
    if (cores.count <= 1)
        return erg_perf_emit(request, code);
    for (unsigned i = 0; i < cores.count && status == ERGON_OK; i++) {
        struct erg_perf_code aimed = code;

        erg_perf_aim_at_core(&aimed, &cores.kinds[i]);
        status = erg_perf_emit(request, aimed);
    }
    return status;
}

static uint32_t parse_access(const char *letters)
{
    if (!*letters || letters[strspn(letters, "rwx")])
        return 0;
    return (strchr(letters, 'r') ? HW_BREAKPOINT_R : 0) |
           (strchr(letters, 'w') ? HW_BREAKPOINT_W : 0) |
           (strchr(letters, 'x') ? HW_BREAKPOINT_X : 0);
}

/* text is ADDRESS[/LENGTH][:rwx][:MODIFIERS]. */
static ergon_status_t encode_breakpoint(struct erg_perf_request *request, char *text)
{
    struct erg_perf_code code = {.attr = {.type = PERF_TYPE_BREAKPOINT}};
    char *length_text = strsep(&text, ":"), *address_text = strsep(&length_text, "/");
    char access[8] = "";
    uint64_t address, length;

    if (text)
        erg_format(access, sizeof access, "%.*s", (int)strcspn(text, ":"), text);
    code.attr.bp_type = parse_access(access);
    if (code.attr.bp_type)
        strsep(&text, ":");
    else
        code.attr.bp_type = HW_BREAKPOINT_RW;
    length = code.attr.bp_type == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
    if (!erg_perf_parse_number(address_text, &address) ||
        (length_text && !erg_perf_parse_number(length_text, &length)) ||
        !erg_perf_parse_modifiers(text, &request->modifiers))
        return erg_fail(request->error, ERGON_INVALID,
                        "'%s' is not a breakpoint like mem:0xADDRESS[/LENGTH][:rwx]",
                        request->name);
    code.attr.bp_addr = address;
    code.attr.bp_len = length;
    erg_format(request->event->description, sizeof request->event->description,
               "Accesses to address %s", address_text);
    return erg_perf_emit(request, code);
}

/* text is PMU/TERMS/MODIFIERS. */
static ergon_status_t encode_slashed(struct erg_perf_request *request, char *text)
{
    const char *pmu = strsep(&text, "/"), *terms = strsep(&text, "/");

    if (!text || !*pmu || !*terms)
        return erg_fail(request->error, ERGON_INVALID,
                        "'%s' is not of the form pmu/event/ or pmu/term=value,.../", request->name);
    if (!erg_perf_parse_modifiers(text, &request->modifiers))
        return refuse_modifiers(request, text);
    return erg_perf_encode_terms(request, pmu, terms);
}

static const char *without_perf_prefix(const char *name)
{
    return strncasecmp(name, "perf::", strlen("perf::")) == 0 ? name + strlen("perf::") : name;
}

static bool is_tracepoint_shaped(const char *system, const char *name)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789_-";

    return *system && *name && !system[strspn(system, letters)] && !name[strspn(name, letters)];
}

/* SYSTEM:NAME[:MODIFIERS] is tried last, since libpfm4's EVENT:MASK looks the same. */
static ergon_status_t encode_tracepoint(struct erg_perf_request *request, const char *system,
                                        char *rest)
{
    const char *name = strsep(&rest, ":");

    if (!name || !is_tracepoint_shaped(system, name))
        return ERGON_NOT_FOUND;
    if (!erg_perf_parse_modifiers(rest, &request->modifiers))
        return refuse_modifiers(request, rest);
    return erg_perf_encode_tracepoint(request, system, name);
}

/* The other PMUs come last: they are many, and their names are often the cores' too. */
static ergon_status_t encode_bare(struct erg_perf_request *request, const char *stem)
{
    ergon_status_t status = erg_perf_encode_listed(request, stem, true);

    if (status == ERGON_NOT_FOUND)
        status = erg_perf_encode_from_files(request, stem);
    if (status == ERGON_NOT_FOUND)
        status = erg_perf_encode_native(request, request->name);
    return status == ERGON_NOT_FOUND ? erg_perf_encode_listed(request, stem, false) : status;
}

/* text is NAME[:MODIFIERS], or one of libpfm4's or a tracepoint's longer forms. */
static ergon_status_t encode_plain(struct erg_perf_request *request, char *text)
{
    struct erg_perf_code code = {0};
    const char *stem = strsep(&text, ":");
    bool is_generic = erg_perf_find_generic(stem, &code.attr, request->event);
    bool has_only_modifiers = erg_perf_parse_modifiers(text, &request->modifiers);

    if (is_generic && has_only_modifiers)
        return code.attr.type == PERF_TYPE_SOFTWARE ? erg_perf_emit(request, code)
                                                    : erg_perf_emit_on_cores(request, code);
    ergon_status_t status = has_only_modifiers && !strstr(request->name, "::")
                                ? encode_bare(request, stem)
                                : erg_perf_encode_native(request, request->name);
    if (is_generic && (status == ERGON_NOT_FOUND || status == ERGON_INVALID))
        return refuse_modifiers(request, text);
    if (status == ERGON_NOT_FOUND && !has_only_modifiers)
        status = encode_tracepoint(request, stem, text);
    return status;
}

ergon_status_t erg_perf_encode(struct erg_perf_request *request)
{
    char text[ERG_EVENT_NAME_MAX];

    erg_copy(text, sizeof text, without_perf_prefix(request->name));
    if (erg_starts_with(text, "mem:"))
        return encode_breakpoint(request, text + strlen("mem:"));
    return strchr(text, '/') ? encode_slashed(request, text) : encode_plain(request, text);
}

bool erg_perf_claims(const char *name)
{
    char stem[ERG_EVENT_NAME_MAX];
    struct perf_event_attr unused;

    erg_format(stem, sizeof stem, "%.*s", (int)strcspn(name, ":"), name);
    return erg_perf_find_generic(stem, &unused, NULL) || strstr(name, "::") ||
           erg_starts_with(name, "mem:") || strchr(name, '/') != strrchr(name, '/');
}
