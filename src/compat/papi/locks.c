/* The two locks that PAPI lends to programs. */
#include <pthread.h>

#include "compat/papi/failure.h"

static pthread_mutex_t locks[PAPI_NUM_LOCK] = {PTHREAD_MUTEX_INITIALIZER,
                                               PTHREAD_MUTEX_INITIALIZER};

static int operate(int lock, int (*operation)(pthread_mutex_t *))
{
    if (lock < 0 || lock >= PAPI_NUM_LOCK)
        return erg_papi_fail(PAPI_EINVAL, "there is no lock %d", lock);
    operation(&locks[lock]);
    return PAPI_OK;
}

int PAPI_lock(int lock)
{
    return operate(lock, pthread_mutex_lock);
}

int PAPI_unlock(int lock)
{
    return operate(lock, pthread_mutex_unlock);
}
