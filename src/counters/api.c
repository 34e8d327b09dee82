/* ergon_counters.h, over an event set. */
#include <ergon_counters.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "counters/event_set.h"
#include "counters/metrics/metrics.h"

enum {
    DEEPEST_GROUP = 8
};

struct slot {
    ergon_value_t value;
    ergon_overflow_handler_t *handler;
    void *context;
};

struct ergon_counters {
    struct erg_set *set;
    struct slot *slots;
    struct erg_reading *readings;
    bool has_readings;
    struct erg_error error;
};

_Static_assert((int)ERGON_VALUE_UNAVAILABLE == ERG_UNAVAILABLE &&
                   (int)ERGON_SCOPE_NODE == ERG_SCOPE_NODE &&
                   (int)ERGON_DOMAIN_HYPERVISOR == ERG_DOMAIN_HYPERVISOR,
               "the public constants are the engine's");

ergon_counters_t *ergon_counters_create(void)
{
    ergon_counters_t *set = calloc(1, sizeof *set);

    if (set && (set->set = erg_set_create(NULL)))
        return set;
    free(set);
    return NULL;
}

void ergon_counters_destroy(ergon_counters_t *set)
{
    if (!set)
        return;
    erg_set_destroy(set->set);
    free(set->slots);
    free(set->readings);
    free(set);
}

const char *ergon_counters_error(const ergon_counters_t *set)
{
    return set ? set->error.text : "the event set is NULL";
}

int ergon_counters_size(const ergon_counters_t *set)
{
    return set ? (int)erg_set_size(set->set) : 0;
}

/* After a call that may have rebuilt a stopped set, whose readings then point nowhere. */
static ergon_status_t changed(ergon_counters_t *set, ergon_status_t status)
{
    set->has_readings &= status == ERGON_BAD_STATE;
    return status;
}

static ergon_status_t add_one(ergon_counters_t *set, const char *name)
{
    size_t size = erg_set_size(set->set);
    struct slot *slots = reallocarray(set->slots, size + 1, sizeof *slots);
    struct erg_reading *readings = reallocarray(set->readings, size + 1, sizeof *readings);

    set->slots = slots ? slots : set->slots;
    set->readings = readings ? readings : set->readings;
    if (!slots || !readings)
        return erg_fail(&set->error, ERGON_NO_MEMORY, "out of memory");
    slots[size] = (struct slot){0};
    ergon_status_t status = erg_set_add(set->set, name, &set->error);
    if (status == ERGON_OK || status == ERGON_NOT_FOUND)
        return status;
    return erg_fail(&set->error, status, "cannot count '%s': %s", name, set->error.text);
}

static ergon_status_t add_list(ergon_counters_t *set, const char *names, unsigned depth)
{
    char name[ERG_EVENT_NAME_MAX];
    ergon_status_t status;

    while ((status = erg_event_next_name(&names, name, &set->error)) == ERGON_OK) {
        status = add_one(set, name);
        const char *members = status == ERGON_NOT_FOUND ? erg_metric_group(name) : NULL;
        if (members)
            status = depth < DEEPEST_GROUP ? add_list(set, members, depth + 1)
                                           : erg_fail(&set->error, ERGON_INVALID,
                                                      "the group '%s' contains itself", name);
        if (status != ERGON_OK)
            return status;
    }
    return status == ERGON_NOT_FOUND ? ERGON_OK : status;
}

ergon_status_t ergon_counters_add(ergon_counters_t *set, const char *names)
{
    if (!set)
        return ERGON_INVALID;
    unsigned before = erg_set_size(set->set);
    ergon_status_t status = add_list(set, names ? names : "", 0);
    if (status == ERGON_OK && erg_set_size(set->set) == before)
        return erg_fail(&set->error, ERGON_INVALID, "no event is named");
    if (status == ERGON_OK)
        return changed(set, status);
    while (erg_set_size(set->set) > before)
        erg_set_remove(set->set, erg_set_size(set->set) - 1, NULL);
    return changed(set, status);
}

ergon_status_t ergon_counters_remove(ergon_counters_t *set, int index)
{
    ergon_status_t status = set ? erg_set_remove(set->set, index, &set->error) : ERGON_INVALID;

    if (status != ERGON_OK)
        return status;
    memmove(&set->slots[index], &set->slots[index + 1],
            (erg_set_size(set->set) - index) * sizeof *set->slots);
    return changed(set, status);
}

static bool take_option(struct erg_set_options *options, ergon_counters_option_t option, int value)
{
    switch (option) {
    case ERGON_COUNT_THREAD:
        options->target = value ? ERG_TARGET_THREAD : ERG_TARGET_SELF;
        options->id = value;
        return value >= 0;
    case ERGON_COUNT_PROCESS:
        options->target = ERG_TARGET_PROCESS;
        options->id = value ? value : getpid();
        return value >= 0;
    case ERGON_COUNT_CPU:
        options->target = ERG_TARGET_CPU;
        options->id = value;
        return value >= 0;
    case ERGON_COUNT_NODE:
        options->target = ERG_TARGET_NODE;
        return value == 1;
    case ERGON_COUNT_DOMAINS:
        options->domains = value;
        return value > 0 && value < 2 * ERGON_DOMAIN_HYPERVISOR;
    case ERGON_COUNT_CHILDREN:
        options->inherit = value;
        return value == 0 || value == 1;
    case ERGON_COUNT_MULTIPLEX:
        options->multiplex = value;
        return value == 0 || value == 1;
    }
    return false;
}

ergon_status_t ergon_counters_configure(ergon_counters_t *set, ergon_counters_option_t option,
                                        int value)
{
    if (!set)
        return ERGON_INVALID;
    struct erg_set_options options = *erg_set_options(set->set);
    if (!take_option(&options, option, value))
        return erg_fail(&set->error, ERGON_INVALID, "option %d cannot have the value %d",
                        (int)option, value);
    return changed(set, erg_set_configure(set->set, &options, &set->error));
}

ergon_status_t ergon_counters_start(ergon_counters_t *set)
{
    if (!set)
        return ERGON_INVALID;
    if (erg_set_size(set->set) == 0)
        return erg_fail(&set->error, ERGON_BAD_STATE, "the event set is empty");
    return changed(set, erg_set_start(set->set, &set->error));
}

static ergon_status_t refuse_reading(ergon_counters_t *set)
{
    return erg_fail(&set->error, ERGON_BAD_STATE, "the event set %s",
                    erg_set_is_forked(set->set)    ? "belongs to the parent of this process"
                    : erg_set_is_running(set->set) ? "is being read"
                                                   : "has not been started");
}

ergon_status_t ergon_counters_read(ergon_counters_t *set)
{
    if (!set)
        return ERGON_INVALID;
    if (erg_set_read(set->set, set->readings) != ERGON_OK)
        return refuse_reading(set);
    set->has_readings = true;
    return ERGON_OK;
}

ergon_status_t ergon_counters_reset(ergon_counters_t *set)
{
    if (!set)
        return ERGON_INVALID;
    return erg_set_reset(set->set) == ERGON_OK ? ERGON_OK : refuse_reading(set);
}

ergon_status_t ergon_counters_stop(ergon_counters_t *set)
{
    ergon_status_t status = set ? erg_set_stop(set->set, &set->error) : ERGON_INVALID;

    return status == ERGON_OK ? ergon_counters_read(set) : status;
}

const ergon_value_t *ergon_counters_value(ergon_counters_t *set, int index)
{
    static const struct erg_reading unread = {.quality = ERG_UNAVAILABLE,
                                              .cause = "it has not been read yet"};
    const struct erg_event *event = set ? erg_set_event(set->set, index) : NULL;

    if (!event)
        return NULL;
    const struct erg_reading *reading = set->has_readings ? &set->readings[index] : &unread;
    set->slots[index].value = (ergon_value_t){
        .name = event->name,
        .unit = event->unit,
        .scope = (ergon_scope_t)event->scope,
        .quality = (ergon_quality_t)reading->quality,
        .cause = reading->cause,
        .is_real = event->is_real,
        .is_level = event->is_level,
        .real = reading->quality == ERG_UNAVAILABLE ? __builtin_nan("") : erg_reading_real(reading),
        .integer = reading->is_real ? 0 : reading->value.integer,
        .enabled_ns = reading->enabled_ns,
        .running_ns = reading->running_ns,
    };
    return &set->slots[index].value;
}

ergon_status_t ergon_counters_write(ergon_counters_t *set, int index, double value)
{
    union erg_number number = {.real = value};

    if (!set)
        return ERGON_INVALID;
    const struct erg_event *event = erg_set_event(set->set, index);
    if (!(value > -0x1p63 && value < 0x1p63))
        return erg_fail(&set->error, ERGON_INVALID, "%g is out of range", value);
    if (event && !event->is_real) {
        number.integer = (int64_t)value;
        if ((double)number.integer != value)
            return erg_fail(&set->error, ERGON_INVALID, "'%s' takes whole numbers, not %g",
                            event->name, value);
    }
    return erg_set_write(set->set, index, number, &set->error);
}

static void call_handler(struct erg_set *inner, unsigned index, void *address, void *ucontext,
                         void *context)
{
    ergon_counters_t *set = context;

    (void)inner;
    (void)ucontext;
    set->slots[index].handler(set, (int)index, address, set->slots[index].context);
}

ergon_status_t ergon_counters_on_overflow(ergon_counters_t *set, int index, uint64_t threshold,
                                          ergon_overflow_handler_t *handler, void *context)
{
    struct erg_overflow overflow = {threshold, handler ? call_handler : NULL, set, false};

    if (!set)
        return ERGON_INVALID;
    ergon_status_t status = erg_set_overflow(set->set, index, &overflow, &set->error);
    if (status == ERGON_OK) {
        set->slots[index].handler = handler;
        set->slots[index].context = context;
    }
    return changed(set, status);
}
