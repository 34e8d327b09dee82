/* Starting and ending the library. Starting opens and reads nothing: every part waits for a use. */
#include "compat/papi/library.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "compat/papi/abi.h"
#include "compat/papi/catalog.h"
#include "compat/papi/components.h"
#include "compat/papi/failure.h"
#include "compat/papi/options.h"
#include "compat/papi/regions/session.h"
#include "compat/papi/sets.h"
#include "compat/papi/threads.h"
#include "counters/metrics/metrics.h"

static pthread_mutex_t tables = PTHREAD_MUTEX_INITIALIZER;
static bool is_initialized;

void erg_papi_lock(void)
{
    pthread_mutex_lock(&tables);
}

void erg_papi_unlock(void)
{
    pthread_mutex_unlock(&tables);
}

static void after_fork_in_child(void)
{
    erg_papi_threads_forked();
    erg_papi_session_forked();
    erg_papi_unlock();
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(erg_papi_lock, erg_papi_unlock, after_fork_in_child);
}

bool erg_papi_variable_is_on(const char *name)
{
    const char *value = getenv(name);

    return value && *value && strcmp(value, "0") != 0;
}

int erg_papi_require_init(void)
{
    return ERG_ACQUIRE(is_initialized) ? PAPI_OK : erg_papi_fail(PAPI_ENOINIT, "call it first");
}

int PAPI_library_init(int version)
{
    if (!erg_papi_abi_accepts(version))
        return erg_papi_fail(
            PAPI_EINVAL,
            "the program was compiled with the papi.h of PAPI %d.%d, but is linked "
            "to the library of %d.%d",
            PAPI_VERSION_MAJOR(version), PAPI_VERSION_MINOR(version),
            PAPI_VERSION_MAJOR(erg_papi_version), PAPI_VERSION_MINOR(erg_papi_version));
    if (!ERG_ACQUIRE(is_initialized)) {
        if (erg_papi_variable_is_on("PAPI_VERBOSE"))
            PAPI_set_debug(PAPI_VERB_ECONT);
        erg_papi_components_disable_listed(getenv("PAPI_DISABLE_COMPONENTS"));
        ERG_PUBLISH(is_initialized, true);
    }
    int code = PAPI_register_thread();
    return code == PAPI_OK ? version : code;
}

static unsigned long kernel_thread_id(void)
{
    return (unsigned long)erg_papi_tid();
}

void erg_papi_init_implicitly(void)
{
    if (PAPI_library_init(erg_papi_version) == erg_papi_version)
        erg_papi_identify_by_default(kernel_thread_id);
}

int PAPI_is_initialized(void)
{
    if (!ERG_ACQUIRE(is_initialized))
        return PAPI_NOT_INITED;
    return PAPI_LOW_LEVEL_INITED | (erg_papi_threads_are_on() ? PAPI_THREAD_LEVEL_INITED : 0);
}

void PAPI_shutdown(void)
{
    if (!__atomic_exchange_n(&is_initialized, false, __ATOMIC_ACQ_REL))
        return;
    erg_papi_sets_destroy_all();
    erg_papi_threads_forget();
    erg_papi_options_forget();
    erg_papi_components_forget();
    erg_papi_catalog_forget();
    erg_metrics_forget();
}
