/* Reading options. Some arrive as the result, and the others in the union. */
#include "compat/papi/abi.h"
#include "compat/papi/clocks.h"
#include "compat/papi/components.h"
#include "compat/papi/failure.h"
#include "compat/papi/library.h"
#include "compat/papi/sets.h"

static int get_for_set(int handle, int which, PAPI_option_t *option)
{
    struct erg_papi_set *set;
    int result = erg_papi_set_get(handle, &set);

    if (result != PAPI_OK)
        return result;
    const struct erg_papi_options options =
        set->component < 0 ? erg_papi_with_defaults(&set->options, 0) : set->options;
    switch (which) {
    case PAPI_DOMAIN:
        option->domain.domain = options.domain;
        return PAPI_OK;
    case PAPI_GRANUL:
        option->granularity.granularity = options.granularity;
        return PAPI_OK;
    case PAPI_INHERIT:
        option->inherit.inherit = options.inherit;
        return PAPI_OK;
    case PAPI_ATTACH:
    case PAPI_DETACH:
        option->attach.tid = (unsigned long)options.tid;
        return (bool)(options.modes & PAPI_ATTACHED) == (which == PAPI_ATTACH);
    case PAPI_CPU_ATTACH:
        option->cpu.cpu_num = (unsigned)options.cpu;
        return (bool)(options.modes & PAPI_CPU_ATTACHED);
    case PAPI_MULTIPLEX:
        option->multiplex.ns = erg_papi_timer().ns;
        option->multiplex.flags = options.multiplex_flags;
        return (bool)(options.modes & PAPI_MULTIPLEXING);
    default:
        return erg_papi_fail(PAPI_EINVAL, "%d is not an option that can be read", which);
    }
}

static int get_into(int which, PAPI_option_t *option, int component)
{
    int handle;

    if (!option)
        return erg_papi_null_argument("the option");
    if (erg_papi_handle_in(which, option, &handle))
        return get_for_set(handle, which, option);
    switch (which) {
    case PAPI_DEBUG:
        option->debug = erg_papi_debug;
        return PAPI_OK;
    case PAPI_DEF_MPX_NS:
        option->multiplex.ns = erg_papi_timer().ns;
        return PAPI_OK;
    case PAPI_DEF_ITIMER:
    case PAPI_DEF_ITIMER_NS:
        option->itimer = erg_papi_timer();
        return PAPI_OK;
    case PAPI_PRELOAD:
        option->preload = (PAPI_preload_info_t){"LD_PRELOAD", ' ', "LD_LIBRARY_PATH", ':'};
        return PAPI_OK;
    case PAPI_HWINFO:
        option->hw_info = (PAPI_hw_info_t *)PAPI_get_hardware_info();
        return PAPI_OK;
    case PAPI_EXEINFO:
        option->exe_info = (PAPI_exe_info_t *)PAPI_get_executable_info();
        return PAPI_OK;
    case PAPI_SHLIBINFO:
        option->shlib_info = (PAPI_shlib_info_t *)PAPI_get_shared_lib_info();
        return option->shlib_info ? PAPI_OK : PAPI_ENOMEM;
    case PAPI_COMPONENTINFO:
        option->cmp_info = (PAPI_component_info_t *)PAPI_get_component_info(component);
        return option->cmp_info ? PAPI_OK : PAPI_ENOMEM;
    default:
        return erg_papi_fail(PAPI_EINVAL, "%d is not an option that can be read", which);
    }
}

int PAPI_get_cmp_opt(int which, PAPI_option_t *option, int component)
{
    if (component < 0 || component >= PAPI_num_components())
        return erg_papi_fail(PAPI_ECMP, "none has the index %d", component);
    switch (which) {
    case PAPI_MAX_HWCTRS:
        /* PaRSEC adds no more events than this, and the kernel's own need no PMU. */
        return erg_papi_counter_count(component, component == 0 && PAPI_num_hwctrs() == 0);
    case PAPI_MAX_MPX_CTRS:
        return erg_papi_counter_count(component, true);
    case PAPI_DEFDOM:
        return erg_papi_defaults(component).domain;
    case PAPI_DEFGRN:
        return erg_papi_defaults(component).granularity;
    default:
        return get_into(which, option, component);
    }
}

int PAPI_get_opt(int which, PAPI_option_t *option)
{
    if (which == PAPI_LIB_VERSION)
        return erg_papi_version;
    int result = which == PAPI_DEBUG ? PAPI_OK : erg_papi_require_init();
    if (result != PAPI_OK)
        return result;
    if (which == PAPI_CLOCKRATE)
        return erg_papi_mhz();
    if (which == PAPI_MAX_HWCTRS)
        return PAPI_num_hwctrs(); /* PAPI's utilities print this one */
    if (which == PAPI_MAX_CPUS)
        return PAPI_get_hardware_info()->ncpu;
    return PAPI_get_cmp_opt(which, option, 0);
}

int PAPI_num_cmp_hwctrs(int component)
{
    int result = PAPI_get_cmp_opt(PAPI_MAX_MPX_CTRS, NULL, component);

    return result < 0 ? result : erg_papi_counter_count(component, false);
}

int PAPI_num_hwctrs(void)
{
    return PAPI_num_cmp_hwctrs(0);
}

int PAPI_get_multiplex(int handle)
{
    PAPI_option_t option = {.multiplex.eventset = handle};

    return get_for_set(handle, PAPI_MULTIPLEX, &option) > 0;
}
