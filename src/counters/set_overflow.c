/* Overflow handlers: called by a source's interrupt, or after polling. */
#include "counters/set_private.h"

static void mark_due(struct erg_set *set, struct erg_entry *entry)
{
    __atomic_add_fetch(&entry->overflows_due, 1, __ATOMIC_RELAXED);
    ERG_PUBLISH(set->has_overflows_due, true);
}

void erg_overflow_deliver(struct erg_set *set, void *address, void *ucontext)
{
    ERG_STORE(set->has_overflows_due, false);
    for (unsigned i = 0; i < set->size; i++) {
        struct erg_entry *entry = &set->entries[i];

        for (unsigned due = __atomic_exchange_n(&entry->overflows_due, 0, __ATOMIC_ACQ_REL);
             due > 0; due--)
            entry->overflow.handler(set, i, address, ucontext, entry->overflow.context);
    }
}

void erg_counter_overflowed(struct erg_counter *counter, void *ucontext)
{
    struct erg_set *set = counter->batch->set;
    void *address = erg_interrupted_address(ucontext);

    if (erg_set_is_forked(set))
        return;
    for (unsigned i = 0; i < set->size; i++) {
        struct erg_entry *entry = &set->entries[i];

        if (entry->recipe.counter != counter || !entry->interrupts)
            continue;
        /* The handler may want to read the set, so it waits for the end of a read in progress. */
        if (ERG_LOAD(set->is_busy)) {
            ERG_STORE(set->overflow_address, address);
            mark_due(set, entry);
        } else {
            entry->overflow.handler(set, i, address, ucontext, entry->overflow.context);
        }
    }
}

static bool passed_threshold(struct erg_set *set, struct erg_entry *entry)
{
    struct erg_reading reading;
    double threshold = (double)entry->overflow.threshold;

    if (entry->interrupts && entry->event->source->can_interrupt(&entry->recipe.counter->event))
        return false;
    erg_entry_evaluate(set, entry, &reading);
    double beyond = erg_reading_real(&reading) - entry->next_overflow;
    if (reading.quality == ERG_UNAVAILABLE || !(beyond >= 0 && beyond < 0x1p63))
        return false;
    entry->next_overflow += threshold * (double)((uint64_t)(beyond / threshold) + 1);
    return true;
}

static void poll(void *context, void *ucontext)
{
    struct erg_set *set = context;

    if (set->state != ERG_SET_RUNNING || !erg_set_enter(set))
        return;
    erg_set_refresh(set);
    for (struct erg_entry *entry = set->entries; entry < set->entries + set->size; entry++) {
        if (entry->is_polled && passed_threshold(set, entry))
            __atomic_add_fetch(&entry->overflows_due, 1, __ATOMIC_RELAXED);
    }
    erg_set_leave(set);
    erg_overflow_deliver(set, erg_interrupted_address(ucontext), ucontext);
}

ergon_status_t erg_overflow_start(struct erg_set *set, struct erg_error *error)
{
    bool any_is_polled = false;

    for (struct erg_entry *entry = set->entries; entry < set->entries + set->size; entry++) {
        any_is_polled |= entry->is_polled;
        entry->next_overflow = __builtin_inf(); /* until the origin is taken */
    }
    return any_is_polled ? erg_listen_to_cpu_time(&set->overflow_timer, poll, set, error)
                         : ERGON_OK;
}

ergon_status_t erg_set_overflow(struct erg_set *set, unsigned index,
                                const struct erg_overflow *overflow, struct erg_error *error)
{
    ergon_status_t status = erg_set_check_index(set, index, error);

    if (status == ERGON_OK)
        status = erg_set_check_stopped(set, error);
    if (status != ERGON_OK)
        return status;
    if (overflow->threshold && !overflow->handler)
        return erg_fail(error, ERGON_INVALID, "an overflow needs a handler");
    if (overflow->threshold > INT64_MAX)
        return erg_fail(error, ERGON_INVALID, "an overflow threshold must be below 2^63");
    struct erg_overflow before = set->entries[index].overflow;
    set->entries[index].overflow = *overflow;
    status = erg_plan_again(set, error);
    if (status != ERGON_OK) {
        set->entries[index].overflow = before;
        erg_plan_again(set, NULL);
    }
    return status;
}

bool erg_set_overflow_is_polled(const struct erg_set *set, unsigned index)
{
    return index < set->size && set->entries[index].is_polled;
}
