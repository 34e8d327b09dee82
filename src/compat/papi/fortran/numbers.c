/* The Fortran routines that only pass numbers on. The last argument takes the C result. */
#include "compat/papi/fortran/routine.h"
#include "compat/papi/options.h"

ROUTINE(accum, ACCUM, int *set, long long *values, int *result)
{
    *result = PAPI_accum(*set, values);
}

ROUTINE(add_event, ADD_EVENT, int *set, int *code, int *result)
{
    *result = PAPI_add_event(*set, *code);
}

ROUTINE(add_events, ADD_EVENTS, int *set, int *codes, int *count, int *result)
{
    *result = PAPI_add_events(*set, codes, *count);
}

ROUTINE(assign_eventset_component, ASSIGN_EVENTSET_COMPONENT, int *set, int *component, int *result)
{
    *result = PAPI_assign_eventset_component(*set, *component);
}

ROUTINE(cleanup_eventset, CLEANUP_EVENTSET, int *set, int *result)
{
    *result = PAPI_cleanup_eventset(*set);
}

ROUTINE(create_eventset, CREATE_EVENTSET, int *set, int *result)
{
    *result = PAPI_create_eventset(set);
}

ROUTINE(destroy_eventset, DESTROY_EVENTSET, int *set, int *result)
{
    *result = PAPI_destroy_eventset(set);
}

ROUTINE(enum_event, ENUM_EVENT, int *code, int *modifier, int *result)
{
    *result = PAPI_enum_event(code, *modifier);
}

ROUTINE(epc, EPC, int *code, float *real_s, float *cpu_s, long long *reference, long long *cycles,
        long long *count, float *rate, int *result)
{
    *result = PAPI_epc(*code, real_s, cpu_s, reference, cycles, count, rate);
}

ROUTINE(flips_rate, FLIPS_RATE, int *code, float *real_s, float *cpu_s, long long *count,
        float *rate, int *result)
{
    *result = PAPI_flips_rate(*code, real_s, cpu_s, count, rate);
}

ROUTINE(flops_rate, FLOPS_RATE, int *code, float *real_s, float *cpu_s, long long *count,
        float *rate, int *result)
{
    *result = PAPI_flops_rate(*code, real_s, cpu_s, count, rate);
}

ROUTINE(get_clockrate, GET_CLOCKRATE, int *result)
{
    *result = PAPI_get_opt(PAPI_CLOCKRATE, NULL);
}

ROUTINE(get_dmem_info, GET_DMEM_INFO, PAPI_dmem_info_t *memory, int *result)
{
    *result = PAPI_get_dmem_info(memory);
}

ROUTINE(get_multiplex, GET_MULTIPLEX, int *set, int *result)
{
    *result = PAPI_get_multiplex(*set);
}

ROUTINE(get_real_cyc, GET_REAL_CYC, long long *result)
{
    *result = PAPI_get_real_cyc();
}

ROUTINE(get_real_nsec, GET_REAL_NSEC, long long *result)
{
    *result = PAPI_get_real_nsec();
}

ROUTINE(get_real_usec, GET_REAL_USEC, long long *result)
{
    *result = PAPI_get_real_usec();
}

ROUTINE(get_virt_cyc, GET_VIRT_CYC, long long *result)
{
    *result = PAPI_get_virt_cyc();
}

ROUTINE(get_virt_usec, GET_VIRT_USEC, long long *result)
{
    *result = PAPI_get_virt_usec();
}

ROUTINE(hl_stop, HL_STOP, int *result)
{
    *result = PAPI_hl_stop();
}

ROUTINE(ipc, IPC, float *real_s, float *cpu_s, long long *count, float *rate, int *result)
{
    *result = PAPI_ipc(real_s, cpu_s, count, rate);
}

ROUTINE(is_initialized, IS_INITIALIZED, int *result)
{
    *result = PAPI_is_initialized();
}

ROUTINE(library_init, LIBRARY_INIT, int *result)
{
    *result = PAPI_library_init(*result);
}

ROUTINE(list_events, LIST_EVENTS, int *set, int *codes, int *count, int *result)
{
    *result = PAPI_list_events(*set, codes, count);
}

ROUTINE(lock, LOCK, int *which, int *result)
{
    *result = PAPI_lock(*which);
}

ROUTINE(multiplex_init, MULTIPLEX_INIT, int *result)
{
    *result = PAPI_multiplex_init();
}

ROUTINE(num_cmp_hwctrs, NUM_CMP_HWCTRS, int *component, int *result)
{
    *result = PAPI_num_cmp_hwctrs(*component);
}

ROUTINE(num_events, NUM_EVENTS, int *set, int *result)
{
    *result = PAPI_num_events(*set);
}

ROUTINE(num_hwctrs, NUM_HWCTRS, int *result)
{
    *result = PAPI_num_hwctrs();
}

ROUTINE(query_event, QUERY_EVENT, int *code, int *result)
{
    *result = PAPI_query_event(*code);
}

ROUTINE(rate_stop, RATE_STOP, int *result)
{
    *result = PAPI_rate_stop();
}

ROUTINE(read, READ, int *set, long long *values, int *result)
{
    *result = PAPI_read(*set, values);
}

ROUTINE(read_ts, READ_TS, int *set, long long *values, long long *cycles, int *result)
{
    *result = PAPI_read_ts(*set, values, cycles);
}

ROUTINE(register_thread, REGISTER_THREAD, int *result)
{
    *result = PAPI_register_thread();
}

ROUTINE(remove_event, REMOVE_EVENT, int *set, int *code, int *result)
{
    *result = PAPI_remove_event(*set, *code);
}

ROUTINE(remove_events, REMOVE_EVENTS, int *set, int *codes, int *count, int *result)
{
    *result = PAPI_remove_events(*set, codes, *count);
}

ROUTINE(reset, RESET, int *set, int *result)
{
    *result = PAPI_reset(*set);
}

ROUTINE(set_cmp_domain, SET_CMP_DOMAIN, int *domain, int *component, int *result)
{
    *result = PAPI_set_cmp_domain(*domain, *component);
}

ROUTINE(set_cmp_granularity, SET_CMP_GRANULARITY, int *granularity, int *component, int *result)
{
    *result = PAPI_set_cmp_granularity(*granularity, *component);
}

ROUTINE(set_debug, SET_DEBUG, int *level, int *result)
{
    *result = PAPI_set_debug(*level);
}

ROUTINE(set_domain, SET_DOMAIN, int *domain, int *result)
{
    *result = PAPI_set_domain(*domain);
}

ROUTINE(set_event_domain, SET_EVENT_DOMAIN, int *set, int *domain, int *result)
{
    *result = PAPI_set_opt(PAPI_DOMAIN, &(PAPI_option_t){.domain = {0, *set, *domain}});
}

ROUTINE(set_granularity, SET_GRANULARITY, int *granularity, int *result)
{
    *result = PAPI_set_granularity(*granularity);
}

ROUTINE(set_inherit, SET_INHERIT, int *inherit, int *result)
{
    *result = erg_papi_inherit_by_default(*inherit);
}

ROUTINE(set_multiplex, SET_MULTIPLEX, int *set, int *result)
{
    *result = PAPI_set_multiplex(*set);
}

ROUTINE(start, START, int *set, int *result)
{
    *result = PAPI_start(*set);
}

ROUTINE(state, STATE, int *set, int *bits, int *result)
{
    *result = PAPI_state(*set, bits);
}

ROUTINE(stop, STOP, int *set, long long *values, int *result)
{
    *result = PAPI_stop(*set, values);
}

ROUTINE(thread_id, THREAD_ID, unsigned long *result)
{
    *result = PAPI_thread_id();
}

ROUTINE(thread_init, THREAD_INIT, unsigned long (*identify)(void), int *result)
{
    *result = PAPI_thread_init(identify);
}

ROUTINE(unlock, UNLOCK, int *which, int *result)
{
    *result = PAPI_unlock(*which);
}

ROUTINE(unregister_thread, UNREGISTER_THREAD, int *result)
{
    *result = PAPI_unregister_thread();
}

/* PAPI has this misspelling too. */
ROUTINE(unregster_thread, UNREGSTER_THREAD, int *result)
{
    *result = PAPI_unregister_thread();
}

ROUTINE(write, WRITE, int *set, long long *values, int *result)
{
    *result = PAPI_write(*set, values);
}

ROUTINE(shutdown, SHUTDOWN, void)
{
    PAPI_shutdown();
}
