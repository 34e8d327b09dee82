/* RAPL through perf's power PMU, which extends the counters to 64 bits. */
#include <stdlib.h>
#include <string.h>

#include "base/cpu_list.h"
#include "base/sysroot.h"
#include "base/text.h"
#include "sources/rapl/cpus.h"
#include "sources/rapl/words.h"

#define PMU "/sys/bus/event_source/devices/power"

static const char *const event_names[ERG_RAPL_OTHER] = {
    [ERG_RAPL_PACKAGE] = "pkg", [ERG_RAPL_CORE] = "cores", [ERG_RAPL_UNCORE] = "gpu",
    [ERG_RAPL_DRAM] = "ram",    [ERG_RAPL_PSYS] = "psys",
};

/* A number like 2.3e-10, in any locale; 0 if it is none. */
static double parse_scale(char *text)
{
    char *mark = strpbrk(text, "eE");
    long exponent = mark ? strtol(mark + 1, NULL, 10) : 0;
    double scale;

    if (mark)
        *mark = '\0';
    if (!erg_parse_decimal(text, &scale) || labs(exponent) > 30)
        return 0;
    for (long i = 0; i < labs(exponent); i++)
        scale = exponent < 0 ? scale / 10 : scale * 10;
    return scale;
}

static bool read_rule(enum erg_rapl_plane plane, struct erg_word_rule *rule)
{
    char terms[64], scale[64];

    if (!erg_sys_read_text(terms, sizeof terms, PMU "/events/energy-%s", event_names[plane]) ||
        !erg_sys_read_text(scale, sizeof scale, PMU "/events/energy-%s.scale",
                           event_names[plane]) ||
        !erg_starts_with(terms, "event="))
        return false;
    rule->address = strtoull(terms + strlen("event="), NULL, 0);
    double joules = parse_scale(scale);
    if (joules > 0)
        erg_word_rule_for_energy(rule, plane, joules);
    return joules > 0;
}

static void find_cpus(const char *mask, struct erg_rapl_cpus *cpus)
{
    struct erg_rapl_model model = erg_rapl_model();

    for (int first, last; erg_cpu_list_next(&mask, &first, &last);) {
        for (int cpu = first; cpu <= last && cpu < 1 << 16; cpu++)
            erg_rapl_cpus_add(cpus, cpu, &model);
    }
    erg_rapl_cpus_finish(cpus);
}

static bool list(erg_rapl_visitor *visit, void *context)
{
    struct erg_rapl_cpus cpus = {0};
    char mask[1024];
    uint64_t type;

    if (!erg_sys_read_u64(&type, PMU "/type") ||
        !erg_sys_read_text(mask, sizeof mask, PMU "/cpumask"))
        return true;
    find_cpus(mask, &cpus);
    for (unsigned i = 0; i < cpus.count; i++) {
        for (int plane = 0; plane < ERG_RAPL_OTHER; plane++) {
            struct erg_word_rule rule = {.perf_type = type, .cpu = cpus.cpus[i].number, .bits = 64};
            struct erg_rapl_domain domain = {.plane = plane, .place = cpus.cpus[i].place};

            if ((plane == ERG_RAPL_PSYS && i > 0) || !read_rule(plane, &rule))
                continue;
            erg_word_to_event(&rule, "", &domain.event);
            if (!visit(&domain, context))
                return false;
        }
    }
    return true;
}

static bool take_first(struct erg_rapl_domain *domain, void *context)
{
    memcpy(context, domain->event.code, sizeof(struct erg_word_rule));
    return false;
}

static ergon_status_t probe(struct erg_error *error)
{
    struct erg_word_rule rule = {0};
    int fd;

    if (list(take_first, &rule))
        return ERGON_NOT_FOUND;
    ergon_status_t status = erg_word_open_perf(&rule, &fd, error);
    erg_close(fd);
    return status;
}

const struct erg_rapl_route erg_rapl_by_perf = {.probe = probe, .list = list};
