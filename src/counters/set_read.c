/* From the sources' samples to readings: origins, scaling and formulas. */
#include <string.h>

#include "base/clock.h"
#include "counters/set_private.h"

bool erg_set_enter(struct erg_set *set)
{
    if (ERG_UNLIKELY(set->state == ERG_SET_NEW || ERG_LOAD(set->is_busy) ||
                     erg_forked_since(set->epoch)))
        return false;
    ERG_STORE(set->is_busy, true);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (ERG_UNLIKELY(set->poller.is_on))
        pthread_mutex_lock(&set->poller.lock);
    return true;
}

void erg_set_leave(struct erg_set *set)
{
    if (ERG_UNLIKELY(set->poller.is_on))
        pthread_mutex_unlock(&set->poller.lock);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    ERG_STORE(set->is_busy, false);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (ERG_UNLIKELY(ERG_LOAD(set->has_overflows_due)))
        erg_overflow_deliver(set, ERG_LOAD(set->overflow_address), NULL);
}

void erg_batch_read(struct erg_source_batch *batch)
{
    if (!batch->is_started)
        return;
    for (struct erg_counter *counter = batch->batch.counters; counter; counter = counter->next)
        counter->sample = (struct erg_sample){0};
    batch->source->read(&batch->batch);
}

void erg_set_refresh(struct erg_set *set)
{
    if (set->state != ERG_SET_RUNNING)
        return;
    int saved = errno;
    for (struct erg_source_batch *batch = set->batches; batch; batch = batch->next)
        erg_batch_read(batch);
    if (set->has_formulas)
        set->read_ns = erg_now_ns();
    errno = saved;
}

void erg_set_use_general_reads(struct erg_set *set)
{
    set->reads = (struct erg_set_reads){erg_set_general_read, erg_set_general_accumulate, NULL};
}

void erg_set_take_origin(struct erg_set *set)
{
    for (struct erg_source_batch *batch = set->batches; batch; batch = batch->next) {
        for (struct erg_counter *counter = batch->batch.counters; counter;
             counter = counter->next) {
            counter->origin = counter->sample;
            if (counter->event.is_pending)
                counter->origin = (struct erg_sample){0};
            else if (counter->sample.quality == ERG_UNAVAILABLE)
                erg_set_use_general_reads(set);
            else
                counter->origin.quality = ERG_MEASURED;
        }
        if (batch->is_started && batch->source->reset)
            batch->source->reset(&batch->batch);
    }
    set->origin_ns = set->read_ns;
    for (unsigned i = 0; i < set->size; i++) {
        set->entries[i].written.integer = 0;
        set->entries[i].next_overflow = (double)set->entries[i].overflow.threshold;
    }
}

static void degrade(struct erg_reading *reading, enum erg_quality quality, const char *cause)
{
    if (quality <= reading->quality)
        return;
    reading->quality = quality;
    reading->cause = cause ? cause : "its source gave no reason";
    if (quality == ERG_UNAVAILABLE)
        reading->value.integer = 0;
}

static ERG_NOINLINE void scale_up(struct erg_reading *reading)
{
    if (reading->running_ns == 0) {
        degrade(reading, ERG_UNAVAILABLE,
                "it never got a counter: the run was too short for its turn, or others hold them "
                "(the NMI watchdog holds one: sysctl kernel.nmi_watchdog=0)");
        return;
    }
    double factor = (double)reading->enabled_ns / (double)reading->running_ns;
    if (reading->is_real) {
        reading->value.real *= factor;
    } else {
        double scaled = (double)reading->value.integer * factor + 0.5;

        reading->value.integer = scaled < 0x1p63 && scaled > -0x1p63 ? (int64_t)scaled : INT64_MAX;
    }
    degrade(reading, ERG_ESTIMATED, "it was counted for part of the time, and scaled up");
}

ERG_INLINE void read_counter(struct erg_counter *counter, struct erg_reading *reading)
{
    const struct erg_sample *sample = &counter->sample;
    struct erg_sample *origin = &counter->origin;

    *reading = (struct erg_reading){.value = sample->value, .is_real = counter->event.is_real};
    if (ERG_UNLIKELY(sample->quality != ERG_MEASURED))
        degrade(reading, sample->quality, sample->cause);
    if (counter->event.is_level || sample->quality == ERG_UNAVAILABLE)
        return;
    if (ERG_UNLIKELY(origin->quality != ERG_MEASURED)) {
        if (origin->quality == ERG_UNAVAILABLE)
            *origin = *sample;
        origin->quality = ERG_ESTIMATED;
        degrade(reading, ERG_ESTIMATED, "it could not be read at first, so some is missing");
    }
    if (reading->is_real)
        reading->value.real -= origin->value.real;
    else
        reading->value.integer =
            (int64_t)((uint64_t)sample->value.integer - (uint64_t)origin->value.integer);
    reading->enabled_ns = sample->enabled_ns - origin->enabled_ns;
    reading->running_ns = sample->running_ns - origin->running_ns;
    if (ERG_UNLIKELY(reading->running_ns < reading->enabled_ns))
        scale_up(reading);
}

static void follow(const struct erg_recipe *recipe, double seconds, struct erg_reading *reading)
{
    if (recipe->counter) {
        read_counter(recipe->counter, reading);
        return;
    }
    *reading = (struct erg_reading){.is_real = recipe->is_real};
    if (recipe->failure) {
        degrade(reading, ERG_UNAVAILABLE, recipe->failure);
        return;
    }
    for (unsigned i = 0; i < recipe->derivation->term_count; i++) {
        struct erg_reading *term = &recipe->term_readings[i];

        follow(&recipe->terms[i], seconds, term);
        if (i == 0 || term->quality > reading->quality) {
            reading->enabled_ns = term->enabled_ns;
            reading->running_ns = term->running_ns;
        }
        degrade(reading, term->quality, term->cause);
    }
    if (reading->quality == ERG_UNAVAILABLE)
        return;
    const char *failure = recipe->derivation->evaluate(recipe->derivation, recipe->term_readings,
                                                       seconds, &reading->value);
    if (failure)
        degrade(reading, ERG_UNAVAILABLE, failure);
}

static void add_to(union erg_number *sum, union erg_number value, bool is_real)
{
    if (is_real)
        sum->real += value.real;
    else
        sum->integer = (int64_t)((uint64_t)sum->integer + (uint64_t)value.integer);
}

void erg_entry_evaluate(const struct erg_set *set, struct erg_entry *entry,
                        struct erg_reading *reading)
{
    if (ERG_LIKELY(entry->recipe.counter))
        read_counter(entry->recipe.counter, reading);
    else
        follow(&entry->recipe, (double)(set->read_ns - set->origin_ns) * 1e-9, reading);
    if (ERG_UNLIKELY(entry->written.integer) && reading->quality != ERG_UNAVAILABLE)
        add_to(&reading->value, entry->written, reading->is_real);
}

ERG_INLINE ergon_status_t read_all(struct erg_set *set, struct erg_reading *readings, bool resets)
{
    if (!erg_set_enter(set))
        return ERGON_BAD_STATE;
    erg_set_refresh(set);
    for (unsigned i = 0; readings && i < set->size; i++)
        erg_entry_evaluate(set, &set->entries[i], &readings[i]);
    if (resets)
        erg_set_take_origin(set);
    erg_set_leave(set);
    return ERGON_OK;
}

ergon_status_t erg_set_read(struct erg_set *set, struct erg_reading *readings)
{
    return read_all(set, readings, false);
}

ergon_status_t erg_set_read_and_reset(struct erg_set *set, struct erg_reading *readings)
{
    return read_all(set, readings, true);
}

ergon_status_t erg_set_reset(struct erg_set *set)
{
    return read_all(set, NULL, true);
}

static bool is_level(const struct erg_recipe *recipe)
{
    return recipe->counter ? recipe->counter->event.is_level : recipe->is_level;
}

ERG_INLINE ergon_status_t read_values(struct erg_set *set, long long *values, bool accumulates)
{
    ergon_status_t status = ERGON_OK;
    struct erg_reading reading;

    if (!erg_set_enter(set))
        return ERGON_BAD_STATE;
    erg_set_refresh(set);
    for (unsigned i = 0; i < set->size; i++) {
        erg_entry_evaluate(set, &set->entries[i], &reading);
        if (reading.quality == ERG_UNAVAILABLE)
            status = ERGON_UNAVAILABLE;
        if (accumulates && !is_level(&set->entries[i].recipe))
            add_to(&reading.value, (union erg_number){.integer = values[i]}, reading.is_real);
        values[i] = reading.value.integer;
    }
    if (accumulates)
        erg_set_take_origin(set);
    erg_set_leave(set);
    return status;
}

static int conclude(struct erg_set *set, ergon_status_t status)
{
    return status != ERGON_OK && set->options.explain_failure ? set->options.explain_failure(set)
                                                              : (int)status;
}

int erg_set_general_read(struct erg_set *set, long long *values)
{
    return conclude(set, read_values(set, values, false));
}

int erg_set_general_accumulate(struct erg_set *set, long long *values)
{
    return conclude(set, read_values(set, values, true));
}

static ergon_status_t write_through(struct erg_set *set, struct erg_counter *counter,
                                    union erg_number value, struct erg_error *error)
{
    bool is_entered = erg_set_enter(set);
    ergon_status_t status = counter->event.source->write(counter, value, error);

    if (status == ERGON_OK)
        counter->origin = (struct erg_sample){0};
    if (is_entered)
        erg_set_leave(set);
    return status;
}

ergon_status_t erg_set_write(struct erg_set *set, unsigned index, union erg_number value,
                             struct erg_error *error)
{
    ergon_status_t status = erg_set_check_index(set, index, error);
    struct erg_reading now;

    if (status != ERGON_OK)
        return status;
    struct erg_entry *entry = &set->entries[index];
    struct erg_counter *counter = entry->recipe.counter;
    if (entry->recipe.failure)
        return erg_fail(error, ERGON_UNAVAILABLE, "%s", entry->recipe.failure);
    if (counter && counter->event.is_writable && counter->event.source->write)
        return write_through(set, counter, value, error);
    /* A library says itself which of its counters may be set. */
    if (is_level(&entry->recipe) || entry->event->is_in_process)
        return erg_fail(error, ERGON_DENIED, "'%s' can only be read", entry->name);
    if (!erg_set_enter(set))
        return erg_fail(error, ERGON_BAD_STATE, "the event set has not been started");
    erg_set_refresh(set);
    entry->written.integer = 0;
    erg_entry_evaluate(set, entry, &now);
    if (now.is_real)
        entry->written.real = value.real - now.value.real;
    else
        entry->written.integer = (int64_t)((uint64_t)value.integer - (uint64_t)now.value.integer);
    erg_set_use_general_reads(set);
    erg_set_leave(set);
    return ERGON_OK;
}
