/* The functions by which a library adds, describes and removes its events. */
#include "publish.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "counter.h"
#include "group.h"
#include "lock.h"
#include "multiset.h"
#include "numbers.h"
#include "objects.h"
#include "recorder.h"

/* An event as a library asks for it. */
struct request {
    const char *name;
    enum erg_sde_kind kind;
    int mode, type;
    void *pointer;
    papi_sde_fptr_t callback;
    size_t element_size;
    erg_sde_compare *compare;
    uint32_t operation;
    struct erg_sde_object *objects[2];
    struct erg_sde_entry *parent;
    int percent;
};

static const struct {
    const char *suffix;
    int percent;
} views[] = {{":CNT", -1}, {":MIN", 0}, {":Q1", 25}, {":MED", 50}, {":Q3", 75}, {":MAX", 100}};

static ERG_THREAD_LOCAL bool is_in_hook;

static int out_of_memory(const char *name)
{
    return erg_sde_fail(SDE_ENOMEM, "no memory for %s", name);
}

static int lock(void)
{
    return erg_sde_lock_write()
               ? SDE_OK
               : erg_sde_fail(SDE_EINVAL, "a counter's callback cannot change the set of events");
}

/*
 * Takes the write lock and gives the library; or NULL, with the call's result. Only what adds to a
 * library heeds its being disabled: a pointer that is taken back must never be used again.
 */
static struct erg_sde_entry *enter(papi_handle_t handle, bool adds, int *result)
{
    *result = lock();
    if (*result != SDE_OK)
        return NULL;
    struct erg_sde_entry *library = adds ? NULL : erg_sde_entry_of(handle, ERG_SDE_LIBRARY);

    if (!library)
        library = erg_sde_target(handle, ERG_SDE_LIBRARY, result);
    if (!library)
        erg_sde_unlock_write();
    return library;
}

static int leave(int result)
{
    erg_sde_unlock_write();
    return result;
}

static struct erg_sde_entry *find_live(const struct erg_sde_entry *library, const char *name)
{
    struct erg_sde_entry *entry = name ? erg_sde_find(library->name, "::", name) : NULL;

    if (erg_sde_is_live(entry) && entry->library == library)
        return entry;
    erg_sde_complain("%s has no event '%s'", library->name, name ? name : "");
    return NULL;
}

/* Libraries */

static void read_environment(void)
{
    const char *debug = getenv("PAPI_DEBUG");

    if (getenv("PAPI_VERBOSE"))
        ERG_STORE(_sde_be_verbose, 1);
    if (debug && (strstr(debug, "SUBSTRATE") || strstr(debug, "ALL")))
        ERG_STORE(_sde_debug, 1);
}

papi_handle_t papi_sde_init(const char *name)
{
    read_environment();
    if (!name || !*name)
        return erg_sde_fail(NULL, "a library needs a name");
    if (lock() != SDE_OK)
        return NULL;
    struct erg_sde_entry *library = erg_sde_is_all_disabled() ? NULL : erg_sde_intern_library(name);

    if (library && !erg_sde_is_live(library))
        erg_sde_publish(library);
    papi_handle_t handle = library ? (papi_handle_t)library->handle : NULL;

    erg_sde_unlock_write();
    return handle;
}

static int set_disabled(papi_handle_t handle, bool is_disabled)
{
    int result = SDE_OK;
    struct erg_sde_entry *library = handle ? enter(handle, false, &result) : NULL;

    if (!handle)
        result = lock();
    if (result != SDE_OK)
        return result;
    erg_sde_set_disabled(library, is_disabled);
    return leave(SDE_OK);
}

int papi_sde_disable(papi_handle_t library)
{
    return set_disabled(library, true);
}

int papi_sde_enable(papi_handle_t library)
{
    return set_disabled(library, false);
}

/* Removing */

static void end_life(struct erg_sde_entry *entry, uint64_t moment)
{
    erg_sde_counter_freeze(entry, NULL);
    erg_sde_withdraw(entry, moment);
    if (entry->kind == ERG_SDE_COUNTING_SET && !entry->is_wanted)
        erg_sde_multiset_clear(entry->multiset);
    if (entry->kind != ERG_SDE_RECORDER)
        return;
    if (!entry->is_wanted)
        erg_sde_recorder_release(entry->recorder);
    for (size_t i = 0; i < ERG_COUNT(views); i++) {
        struct erg_sde_entry *view = erg_sde_find(entry->name, "", views[i].suffix);

        if (erg_sde_is_live(view) && view->parent == entry)
            erg_sde_withdraw(view, moment);
    }
}

int papi_sde_unregister_counter(papi_handle_t handle, const char *name)
{
    int result;
    struct erg_sde_entry *library = enter(handle, false, &result);

    if (!library)
        return result;
    struct erg_sde_entry *entry = find_live(library, name);

    if (entry)
        end_life(entry, erg_sde_next_moment());
    return leave(entry ? SDE_OK : SDE_EINVAL);
}

int papi_sde_shutdown(papi_handle_t handle)
{
    int result;
    struct erg_sde_entry *library = enter(handle, false, &result);

    if (!library)
        return result;
    uint64_t moment = erg_sde_next_moment();

    for (uint32_t i = 0; i < erg_sde_event_count(); i++) {
        struct erg_sde_entry *entry = erg_sde_entry_at(i);

        if (erg_sde_is_live(entry) && entry->library == library)
            end_life(entry, moment);
    }
    erg_sde_set_disabled(library, false);
    erg_sde_withdraw(library, moment);
    return leave(SDE_OK);
}

/* Adding */

static bool has_shape(const struct erg_sde_entry *entry, const struct request *request)
{
    return entry->kind == request->kind && entry->type == request->type &&
           (entry->kind == ERG_SDE_GROUP ? entry->operation == request->operation
                                         : entry->mode == request->mode);
}

static void start_life(struct erg_sde_entry *entry, struct erg_sde_entry *library,
                       const struct request *request)
{
    bool is_same_shape = has_shape(entry, request);

    ERG_STORE(entry->library, library);
    entry->kind = request->kind;
    entry->mode = request->mode;
    entry->type = request->type;
    entry->pointer = request->pointer;
    entry->callback = request->callback;
    entry->is_on_stack = erg_sde_is_on_main_stack(request->pointer);
    entry->operation = request->operation;
    entry->parent = request->parent;
    entry->percent = request->percent;
    memcpy(entry->objects, request->objects, sizeof entry->objects);
    if (entry->parent && entry->is_wanted)
        erg_sde_want(entry->parent);
    erg_sde_counter_start(entry, is_same_shape);
    erg_sde_publish(entry);
}

static int start_recorder(struct erg_sde_entry *entry, struct erg_sde_entry *library,
                          const struct request *request)
{
    struct erg_sde_entry *added[ERG_COUNT(views)];
    size_t count = request->compare ? ERG_COUNT(views) : 1;

    for (size_t i = 0; i < count; i++) {
        added[i] = erg_sde_intern(entry->name, "", views[i].suffix);
        if (!added[i])
            return out_of_memory(entry->name);
        if (erg_sde_is_live(added[i]))
            return erg_sde_fail(SDE_EINVAL, "%s is registered already", added[i]->name);
    }
    if (!erg_sde_recorder_start(entry, request->element_size, request->compare))
        return out_of_memory(entry->name);
    start_life(entry, library, request);
    for (size_t i = 0; i < count; i++) {
        struct request view = {.kind = ERG_SDE_RECORDER_COUNT,
                               .mode = PAPI_SDE_INSTANT,
                               .objects = {NULL, request->objects[1]},
                               .parent = entry,
                               .percent = views[i].percent};

        if (view.percent >= 0)
            view.kind = ERG_SDE_RECORDER_QUANTILE;
        start_life(added[i], library, &view);
    }
    return SDE_OK;
}

static bool is_same_event(const struct erg_sde_entry *entry, const struct erg_sde_entry *library,
                          const struct request *request)
{
    return entry->library == library && has_shape(entry, request) &&
           (entry->kind != ERG_SDE_RECORDER ||
            erg_sde_recorder_element_size(entry->recorder) == request->element_size);
}

static int add(struct erg_sde_entry *library, const struct request *request,
               struct erg_sde_entry **added)
{
    if (!request->name || !*request->name)
        return erg_sde_fail(SDE_EINVAL, "an event of %s needs a name", library->name);
    struct erg_sde_entry *entry = *added = erg_sde_intern(library->name, "::", request->name);

    if (!entry)
        return out_of_memory(request->name);
    /* One that was only listed gives way to the real one. */
    if (erg_sde_is_live(entry) && !entry->is_frozen)
        return is_same_event(entry, library, request)
                   ? SDE_OK
                   : erg_sde_fail(SDE_EINVAL, "%s is registered already, as something else",
                                  entry->name);
    if (request->kind == ERG_SDE_RECORDER)
        return start_recorder(entry, library, request);
    if (request->kind == ERG_SDE_COUNTING_SET && !erg_sde_multiset_start(entry))
        return out_of_memory(entry->name);
    start_life(entry, library, request);
    return SDE_OK;
}

static bool is_listing(void)
{
    /* PAPI's own utility calls the hook itself, and then closes the library. */
    return is_in_hook || strcmp(program_invocation_short_name, "papi_native_avail") == 0;
}

static int check(const struct request *request)
{
    const char *name = request->name ? request->name : "";
    size_t compared = erg_sde_type_size(erg_sde_compared_type(request->compare));

    if (request->mode & ~(PAPI_SDE_RW | PAPI_SDE_INSTANT))
        return erg_sde_fail(SDE_EINVAL, "'%s' has the unknown mode %#x", name, request->mode);
    if (!erg_sde_type_size(request->type))
        return erg_sde_fail(SDE_EINVAL, "'%s' has the unknown type %d", name, request->type);
    if (request->kind == ERG_SDE_VARIABLE && !request->pointer && !is_listing())
        return erg_sde_fail(SDE_EINVAL, "the variable of '%s' is NULL", name);
    if (request->kind == ERG_SDE_CALLBACK && !request->callback && !is_listing())
        return erg_sde_fail(SDE_EINVAL, "the callback of '%s' is NULL", name);
    if (request->kind == ERG_SDE_RECORDER &&
        (request->element_size < ERG_MAX(compared, 1) || request->element_size > INT32_MAX))
        return erg_sde_fail(SDE_EINVAL, "'%s' cannot have elements of %zu bytes", name,
                            request->element_size);
    return SDE_OK;
}

static int publish(papi_handle_t handle, struct request request, void **new_handle)
{
    int result = check(&request);
    bool is_own_code = erg_sde_compared_type(request.compare) == ERG_SDE_OPAQUE;

    if (result != SDE_OK)
        return result;
    request.objects[0] = erg_sde_object_at(request.pointer, is_listing());
    request.objects[1] = erg_sde_object_at(
        request.compare && is_own_code ? (void *)request.compare : (void *)request.callback,
        is_listing());
    struct erg_sde_entry *library = enter(handle, true, &result), *entry = NULL;

    if (library)
        result = add(library, &request, &entry);
    if (result == SDE_OK && new_handle)
        *new_handle = entry ? (void *)entry->handle : NULL;
    return library ? leave(result) : result;
}

int papi_sde_register_counter(papi_handle_t library, const char *name, int mode, int type,
                              void *variable)
{
    return publish(library,
                   (struct request){name, ERG_SDE_VARIABLE, mode, type, .pointer = variable}, NULL);
}

int papi_sde_register_counter_cb(papi_handle_t library, const char *name, int mode, int type,
                                 papi_sde_fptr_t callback, void *argument)
{
    struct request request = {name, ERG_SDE_CALLBACK,     mode,
                              type, .callback = callback, .pointer = callback ? argument : NULL};

    return publish(library, request, NULL);
}

int papi_sde_create_counter(papi_handle_t library, const char *name, int mode, void **counter)
{
    return publish(library, (struct request){name, ERG_SDE_CREATED, .mode = mode}, counter);
}

int papi_sde_create_recorder(papi_handle_t library, const char *name, size_t element_size,
                             int (*compare)(const void *, const void *), void **recorder)
{
    struct request request = {name, ERG_SDE_RECORDER, .element_size = element_size,
                              .compare = compare};

    return publish(library, request, recorder);
}

int papi_sde_create_counting_set(papi_handle_t library, const char *name, void **set)
{
    return publish(library, (struct request){name, ERG_SDE_COUNTING_SET, .mode = PAPI_SDE_INSTANT},
                   set);
}

static int add_to_group(struct erg_sde_entry *library, struct erg_sde_entry *member,
                        const char *name, uint32_t operation)
{
    struct request request = {name, ERG_SDE_GROUP, PAPI_SDE_INSTANT, .operation = operation};
    struct erg_sde_entry *group = name ? erg_sde_find(library->name, "::", name) : NULL;

    if (operation > PAPI_SDE_MIN)
        return erg_sde_fail(SDE_EINVAL, "%u is not an operation of a group", operation);
    if (member->kind == ERG_SDE_RECORDER || member->kind == ERG_SDE_RECORDER_QUANTILE ||
        member->kind == ERG_SDE_COUNTING_SET)
        return erg_sde_fail(SDE_EINVAL, "%s is no counter, and cannot be in a group", member->name);
    if (erg_sde_is_live(group) && erg_sde_group_contains(member, group))
        return erg_sde_fail(SDE_EINVAL, "%s would be a member of itself", group->name);
    request.type = erg_sde_type_is_real(member->type) ? PAPI_SDE_double : PAPI_SDE_long_long;
    int result = add(library, &request, &group);

    if (result == SDE_OK && !erg_sde_group_add(group, member))
        result = out_of_memory(group->name);
    return result;
}

int papi_sde_add_counter_to_group(papi_handle_t handle, const char *name, const char *group_name,
                                  uint32_t operation)
{
    int result;
    struct erg_sde_entry *library = enter(handle, true, &result);

    if (!library)
        return result;
    struct erg_sde_entry *member = find_live(library, name);

    return leave(member ? add_to_group(library, member, group_name, operation) : SDE_EINVAL);
}

static int describe(struct erg_sde_entry *entry, const char *description)
{
    if (!description)
        return erg_sde_fail(SDE_EINVAL, "the description of %s is NULL", entry->name);
    size_t size = strlen(description) + 1;

    if (size > entry->description_room) {
        char *room = erg_sde_alloc(size, 1);

        if (!room)
            return out_of_memory(entry->name);
        entry->description = room;
        entry->description_room = size;
    }
    memcpy(entry->description, description, size);
    return SDE_OK;
}

int papi_sde_describe_counter(papi_handle_t handle, const char *name, const char *description)
{
    int result;
    struct erg_sde_entry *library = enter(handle, true, &result);

    if (!library)
        return result;
    struct erg_sde_entry *entry = find_live(library, name);

    return leave(entry ? describe(entry, description) : SDE_EINVAL);
}

void *papi_sde_get_counter_handle(papi_handle_t handle, const char *name)
{
    int result;

    erg_sde_lock_read();
    struct erg_sde_entry *library = erg_sde_target(handle, ERG_SDE_LIBRARY, &result);
    struct erg_sde_entry *entry = library ? find_live(library, name) : NULL;
    void *found = entry ? (void *)entry->handle : NULL;

    erg_sde_unlock_read();
    return found;
}

void erg_sde_run_hook(void *hook)
{
    papi_sde_fptr_struct_t functions;

    POPULATE_SDE_FPTR_STRUCT(functions);
    is_in_hook = true;
    ((papi_handle_t(*)(papi_sde_fptr_struct_t *))hook)(&functions);
    is_in_hook = false;
}
