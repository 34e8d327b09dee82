/* Opening the counters behind a set's entries. */
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"
#include "counters/set_private.h"

static ergon_status_t no_memory(struct erg_error *error)
{
    return erg_fail(error, ERGON_NO_MEMORY, "out of memory");
}

static bool targets_this_process(const struct erg_set_options *options)
{
    if (options->target == ERG_TARGET_THREAD)
        return syscall(SYS_tgkill, getpid(), options->id, 0) == 0;
    return options->target == ERG_TARGET_SELF ||
           (options->target == ERG_TARGET_PROCESS && options->id == getpid());
}

/* The place of the source's batch in the list, or the list's end. */
static struct erg_source_batch **place_of(struct erg_set *set, const struct erg_source *source)
{
    struct erg_source_batch **place = &set->batches;

    while (*place && (*place)->source != source)
        place = &(*place)->next;
    return place;
}

static struct erg_source_batch *new_batch(struct erg_set *set, const struct erg_source *source)
{
    struct erg_source_batch *batch = erg_arena_alloc(&set->arena, sizeof *batch);
    void *state = erg_arena_alloc(&set->arena, source->batch_size);

    if (!batch || !state)
        return NULL;
    batch->source = source;
    batch->batch = (struct erg_batch){
        .state = state, .options = &set->options, .arena = &set->arena, .set = set};
    return batch;
}

static ergon_status_t open_counter(struct erg_source_batch *batch, const struct erg_event *event,
                                   uint64_t period, struct erg_counter **opened,
                                   struct erg_error *error)
{
    struct erg_set *set = batch->batch.set;
    struct erg_counter **place = &batch->batch.counters;

    for (; *place; place = &(*place)->next) {
        if (strcmp((*place)->event.name, event->name) == 0 && !period) {
            *opened = *place;
            return ERGON_OK;
        }
    }
    struct erg_counter *counter = erg_arena_alloc(&set->arena, sizeof *counter);
    if (!counter || !(counter->state = erg_arena_alloc(&set->arena, batch->source->counter_size)))
        return no_memory(error);
    counter->event = *event;
    counter->period = period;
    counter->batch = &batch->batch;
    ergon_status_t status = batch->source->add(&batch->batch, counter, error);
    if (status != ERGON_OK)
        return status == ERGON_NOT_FOUND ? ERGON_UNAVAILABLE : status;
    *opened = *place = counter;
    set->counter_count++;
    if (event->scope == ERG_SCOPE_THREAD && set->options.target == ERG_TARGET_SELF)
        set->thread = (int)syscall(SYS_gettid);
    return ERGON_OK;
}

static ergon_status_t plan_counter(struct erg_set *set, struct erg_recipe *recipe,
                                   const struct erg_event *event, uint64_t period,
                                   struct erg_error *error)
{
    const struct erg_source *source = event->source;

    /* The source of a thread's event looks at the target itself, and knows the remedy. */
    if (event->is_in_process && event->scope != ERG_SCOPE_THREAD &&
        !targets_this_process(&set->options))
        return erg_fail(error, ERGON_UNAVAILABLE, "only the measured process itself can read it");
    if (!source->can_interrupt || !source->can_interrupt(event))
        period = 0;
    struct erg_source_batch **place = place_of(set, source);
    struct erg_source_batch *batch = *place ? *place : new_batch(set, source);
    if (!batch)
        return no_memory(error);
    ergon_status_t status = open_counter(batch, event, period, &recipe->counter, error);
    if (status == ERGON_OK)
        *place = batch;
    else if (!*place && source->close)
        source->close(&batch->batch);
    return status;
}

/* erg_event_resolve has refused any derivation that would not end. */
static ergon_status_t plan_event(struct erg_set *set, struct erg_recipe *recipe,
                                 const struct erg_event *event, uint64_t period,
                                 struct erg_error *error)
{
    const struct erg_derivation *derivation = event->derivation;
    struct erg_event term;

    *recipe = (struct erg_recipe){.is_real = event->is_real, .is_level = event->is_level};
    if (!derivation)
        return plan_counter(set, recipe, event, period, error);
    if (!derivation->evaluate) {
        ergon_status_t status = erg_event_resolve(derivation->terms[0], &term, error);

        return status == ERGON_OK ? plan_event(set, recipe, &term, period, error) : status;
    }
    unsigned count = derivation->term_count;
    recipe->derivation = derivation;
    recipe->terms = erg_arena_alloc(&set->arena, count * sizeof *recipe->terms);
    recipe->term_readings = erg_arena_alloc(&set->arena, count * sizeof *recipe->term_readings);
    ergon_status_t status = recipe->terms && recipe->term_readings ? ERGON_OK : no_memory(error);
    for (unsigned i = 0; i < count && status == ERGON_OK; i++) {
        status = erg_event_resolve(derivation->terms[i], &term, error);
        if (status == ERGON_OK)
            status = plan_event(set, &recipe->terms[i], &term, 0, error);
    }
    set->has_formulas |= status == ERGON_OK;
    return status;
}

ergon_status_t erg_plan_failure(struct erg_set *set, struct erg_entry *entry, const char *cause)
{
    static struct erg_event nameless;
    const char *copy = erg_arena_copy(&set->arena, cause);

    if (!entry->event)
        entry->event = erg_arena_alloc(&set->arena, sizeof *entry->event);
    entry->recipe = (struct erg_recipe){.failure = copy ? copy : "out of memory"};
    entry->interrupts = entry->is_polled = false;
    if (!entry->event) {
        entry->event = &nameless;
        return ERGON_NO_MEMORY;
    }
    entry->recipe.is_real = entry->event->is_real;
    erg_copy(entry->event->name, sizeof entry->event->name, entry->name);
    return ERGON_OK;
}

/* error is not NULL. */
static ergon_status_t plan_name(struct erg_set *set, struct erg_entry *entry,
                                struct erg_error *error)
{
    uint64_t period = entry->overflow.force_polling ? 0 : entry->overflow.threshold;

    entry->event = erg_arena_alloc(&set->arena, sizeof *entry->event);
    if (!entry->event)
        return no_memory(error);
    ergon_status_t status = erg_event_resolve(entry->name, entry->event, error);
    if (status == ERGON_OK)
        status = plan_event(set, &entry->recipe, entry->event, period, error);
    if (status != ERGON_OK)
        return error->status = status;
    erg_copy(entry->event->name, sizeof entry->event->name, entry->name);
    entry->interrupts = period && entry->recipe.counter && entry->recipe.counter->period;
    entry->is_polled =
        entry->overflow.threshold && (!entry->interrupts || entry->event->is_pending);
    return ERGON_OK;
}

ergon_status_t erg_plan_entry(struct erg_set *set, struct erg_entry *entry, struct erg_error *error)
{
    struct erg_error own;
    ergon_status_t status = plan_name(set, entry, &own);

    if (status == ERGON_OK)
        return ERGON_OK;
    erg_plan_failure(set, entry, own.text);
    return erg_fail(error, status, "%s", own.text);
}

void erg_plan_close(struct erg_set *set)
{
    bool is_forked = erg_set_is_forked(set);

    for (struct erg_source_batch *batch = set->batches; batch; batch = batch->next) {
        batch->batch.is_forked = is_forked;
        if (batch->source->close && (!is_forked || batch->source->closes_after_fork))
            batch->source->close(&batch->batch);
    }
    erg_arena_free(&set->arena);
    set->batches = NULL;
    set->counter_count = 0;
    set->thread = 0;
    set->has_formulas = false;
    set->state = ERG_SET_NEW;
}

ergon_status_t erg_plan_again(struct erg_set *set, struct erg_error *error)
{
    ergon_status_t first = ERGON_OK;

    erg_plan_close(set);
    for (struct erg_entry *entry = set->entries; entry < set->entries + set->size; entry++) {
        bool is_excused = set->options.keep_failed || first != ERGON_OK;
        ergon_status_t status = erg_plan_entry(set, entry, is_excused ? NULL : error);

        if (!is_excused)
            first = status;
    }
    return first;
}

bool erg_plan_is_for_another_thread(const struct erg_set *set)
{
    return set->thread && set->thread != syscall(SYS_gettid);
}
