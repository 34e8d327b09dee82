/* Handles, and the life of an event set. */
#include "compat/papi/sets.h"

#include <stdlib.h>

#include "compat/papi/library.h"
#include "compat/papi/threads.h"

struct erg_set *erg_papi_direct[ERG_PAPI_MOST_SETS];

static struct erg_papi_set *sets[ERG_PAPI_MOST_SETS];
static int handles_used; /* no handle from here on has ever been given out */

static struct erg_set *create_engine(const struct erg_papi_options *options)
{
    struct erg_set_options engine_options = erg_papi_engine_options(options);

    return erg_set_create(&engine_options);
}

static ergon_status_t copy_members(const struct erg_papi_set *set, struct erg_set *engine,
                                   struct erg_error *error)
{
    ergon_status_t status = ERGON_OK;

    for (unsigned i = 0; i < set->size && status == ERGON_OK; i++) {
        const struct erg_papi_member *member = &set->members[i];

        status = erg_set_add(engine, member->name, error);
        if (status == ERGON_OK && member->overflow.threshold)
            status = erg_set_overflow(engine, i, &member->overflow, error);
    }
    return status;
}

/* Opens the same events again, for this process. */
static int adopt(struct erg_papi_set *set)
{
    struct erg_set *engine = create_engine(&set->options);
    struct erg_error error;

    if (!engine)
        return erg_papi_plain_failure(PAPI_ENOMEM);
    ergon_status_t status = copy_members(set, engine, &error);
    if (status != ERGON_OK) {
        erg_set_destroy(engine);
        return erg_papi_result(status, &error);
    }
    erg_papi_direct[set->handle] = NULL;
    erg_set_destroy(set->engine);
    set->engine = engine;
    set->creator = erg_papi_tid();
    set->was_running_in_parent |= set->is_running;
    set->is_running = false;
    return PAPI_OK;
}

int erg_papi_set_get(int handle, struct erg_papi_set **set)
{
    *set = (unsigned)handle < ERG_PAPI_MOST_SETS ? ERG_ACQUIRE(sets[handle]) : NULL;
    if (!*set)
        return erg_papi_fail(PAPI_ENOEVST, "%d", handle);
    return erg_set_is_forked((*set)->engine) ? adopt(*set) : PAPI_OK;
}

int erg_papi_set_get_stopped(int handle, struct erg_papi_set **set)
{
    int result = erg_papi_set_get(handle, set);

    if (result == PAPI_OK && (*set)->is_running)
        return erg_papi_plain_failure(PAPI_EISRUN);
    return result;
}

static bool take_handle(struct erg_papi_set *set)
{
    erg_papi_lock();
    while (set->handle < ERG_PAPI_MOST_SETS && sets[set->handle])
        set->handle++;
    bool found = set->handle < ERG_PAPI_MOST_SETS;
    if (found) {
        ERG_PUBLISH(sets[set->handle], set);
        handles_used = ERG_MAX(handles_used, set->handle + 1);
    }
    erg_papi_unlock();
    return found;
}

static void drop_members(struct erg_papi_set *set)
{
    while (set->size)
        free(set->members[--set->size].profile);
}

static void free_set(struct erg_papi_set *set)
{
    if (set->engine)
        erg_set_destroy(set->engine);
    drop_members(set);
    free(set->members);
    free(set->readings);
    free(set);
}

int PAPI_create_eventset(int *handle)
{
    int result = PAPI_register_thread();

    if (result != PAPI_OK)
        return result;
    if (!handle)
        return erg_papi_null_argument("the place for the handle");
    if (*handle != PAPI_NULL)
        return erg_papi_fail(PAPI_EINVAL, "the handle must be PAPI_NULL beforehand");
    struct erg_papi_set *set = malloc(sizeof *set);
    if (!set)
        return erg_papi_plain_failure(PAPI_ENOMEM);
    *set = (struct erg_papi_set){.engine = create_engine(&(struct erg_papi_options){0}),
                                 .component = -1,
                                 .creator = erg_papi_tid()};
    if (!set->engine || !take_handle(set)) {
        free_set(set);
        return erg_papi_fail(PAPI_ENOMEM, "or %d event sets exist already", ERG_PAPI_MOST_SETS);
    }
    *handle = set->handle;
    return PAPI_OK;
}

/* Hold the library's lock. */
static void release_handle(int handle)
{
    ERG_STORE(erg_papi_direct[handle], NULL);
    ERG_STORE(sets[handle], NULL);
}

int PAPI_destroy_eventset(int *handle)
{
    struct erg_papi_set *set;

    if (!handle)
        return erg_papi_null_argument("the handle");
    int result = erg_papi_set_get_stopped(*handle, &set);
    if (result != PAPI_OK)
        return result;
    if (set->size)
        return erg_papi_fail(PAPI_EINVAL, "the set still has events; PAPI_cleanup_eventset first");
    erg_papi_lock();
    release_handle(set->handle);
    erg_papi_unlock();
    free_set(set);
    *handle = PAPI_NULL;
    return PAPI_OK;
}

/* Another thread may be in the middle of reading a set that it runs, so that one is not freed. */
static void destroy_sets(bool only_own)
{
    pid_t self = erg_papi_tid();

    for (int handle = 0; handle < ERG_LOAD(handles_used); handle++) {
        erg_papi_lock();
        struct erg_papi_set *set = sets[handle];
        bool is_busy =
            set && set->is_running && set->starter != self && erg_papi_thread_lives(set->starter);
        bool goes = set && (!only_own || (set->creator == self && !is_busy));
        if (goes) {
            release_handle(handle);
            ERG_STORE(set->is_abandoned, true);
        }
        erg_papi_unlock();
        if (goes && !is_busy)
            free_set(set);
    }
}

void erg_papi_sets_destroy_own(void)
{
    destroy_sets(true);
}

void erg_papi_sets_destroy_all(void)
{
    destroy_sets(false);
}

int PAPI_cleanup_eventset(int handle)
{
    struct erg_papi_set *set;
    int result = erg_papi_set_get_stopped(handle, &set);

    if (result != PAPI_OK)
        return result;
    struct erg_set *empty = create_engine(&(struct erg_papi_options){0});
    if (!empty)
        return erg_papi_plain_failure(PAPI_ENOMEM);
    erg_set_destroy(set->engine);
    drop_members(set);
    set->engine = empty;
    set->component = -1;
    set->options = (struct erg_papi_options){0};
    set->was_running_in_parent = false;
    return PAPI_OK;
}

int PAPI_state(int handle, int *state)
{
    struct erg_papi_set *set;

    if (!state)
        return erg_papi_null_argument("the place for the state");
    int result = erg_papi_set_get(handle, &set);
    if (result != PAPI_OK)
        return result;
    *state = (set->is_running ? PAPI_RUNNING : PAPI_STOPPED) | set->options.modes;
    for (unsigned i = 0; i < set->size; i++) {
        *state |= set->members[i].overflow.threshold ? PAPI_OVERFLOWING : 0;
        *state |= set->members[i].profile ? PAPI_PROFILING : 0;
    }
    return PAPI_OK;
}
