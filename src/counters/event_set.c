/* A set's life: creating, changing, starting and stopping it. */
#include <string.h>

#include "base/text.h"
#include "counters/set_private.h"

enum {
    FIRST_CAPACITY = 8
};

struct erg_set *erg_set_create(const struct erg_set_options *options)
{
    struct erg_set *set = erg_pages_alloc(sizeof *set + FIRST_CAPACITY * sizeof *set->entries);

    if (!set)
        return NULL;
    if (options)
        set->options = *options;
    set->epoch = erg_fork_epoch();
    set->entries = (struct erg_entry *)(set + 1);
    set->capacity = FIRST_CAPACITY;
    erg_set_use_general_reads(set);
    return set;
}

static void free_entries(struct erg_set *set)
{
    if (set->capacity > FIRST_CAPACITY)
        erg_pages_free(set->entries, set->capacity * sizeof *set->entries);
}

void erg_set_destroy(struct erg_set *set)
{
    int saved = errno;

    if (!set)
        return;
    erg_set_stop(set, NULL);
    erg_unlisten(&set->overflow_timer);
    erg_plan_close(set);
    free_entries(set);
    erg_pages_free(set, sizeof *set + FIRST_CAPACITY * sizeof *set->entries);
    errno = saved;
}

const struct erg_set_options *erg_set_options(const struct erg_set *set)
{
    return &set->options;
}

unsigned erg_set_size(const struct erg_set *set)
{
    return set->size;
}

bool erg_set_is_running(const struct erg_set *set)
{
    return set->state == ERG_SET_RUNNING && !erg_set_is_forked(set);
}

bool erg_set_is_forked(const struct erg_set *set)
{
    return erg_forked_since(set->epoch);
}

const struct erg_event *erg_set_event(const struct erg_set *set, unsigned index)
{
    if (index >= set->size)
        return NULL;
    struct erg_event *event = set->entries[index].event;
    const struct erg_counter *counter = set->entries[index].recipe.counter;
    if (counter) {
        event->is_real = counter->event.is_real;
        event->is_level = counter->event.is_level;
        event->is_writable = counter->event.is_writable;
        event->is_pending = counter->event.is_pending;
    }
    return event;
}

static ergon_status_t check_not_forked(const struct erg_set *set, struct erg_error *error)
{
    if (erg_set_is_forked(set))
        return erg_fail(error, ERGON_BAD_STATE,
                        "the event set belongs to the parent of this process; create another");
    return ERGON_OK;
}

ergon_status_t erg_set_check_index(const struct erg_set *set, unsigned index,
                                   struct erg_error *error)
{
    if (index >= set->size)
        return erg_fail(error, ERGON_INVALID, "the set has %u events, so none has index %u",
                        set->size, index);
    return check_not_forked(set, error);
}

ergon_status_t erg_set_check_stopped(const struct erg_set *set, struct erg_error *error)
{
    if (erg_set_is_running(set))
        return erg_fail(error, ERGON_BAD_STATE, "the event set is running; stop it first");
    return check_not_forked(set, error);
}

static bool make_room(struct erg_set *set)
{
    if (set->size < set->capacity)
        return true;
    struct erg_entry *entries = erg_pages_alloc(2 * sizeof *entries * set->capacity);
    if (!entries)
        return false;
    memcpy(entries, set->entries, set->size * sizeof *entries);
    free_entries(set);
    set->entries = entries;
    set->capacity *= 2;
    return true;
}

/* Fills the entry past the last, without counting it. */
static ergon_status_t plan_next(struct erg_set *set, const char *name, struct erg_error *error)
{
    struct erg_entry *entry = &set->entries[set->size];
    struct erg_event unused;

    *entry = (struct erg_entry){0};
    if (!name || !erg_copy(entry->name, sizeof entry->name, name))
        return erg_event_resolve(name, &unused, error);
    unsigned counters_before = set->counter_count;
    ergon_status_t status = erg_plan_entry(set, entry, error);
    if (status != ERGON_OK && set->counter_count != counters_before) {
        erg_plan_again(set, NULL);
        entry->event = NULL;
    }
    /* The search for a suggestion is for those who read the text. */
    if (status == ERGON_NOT_FOUND && error)
        erg_event_find(name, &unused, error);
    return status;
}

ergon_status_t erg_set_add(struct erg_set *set, const char *name, struct erg_error *error)
{
    struct erg_error own;
    ergon_status_t status = erg_set_check_stopped(set, error);

    if (status != ERGON_OK)
        return status;
    if (!make_room(set))
        return erg_fail(error, ERGON_NO_MEMORY, "out of memory");
    if (erg_plan_is_for_another_thread(set))
        erg_plan_again(set, NULL);
    if (!error && set->options.keep_failed)
        error = &own;
    status = plan_next(set, name, error);
    if (status != ERGON_OK && !set->options.keep_failed)
        return status;
    if (status != ERGON_OK &&
        erg_plan_failure(set, &set->entries[set->size], error->text) != ERGON_OK)
        return erg_fail(error, ERGON_NO_MEMORY, "out of memory");
    set->size++;
    set->state = ERG_SET_NEW;
    return status;
}

ergon_status_t erg_set_remove(struct erg_set *set, unsigned index, struct erg_error *error)
{
    ergon_status_t status = erg_set_check_index(set, index, error);

    if (status == ERGON_OK)
        status = erg_set_check_stopped(set, error);
    if (status != ERGON_OK)
        return status;
    set->size--;
    memmove(&set->entries[index], &set->entries[index + 1],
            (set->size - index) * sizeof *set->entries);
    erg_plan_again(set, NULL);
    return ERGON_OK;
}

ergon_status_t erg_set_configure(struct erg_set *set, const struct erg_set_options *options,
                                 struct erg_error *error)
{
    struct erg_set_options before = set->options, after = *options;
    ergon_status_t status = erg_set_check_stopped(set, error);

    if (status != ERGON_OK)
        return status;
    erg_plan_close(set);
    set->options = after;
    status = erg_plan_again(set, error);
    if (status != ERGON_OK) {
        erg_plan_close(set);
        set->options = before;
        erg_plan_again(set, NULL);
    }
    return status;
}

/* A shortcut fills one value for each counter, in their order. */
static bool is_one_plain_batch(const struct erg_set *set)
{
    if (!set->batches || set->batches->next || set->poller.is_on)
        return false;
    const struct erg_counter *counter = set->batches->batch.counters;
    for (unsigned i = 0; i < set->size; i++, counter = counter->next) {
        if (!counter || set->entries[i].recipe.counter != counter ||
            set->entries[i].overflow.threshold)
            return false;
    }
    return !counter;
}

static void stop_batches(struct erg_set *set)
{
    for (struct erg_source_batch *batch = set->batches; batch; batch = batch->next) {
        if (batch->is_started && batch->source->stop)
            batch->source->stop(&batch->batch);
        batch->is_started = false;
    }
}

static ergon_status_t start_batch(struct erg_source_batch *batch, struct erg_error *error)
{
    struct erg_error own;
    struct erg_set *set = batch->batch.set;
    ergon_status_t status =
        batch->source->start ? batch->source->start(&batch->batch, &own) : ERGON_OK;

    batch->is_started = status == ERGON_OK;
    if (status == ERGON_OK)
        return ERGON_OK;
    if (!set->options.keep_failed)
        return erg_fail(error, status, "%s", own.text);
    const char *cause = erg_arena_copy(&set->arena, own.text);
    for (struct erg_counter *counter = batch->batch.counters; counter; counter = counter->next)
        erg_counter_unavailable(counter, cause ? cause : "its source did not start");
    return ERGON_OK;
}

static ergon_status_t start_all(struct erg_set *set, struct erg_error *error)
{
    ergon_status_t status = erg_overflow_start(set, error);

    for (struct erg_source_batch *batch = set->batches; batch && status == ERGON_OK;
         batch = batch->next)
        status = start_batch(batch, error);
    if (status == ERGON_OK)
        status = erg_poller_start(set, error);
    if (status != ERGON_OK) {
        erg_unlisten(&set->overflow_timer);
        stop_batches(set);
    }
    return status;
}

ergon_status_t erg_set_start(struct erg_set *set, struct erg_error *error)
{
    ergon_status_t status = erg_set_check_stopped(set, error);

    if (status == ERGON_OK && erg_plan_is_for_another_thread(set))
        status = erg_plan_again(set, error);
    if (status == ERGON_OK)
        status = start_all(set, error);
    if (status != ERGON_OK)
        return status;
    set->state = ERG_SET_RUNNING;
    if (is_one_plain_batch(set) && set->batches->is_started && set->batches->source->shortcut)
        set->batches->source->shortcut(&set->batches->batch, &set->reads);
    erg_set_reset(set);
    return ERGON_OK;
}

ergon_status_t erg_set_stop(struct erg_set *set, struct erg_error *error)
{
    int saved = errno;
    ergon_status_t status = check_not_forked(set, error);

    if (status != ERGON_OK)
        return status;
    if (set->state != ERG_SET_RUNNING)
        return erg_fail(error, ERGON_BAD_STATE, "the event set is not running");
    erg_poller_stop(set);
    if (!erg_set_enter(set))
        return erg_fail(error, ERGON_BAD_STATE, "the event set is being read");
    erg_set_refresh(set);
    erg_unlisten(&set->overflow_timer);
    stop_batches(set);
    erg_set_use_general_reads(set);
    set->state = ERG_SET_STOPPED;
    erg_set_leave(set);
    errno = saved;
    return ERGON_OK;
}

ergon_status_t erg_event_check(const char *name, struct erg_event *event, struct erg_error *error)
{
    /* A formula of many terms is still available, if only by turns. */
    struct erg_set *set = erg_set_create(&(struct erg_set_options){.multiplex = true});
    ergon_status_t status = event ? erg_event_find(name, event, error) : ERGON_OK;

    if (status == ERGON_OK)
        status =
            set ? erg_set_add(set, name, error) : erg_fail(error, ERGON_NO_MEMORY, "out of memory");
    erg_set_destroy(set);
    return status;
}
