#include "counters/pfm.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

enum {
    /* Beyond PFM_PMU_MAX, since the installed library may be newer than its header here. */
    MOST_PMUS = 4096,
    MOST_MODELS = 8
};

static struct erg_pfm functions;
static bool is_loaded;
static const char *models[MOST_MODELS];

static bool bind_functions(void *library)
{
#define BIND(name) (functions.name = dlsym(library, "pfm_" #name))
    return BIND(get_pmu_info) && BIND(find_event) && BIND(get_event_next) && BIND(get_event_info) &&
           BIND(get_event_attr_info) && BIND(get_os_event_encoding);
#undef BIND
}

static bool next_pmu(int *cursor, pfm_pmu_info_t *info)
{
    while (++*cursor < MOST_PMUS) {
        *info = (pfm_pmu_info_t){.size = PFM_PMU_INFO_ABI0};
        int result = functions.get_pmu_info((pfm_pmu_t)*cursor, info);

        if (result == PFM_SUCCESS)
            return true;
        if (result == PFM_ERR_INVAL)
            break;
    }
    return false;
}

static void load(void)
{
    int saved = errno, cursor = 0;
    void *library = dlopen("libpfm.so.4", RTLD_LAZY | RTLD_LOCAL);
    __typeof__(pfm_initialize) *initialize = library ? dlsym(library, "pfm_initialize") : NULL;
    pfm_pmu_info_t pmu;

    is_loaded = initialize && bind_functions(library) && initialize() == PFM_SUCCESS;
    for (size_t count = 0; is_loaded && count < MOST_MODELS && next_pmu(&cursor, &pmu);) {
        if (pmu.is_present && pmu.type == PFM_PMU_TYPE_CORE)
            models[count++] = pmu.name;
    }
    errno = saved;
}

const struct erg_pfm *erg_pfm(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load);
    return is_loaded ? &functions : NULL;
}

bool erg_pfm_next_pmu(int *cursor, pfm_pmu_info_t *info)
{
    return erg_pfm() && next_pmu(cursor, info);
}

const char *erg_cpu_model(size_t index)
{
    return erg_pfm() && index < MOST_MODELS ? models[index] : NULL;
}
