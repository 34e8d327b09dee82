/* Making and changing event sets. */
#include "compat/papi/sets.h"

#include <stdlib.h>
#include <string.h>

#include "compat/papi/catalog.h"
#include "compat/papi/components.h"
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

static int position_of(const struct erg_papi_set *set, int code)
{
    for (unsigned i = 0; i < set->size; i++) {
        if (set->members[i].code == code)
            return (int)i;
    }
    return -1;
}

int erg_papi_set_index(const struct erg_papi_set *set, int code)
{
    int index = position_of(set, code);

    return index >= 0 ? index : erg_papi_fail(PAPI_ENOEVNT, "%#x is not in the set", code);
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

/* A set takes the component's defaults at this moment, for the options that it was not given. */
static int assign(struct erg_papi_set *set, int component)
{
    struct erg_papi_options options = erg_papi_with_defaults(&set->options, component);
    int result = erg_papi_check_enabled(component);

    if (result == PAPI_OK && (result = erg_papi_configure(set, &options)) == PAPI_OK)
        set->component = component;
    return result;
}

int PAPI_assign_eventset_component(int handle, int component)
{
    struct erg_papi_set *set;
    int result = erg_papi_set_get(handle, &set);

    if (result != PAPI_OK || (result = erg_papi_check_component(component)) != PAPI_OK)
        return result;
    if (set->component >= 0)
        return erg_papi_fail(PAPI_EINVAL, "the set has a component already");
    return assign(set, component);
}

int PAPI_get_eventset_component(int handle)
{
    struct erg_papi_set *set;
    int result = erg_papi_set_get(handle, &set);

    if (result != PAPI_OK)
        return result;
    return set->component >= 0 ? set->component
                               : erg_papi_fail(PAPI_ENOCMP, "the set has none yet");
}

static bool make_room(struct erg_papi_set *set)
{
    size_t count = set->size + 1;
    void *grown;

    if (!(grown = realloc(set->members, count * sizeof *set->members)))
        return false;
    set->members = grown;
    if (!(grown = realloc(set->readings, count * sizeof *set->readings)))
        return false;
    set->readings = grown;
    return true;
}

static int add_member(struct erg_papi_set *set, int code, const char *name)
{
    struct erg_error error;

    if (position_of(set, code) >= 0)
        return erg_papi_fail(PAPI_ECNFLCT, "%s is in the set already", name);
    if (!make_room(set))
        return erg_papi_plain_failure(PAPI_ENOMEM);
    int result = erg_papi_result(erg_set_add(set->engine, name, &error), &error);
    if (result != PAPI_OK)
        return result;
    bool is_truncated = !IS_NATIVE(code) && erg_set_event(set->engine, set->size)->is_real;
    set->members[set->size++] =
        (struct erg_papi_member){.code = code, .name = name, .is_truncated = is_truncated};
    return PAPI_OK;
}

static int add_first_member(struct erg_papi_set *set, int code, const char *name, int component)
{
    const struct erg_papi_options before = set->options;
    int result = assign(set, component);

    if (result == PAPI_OK && (result = add_member(set, code, name)) != PAPI_OK) {
        erg_papi_configure(set, &before);
        set->component = -1;
    }
    return result;
}

static int get_for_change(int handle, int code, struct erg_papi_set **set)
{
    int result = erg_papi_set_get_stopped(handle, set);

    if (result == PAPI_OK && !(code & PAPI_UE_MASK))
        return erg_papi_fail(PAPI_EINVAL, "%#x is no event's code", code);
    return result;
}

int PAPI_add_event(int handle, int code)
{
    struct erg_papi_set *set;
    const char *name;
    int result = get_for_change(handle, code, &set);

    if (result != PAPI_OK || (result = erg_papi_name_of(code, &name)) != PAPI_OK)
        return result;
    int component = PAPI_get_event_component(code);
    if (set->component < 0)
        return add_first_member(set, code, name, component);
    result = erg_papi_check_enabled(component);
    return result == PAPI_OK ? add_member(set, code, name) : result;
}

int PAPI_remove_event(int handle, int code)
{
    struct erg_papi_set *set;
    struct erg_error error;
    int result = get_for_change(handle, code, &set);

    if (result != PAPI_OK)
        return result;
    int index = position_of(set, code);
    if (index < 0)
        return erg_papi_fail(PAPI_EINVAL, "%#x is not in the set", code);
    if ((result = erg_papi_result(erg_set_remove(set->engine, index, &error), &error)) != PAPI_OK)
        return result;
    free(set->members[index].profile);
    memmove(&set->members[index], &set->members[index + 1],
            (--set->size - index) * sizeof *set->members);
    return PAPI_OK;
}

static int change_by_name(int handle, const char *name, int (*change)(int, int))
{
    int code = 0, result = PAPI_event_name_to_code(name, &code);

    return result == PAPI_OK ? change(handle, code) : result;
}

int PAPI_add_named_event(int handle, const char *name)
{
    return change_by_name(handle, name, PAPI_add_event);
}

int PAPI_remove_named_event(int handle, const char *name)
{
    return change_by_name(handle, name, PAPI_remove_event);
}

static int change_each(int handle, const int *codes, int count, int (*change)(int, int))
{
    if (!codes || count <= 0)
        return erg_papi_fail(PAPI_EINVAL, "no events were given");
    for (int done = 0; done < count; done++) {
        int result = change(handle, codes[done]);

        if (result != PAPI_OK)
            return done ? done : result;
    }
    return PAPI_OK;
}

int PAPI_add_events(int handle, int *codes, int count)
{
    return change_each(handle, codes, count, PAPI_add_event);
}

int PAPI_remove_events(int handle, int *codes, int count)
{
    return change_each(handle, codes, count, PAPI_remove_event);
}

int PAPI_num_events(int handle)
{
    struct erg_papi_set *set;
    int result = erg_papi_set_get(handle, &set);

    return result == PAPI_OK ? (int)set->size : result;
}

int PAPI_list_events(int handle, int *codes, int *count)
{
    struct erg_papi_set *set;

    if (!count || *count < 0 || (*count > 0 && !codes))
        return erg_papi_fail(PAPI_EINVAL, "the array or its length is missing");
    int result = erg_papi_set_get(handle, &set), room = *count;
    if (result != PAPI_OK)
        return result;
    *count = room ? ERG_MIN(room, (int)set->size) : (int)set->size;
    for (int i = 0; i < ERG_MIN(room, *count); i++)
        codes[i] = set->members[i].code;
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
