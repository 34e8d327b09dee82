/*
 * The PAPI 7 interface, as Ergon provides it. Unless a comment says otherwise, a function that
 * returns int returns PAPI_OK or a negative error code, and a call that fails changes nothing.
 */
#ifndef _PAPI
#define _PAPI

/* Programs written for PAPI count on getting these three. */
#include <limits.h>
#include <signal.h>
#include <sys/types.h>

#include "papi_types.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The library */

/* Pass PAPI_VER_CURRENT; success returns it. */
int PAPI_library_init(int version);
int PAPI_is_initialized(void);
void PAPI_shutdown(void);
int PAPI_set_debug(int level);

/* NULL for an unknown code. For the calling thread's latest failure, the text gives the cause. */
char *PAPI_strerror(int code);
void PAPI_perror(const char *prefix);
#define PAPI_descr_error(code) PAPI_strerror(code)

/* Components, numbered from 0, which is perf_event. Disable one before PAPI_library_init. */

int PAPI_num_components(void);
int PAPI_get_component_index(const char *name);
const PAPI_component_info_t *PAPI_get_component_info(int component);
int PAPI_disable_component(int component);
int PAPI_disable_component_by_name(const char *name);
int PAPI_num_cmp_hwctrs(int component);
int PAPI_num_hwctrs(void);

/* Events */

int PAPI_event_name_to_code(const char *name, int *code);
/* name has room for PAPI_MAX_STR_LEN bytes. */
int PAPI_event_code_to_name(int code, char *name);
int PAPI_get_event_info(int code, PAPI_event_info_t *info);
int PAPI_get_event_component(int code);
#define PAPI_COMPONENT_INDEX(code) PAPI_get_event_component(code)

/* PAPI_OK only if the event really opens here. */
int PAPI_query_event(int code);
int PAPI_query_named_event(const char *name);

/* Start with PAPI_ENUM_FIRST and a code of PAPI_PRESET_MASK, PAPI_NATIVE_MASK or PAPI_UE_MASK. */
int PAPI_enum_event(int *code, int modifier);
int PAPI_enum_cmp_event(int *code, int modifier, int component);

/* Building an event set */

/* *set must be PAPI_NULL before the first, and is so again after the second. */
int PAPI_create_eventset(int *set);
int PAPI_destroy_eventset(int *set);
int PAPI_cleanup_eventset(int set);
int PAPI_assign_eventset_component(int set, int component);
int PAPI_get_eventset_component(int set);
int PAPI_add_event(int set, int code);
int PAPI_add_named_event(int set, const char *name);
int PAPI_remove_event(int set, int code);
int PAPI_remove_named_event(int set, const char *name);

/* A positive result is the number of events that were done before one failed. */
int PAPI_add_events(int set, int *codes, int count);
int PAPI_remove_events(int set, int *codes, int count);

int PAPI_num_events(int set);
/* *count holds the array's length on the way in, and the number of events on the way out. */
int PAPI_list_events(int set, int *codes, int *count);
int PAPI_state(int set, int *state);

/* Counting. values has one element for each event, in the order of adding. */

int PAPI_start(int set);
int PAPI_read(int set, long long *values);
int PAPI_read_ts(int set, long long *values, long long *cycles);
/* Adds the counts to values, and counts on from zero. */
int PAPI_accum(int set, long long *values);
int PAPI_reset(int set);
int PAPI_write(int set, long long *values);
/* values may be NULL. */
int PAPI_stop(int set, long long *values);

/* Options */

int PAPI_get_opt(int which, PAPI_option_t *option);
int PAPI_get_cmp_opt(int which, PAPI_option_t *option, int component);
int PAPI_set_opt(int which, PAPI_option_t *option);
int PAPI_attach(int set, unsigned long tid);
int PAPI_detach(int set);
int PAPI_multiplex_init(void);
int PAPI_set_multiplex(int set);
int PAPI_get_multiplex(int set);

/* Defaults for the sets that are made afterwards. */
int PAPI_set_domain(int domain);
int PAPI_set_cmp_domain(int domain, int component);
int PAPI_set_granularity(int granularity);
int PAPI_set_cmp_granularity(int granularity, int component);

/* Overflow and profiling. A threshold of 0 turns either off. */

int PAPI_overflow(int set, int code, int threshold, int flags, PAPI_overflow_handler_t handler);
int PAPI_get_overflow_event_index(int set, long long vector, int *indexes, int *count);
int PAPI_profil(void *buckets, unsigned size, vptr_t start, unsigned scale, int set, int code,
                int threshold, int flags);
int PAPI_sprofil(PAPI_sprofil_t *histograms, int count, int set, int code, int threshold,
                 int flags);

/* Threads */

int PAPI_thread_init(unsigned long (*identify)(void));
unsigned long PAPI_thread_id(void);
int PAPI_register_thread(void);
int PAPI_unregister_thread(void);
int PAPI_list_threads(unsigned long *ids, int *count);
int PAPI_set_thr_specific(int tag, void *pointer);
int PAPI_get_thr_specific(int tag, void **pointer);
int PAPI_lock(int lock);
int PAPI_unlock(int lock);

/* Clocks: real is elapsed time, virt is the calling thread's CPU time. */

long long PAPI_get_real_cyc(void);
long long PAPI_get_real_nsec(void);
long long PAPI_get_real_usec(void);
long long PAPI_get_virt_cyc(void);
long long PAPI_get_virt_nsec(void);
long long PAPI_get_virt_usec(void);

/* The machine and the process */

const PAPI_hw_info_t *PAPI_get_hardware_info(void);
const PAPI_exe_info_t *PAPI_get_executable_info(void);
const PAPI_shlib_info_t *PAPI_get_shared_lib_info(void);
int PAPI_get_dmem_info(PAPI_dmem_info_t *memory);
int PAPI_enum_dev_type(int filter, void **type);
int PAPI_get_dev_type_attr(void *type, PAPI_dev_type_attr_e attribute, void *value);
int PAPI_get_dev_attr(void *type, int device, PAPI_dev_attr_e attribute, void *value);

/* Rates. The first call starts counting; each later one covers the time since the one before. */

int PAPI_ipc(float *real_s, float *cpu_s, long long *instructions, float *per_cycle);
int PAPI_flips_rate(int code, float *real_s, float *cpu_s, long long *count, float *per_us);
int PAPI_flops_rate(int code, float *real_s, float *cpu_s, long long *count, float *per_us);
int PAPI_epc(int code, float *real_s, float *cpu_s, long long *reference_cycles, long long *cycles,
             long long *count, float *per_cycle);
int PAPI_rate_stop(void);

/* Regions, which count the events in PAPI_EVENTS and are written out when the program ends. */

int PAPI_hl_region_begin(const char *name);
int PAPI_hl_read(const char *name);
int PAPI_hl_region_end(const char *name);
int PAPI_hl_stop(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
