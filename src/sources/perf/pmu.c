#include "sources/perf/pmu.h"

#include <limits.h>
#include <linux/perf_event.h>
#include <string.h>
#include <unistd.h>

#include "base/cpu_list.h"
#include "base/memory.h"
#include "base/sysroot.h"
#include "base/text.h"

enum {
    MOST_PMUS = 4096
};

static bool has_file(const char *pmu, const char *file)
{
    char path[PATH_MAX];

    return access(erg_sys_path(path, ERG_PMU_FOLDER "/%s/%s", pmu, file), F_OK) == 0;
}

static enum erg_pmu_role role_of(const char *name, uint64_t type)
{
    if (strcmp(name, "cpu") == 0 || has_file(name, "cpus"))
        return ERG_PMU_CORE;
    if (has_file(name, "cpumask"))
        return ERG_PMU_UNCORE;
    return type < PERF_TYPE_MAX ? ERG_PMU_SOFTWARE : ERG_PMU_OTHER;
}

bool erg_pmu_read(const char *name, struct erg_pmu *pmu)
{
    uint64_t type;

    if (!erg_copy(pmu->name, sizeof pmu->name, name) ||
        !erg_sys_read_u64(&type, ERG_PMU_FOLDER "/%s/type", name) || type > UINT32_MAX)
        return false;
    pmu->type = (uint32_t)type;
    pmu->role = role_of(name, type);
    return true;
}

/* A server has hundreds of PMUs, so they are read once for each root. A table is never freed. */
struct table {
    uint64_t root;
    unsigned count;
    struct erg_pmu pmus[MOST_PMUS];
};

static bool insert_by_name(const char *name, void *context)
{
    struct table *table = context;
    struct erg_pmu pmu;
    unsigned at = table->count;

    if (!erg_pmu_read(name, &pmu))
        return true;
    for (; at > 0 && strverscmp(table->pmus[at - 1].name, name) > 0; at--)
        table->pmus[at] = table->pmus[at - 1];
    table->pmus[at] = pmu;
    return ++table->count < MOST_PMUS;
}

static const struct table *get_table(void)
{
    static struct table *latest;
    struct table *table = ERG_ACQUIRE(latest);
    uint64_t root = erg_hash(erg_sysroot());

    if ((table && table->root == root) || !(table = erg_pages_alloc(sizeof *table)))
        return table;
    table->root = root;
    /* Out of descriptors, the folder only looks empty. */
    if (!erg_sys_list(insert_by_name, table, ERG_PMU_FOLDER) || table->count == 0) {
        erg_pages_free(table, sizeof *table);
        return NULL;
    }
    ERG_PUBLISH(latest, table);
    return table;
}

bool erg_pmu_list(erg_pmu_visitor *visit, void *context)
{
    const struct table *table = get_table();

    for (unsigned i = 0; table && i < table->count; i++) {
        if (!visit(&table->pmus[i], context))
            return false;
    }
    return true;
}

static bool take_if_same_type(const struct erg_pmu *pmu, void *context)
{
    struct erg_pmu *wanted = context;

    if (pmu->type != wanted->type)
        return true;
    *wanted = *pmu;
    return false;
}

bool erg_pmu_of_type(uint32_t type, struct erg_pmu *pmu)
{
    pmu->type = type;
    return !erg_pmu_list(take_if_same_type, pmu);
}

static bool insert_if_core(const struct erg_pmu *pmu, void *context)
{
    struct erg_core_pmus *cores = context;
    unsigned at = cores->count;

    if (pmu->role != ERG_PMU_CORE)
        return true;
    for (; at > 0 && cores->kinds[at - 1].type > pmu->type; at--)
        cores->kinds[at] = cores->kinds[at - 1];
    cores->kinds[at] = *pmu;
    return ++cores->count < ERG_MOST_CORE_KINDS;
}

void erg_core_pmus_read(struct erg_core_pmus *cores)
{
    /* Where there is a "cpu", that saves reading the others. */
    cores->count = erg_pmu_read("cpu", &cores->kinds[0]);
    if (cores->count == 0)
        erg_pmu_list(insert_if_core, cores);
}

int erg_pmu_family_length(const char *name)
{
    const char *last = strrchr(name, '_');
    bool is_numbered = last && last[1] && last[1 + strspn(last + 1, "0123456789")] == '\0';

    return (int)(is_numbered ? (size_t)(last - name) : strlen(name));
}

/* Only '*' is special. fnmatch may allocate. */
static bool is_glob_of(const char *pattern, const char *name)
{
    const char *star = NULL, *resume = NULL;

    while (*name) {
        if (*pattern == '*') {
            star = ++pattern;
            resume = name;
        } else if (*pattern == *name) {
            pattern++;
            name++;
        } else if (star) {
            pattern = star;
            name = ++resume;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

static bool is_name_or_family(const char *pattern, const char *name)
{
    size_t family = erg_pmu_family_length(name);

    return is_glob_of(pattern, name) ||
           (strlen(pattern) == family && strncmp(pattern, name, family) == 0);
}

bool erg_pmu_matches(const struct erg_pmu *pmu, const char *pattern)
{
    if (pmu->role == ERG_PMU_CORE && strcmp(pattern, "cpu") == 0)
        return true;
    return is_name_or_family(pattern, pmu->name) ||
           (erg_starts_with(pmu->name, "uncore_") &&
            is_name_or_family(pattern, pmu->name + strlen("uncore_")));
}

struct wanted_event {
    const char *pmu;
    char terms[32];
    bool is_listed;
};

static bool look_for_terms(const char *name, void *context)
{
    struct wanted_event *wanted = context;
    char terms[sizeof wanted->terms];

    wanted->is_listed =
        erg_sys_read_text(terms, sizeof terms, ERG_PMU_FOLDER "/%s/events/%s", wanted->pmu, name) &&
        strcmp(terms, wanted->terms) == 0;
    return !wanted->is_listed;
}

bool erg_pmu_disowns(const struct erg_pmu *core, uint64_t config)
{
    struct wanted_event wanted = {.pmu = core->name};

    /* The common events are 0 to 0x3f and 0x4000 to 0x403f. */
    if (!erg_starts_with(core->name, "armv") || config & ~UINT64_C(0x403f))
        return false;
    erg_format(wanted.terms, sizeof wanted.terms, "event=0x%04x", (unsigned)config);
    return erg_sys_list(look_for_terms, &wanted, ERG_PMU_FOLDER "/%s/events", core->name) &&
           !wanted.is_listed;
}

void erg_pmu_cpus(const struct erg_pmu *pmu, char *list)
{
    const char *file = pmu->role == ERG_PMU_UNCORE ? "cpumask" : "cpus";

    if (pmu->name[0] &&
        erg_sys_read_text(list, ERG_CPU_LIST_MAX, ERG_PMU_FOLDER "/%s/%s", pmu->name, file))
        return;
    if (!erg_sys_read_text(list, ERG_CPU_LIST_MAX, "/sys/devices/system/cpu/online"))
        erg_format(list, ERG_CPU_LIST_MAX, "0-%ld", sysconf(_SC_NPROCESSORS_ONLN) - 1);
}

int erg_range_list_next(const char *list, int after)
{
    int first, last;

    while (erg_cpu_list_next(&list, &first, &last)) {
        if (last > after)
            return ERG_MAX(first, after + 1);
    }
    return -1;
}
