#include "counters/metrics/cpu.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/sysroot.h"
#include "base/text.h"
#include "counters/metrics/metrics.h"

#define CPUS "/sys/devices/system/cpu"
#define PMUS "/sys/bus/event_source/devices"

/* The fields that we need come first in /proc/cpuinfo. */
struct cpuinfo {
    char text[1024];
};

static void read_cpuinfo(struct cpuinfo *info)
{
    if (!erg_sys_read_text(info->text, sizeof info->text, "/proc/cpuinfo"))
        info->text[0] = '\0';
}

/* The text after "KEY : ", up to the end of the file, or NULL. */
static const char *field(const struct cpuinfo *info, const char *key)
{
    for (const char *at = info->text; (at = strstr(at, key)); at++) {
        const char *rest = at + strlen(key);

        rest += strspn(rest, " \t");
        if ((at == info->text || at[-1] == '\n') && *rest == ':')
            return rest + 1 + strspn(rest + 1, " \t");
    }
    return NULL;
}

static unsigned long number(const struct cpuinfo *info, const char *key)
{
    const char *text = field(info, key);

    return text ? strtoul(text, NULL, 0) : 0;
}

static void format_arm_id(char *id, uint64_t main_id)
{
    erg_format(id, ERG_CPU_ID_SIZE, "0x%016" PRIx64, main_id & ~(uint64_t)0x00f0000f);
}

const char *erg_cpu_id(char id[ERG_CPU_ID_SIZE], unsigned cpu)
{
    struct cpuinfo info;
    const char *text;

    if (erg_sys_read_text(id, ERG_CPU_ID_SIZE, CPUS "/cpu%u/regs/identification/midr_el1", cpu)) {
        format_arm_id(id, strtoull(id, NULL, 16));
        return id;
    }
    id[0] = '\0';
    read_cpuinfo(&info);
    if ((text = field(&info, "vendor_id"))) {
        erg_format(id, ERG_CPU_ID_SIZE, "%.*s-%lu-%lX-%lX", (int)strcspn(text, "\n"), text,
                   number(&info, "cpu family"), number(&info, "model"), number(&info, "stepping"));
    } else if (cpu == 0 && field(&info, "CPU implementer")) {
        format_arm_id(id, number(&info, "CPU implementer") << 24 | 0xf << 16 |
                              number(&info, "CPU part") << 4);
    } else if ((text = field(&info, "revision")) && (text = strstr(text, "(pvr "))) {
        char *rest;
        unsigned long version = strtoul(text + strlen("(pvr "), &rest, 16);

        erg_format(id, ERG_CPU_ID_SIZE, "0x%04lx%04lx", version, strtoul(rest, NULL, 16));
    }
    return id;
}

struct core_pmus {
    erg_core_pmu_visitor *visit;
    void *context;
    unsigned count;
};

static bool visit_if_core(const char *pmu, void *context)
{
    struct core_pmus *pmus = context;
    char cpus[32];

    if (erg_sys_read_text(cpus, sizeof cpus, PMUS "/%s/cpus", pmu) && *cpus) {
        pmus->count++;
        if (pmus->visit)
            pmus->visit(pmu, strtoul(cpus, NULL, 10), pmus->context);
    }
    return true;
}

unsigned erg_core_pmus_visit(erg_core_pmu_visitor *visit, void *context)
{
    struct core_pmus pmus = {visit, context, 0};

    erg_sys_list(visit_if_core, &pmus, PMUS);
    return pmus.count;
}

static int64_t read_max_hz(void)
{
    struct cpuinfo info;
    uint64_t khz;

    if (erg_sys_read_u64(&khz, CPUS "/cpu0/cpufreq/cpuinfo_max_freq"))
        return (int64_t)(khz * 1000);
    read_cpuinfo(&info);
    int64_t mhz = (int64_t)ERG_MAX(number(&info, "cpu MHz"), number(&info, "clock"));
    return mhz > 0 ? mhz * 1000000 : -1;
}

static int64_t read_line_bytes(void)
{
    uint64_t bytes;

    if (erg_sys_read_u64(&bytes, CPUS "/cpu0/cache/index0/coherency_line_size") && bytes > 0)
        return (int64_t)bytes;
    long own = *erg_sysroot() ? -1 : sysconf(_SC_LEVEL1_DCACHE_LINESIZE);
    return own > 0 ? own : -1;
}

static int64_t read_smt(void)
{
    uint64_t active;

    return erg_sys_read_u64(&active, CPUS "/smt/active") && active;
}

static int64_t read_sve_quadwords(void)
{
    int own = *erg_sysroot() ? -1 : prctl(PR_SVE_GET_VL);
    uint64_t bytes;

    if (own > 0)
        return (own & PR_SVE_VL_LEN_MASK) / 16;
    return erg_sys_read_u64(&bytes, "/proc/sys/abi/sve_default_vector_length") ? (int64_t)bytes / 16
                                                                               : -1;
}

const struct erg_constant *erg_constant_named(const char *name)
{
    static const struct erg_constant constants[] = {
        {ERG_METRIC_MAX_HZ, "the highest clock rate", read_max_hz},
        {"line_bytes", "the size of a cache line", read_line_bytes},
        {"smt", "whether threads share cores", read_smt},
        {"sve_quadwords", "the length of an SVE vector", read_sve_quadwords},
    };

    for (size_t i = 0; i < ERG_COUNT(constants); i++) {
        if (strcasecmp(name, constants[i].name) == 0)
            return &constants[i];
    }
    return NULL;
}
