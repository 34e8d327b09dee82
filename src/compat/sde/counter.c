#include "counter.h"

#include "created.h"
#include "listeners.h"
#include "numbers.h"
#include "recorder.h"

static bool has_pointers(const struct erg_sde_entry *counter)
{
    return counter->kind == ERG_SDE_VARIABLE || counter->kind == ERG_SDE_CALLBACK;
}

/* An int that wraps keeps counting, provided that it is read before it has moved by 2^31. */
static int64_t widen(struct erg_sde_entry *counter, int64_t narrow)
{
    int64_t wide = ERG_LOAD(counter->widened);

    wide += (int32_t)((uint32_t)narrow - (uint32_t)wide);
    if (wide != ERG_LOAD(counter->widened))
        ERG_STORE(counter->widened, wide);
    return wide;
}

static const char *read_pointers(struct erg_sde_entry *counter, union erg_number *number)
{
    if (counter->is_frozen) {
        *number = counter->last;
        return counter->loss;
    }
    if (!counter->callback) {
        *number = erg_sde_load(counter->pointer, counter->type);
    } else if (erg_sde_is_telling_of_element()) {
        return "a callback cannot be called while its library records";
    } else {
        long long bits = counter->callback(counter->pointer);

        *number = erg_sde_number_in(&bits, counter->type);
    }
    if (counter->type == PAPI_SDE_int && !erg_sde_is_instant(counter))
        number->integer = widen(counter, number->integer);
    return NULL;
}

static const char *read_own(struct erg_sde_entry *counter, union erg_number *number)
{
    if (has_pointers(counter))
        return read_pointers(counter, number);
    if (counter->kind == ERG_SDE_RECORDER) {
        number->integer = (int64_t)erg_sde_recorder_total(counter->recorder);
    } else if (counter->kind == ERG_SDE_RECORDER_COUNT) {
        number->integer = (int64_t)erg_sde_recorder_count(counter->parent->recorder);
    } else {
        uint64_t zero = erg_sde_is_instant(counter) ? ERG_ACQUIRE(counter->zero) : 0;

        number->integer = (int64_t)(erg_sde_created_sum(counter) - zero);
    }
    return NULL;
}

const char *erg_sde_counter_read(struct erg_sde_entry *counter, union erg_number *number)
{
    const char *cause = read_own(counter, number);

    if (!erg_sde_is_instant(counter))
        *number = erg_sde_plus(*number, counter->carried, erg_sde_type_is_real(counter->type));
    return cause;
}

void erg_sde_counter_write(struct erg_sde_entry *counter, union erg_number number)
{
    if (counter->kind == ERG_SDE_CREATED)
        erg_sde_created_set(counter, number.integer);
    else
        erg_sde_store(counter->pointer, counter->type, number);
}

void erg_sde_counter_start(struct erg_sde_entry *counter, bool is_same_shape)
{
    bool is_real = erg_sde_type_is_real(counter->type);
    bool continues = is_same_shape && !(has_pointers(counter) && counter->loss);
    union erg_number total = erg_sde_plus(counter->last, counter->carried, is_real), now;

    counter->is_frozen = has_pointers(counter) && !counter->callback && !counter->pointer;
    counter->loss = counter->is_frozen ? "it was registered only to be listed" : NULL;
    counter->last.integer = counter->widened = 0;
    if (counter->kind == ERG_SDE_CREATED)
        ERG_PUBLISH(counter->zero, erg_sde_created_sum(counter));
    if (!continues) {
        counter->reshaped = erg_sde_next_moment();
        counter->carried.integer = 0;
    }
    if (erg_sde_is_instant(counter) || counter->is_frozen)
        return;
    if (has_pointers(counter) && continues) {
        read_own(counter, &now);
        counter->carried = erg_sde_minus(total, now, is_real);
    } else if (!has_pointers(counter) && !continues) {
        read_own(counter, &now);
        counter->carried = erg_sde_minus(counter->carried, now, false);
    }
}

void erg_sde_counter_freeze(struct erg_sde_entry *counter, const char *loss)
{
    if (!has_pointers(counter) || counter->is_frozen)
        return;
    if (loss)
        counter->lost = erg_sde_next_moment();
    else if (!counter->is_wanted)
        loss = "it was unregistered before anything asked for it";
    counter->loss = loss ? loss : read_pointers(counter, &counter->last);
    counter->is_frozen = true;
}
