/* The source of software-defined events: sde:::LIBRARY::EVENT. */
#include "sources/sde/sde.h"

#include <string.h>

#include "base/text.h"
#include "counters/source.h"
#include "sources/sde/library.h"

/* What erg_event.code holds. */
enum {
    IS_CREATED,
    IS_NUMBER
};

struct watched {
    const struct erg_sde_reader *reader;
    struct erg_sde_watch *watch;
    uint64_t highest,
        owed; /* the increments' highest sum since the start, and how far below it is */
};

struct listing {
    erg_event_visitor *visit;
    void *context;
};

extern const struct erg_source erg_source_sde;

static void take_traits(struct erg_event *event, const struct erg_sde_traits *traits)
{
    event->is_pending = false;
    event->is_real = traits->is_real;
    event->is_level = traits->is_level;
    event->is_writable = traits->is_writable;
    event->code[IS_CREATED] = traits->is_created;
    event->code[IS_NUMBER] = traits->shape == ERG_SDE_NUMBER;
}

static bool describe(const char *name, const char *description, const struct erg_sde_traits *traits,
                     void *context)
{
    static const char *const kinds[] = {
        [ERG_SDE_NUMBER] = "A library's own counter",
        [ERG_SDE_SERIES] = "A series that a library records",
        [ERG_SDE_QUANTILE] = "", /* libsde describes these itself */
        [ERG_SDE_MULTISET] = "A library's counting set",
    };
    struct erg_event *event = context;

    event->scope = ERG_SCOPE_PROCESS;
    event->is_in_process = true;
    erg_copy(event->description, sizeof event->description,
             *description ? description : kinds[traits->shape]);
    take_traits(event, traits);
    return erg_copy(event->name, sizeof event->name - strlen(ERG_SDE_PREFIX), name);
}

static bool list_one(const char *name, const char *description, const struct erg_sde_traits *traits,
                     void *context)
{
    const struct listing *listing = context;
    struct erg_event event = {0};

    /* A name that is too long to be asked for is left out. */
    return !describe(name, description, traits, &event) || listing->visit(&event, listing->context);
}

static bool list(erg_event_visitor *visit, void *context)
{
    const struct erg_sde_reader *reader;

    erg_sde_find_reader(&reader, NULL);
    return !reader || reader->list(NULL, list_one, &(struct listing){visit, context});
}

static ergon_status_t find(const char *name, struct erg_event *event, struct erg_error *error)
{
    const struct erg_sde_reader *reader;
    const char *separator = strstr(name, "::");

    if (!separator || separator == name || !separator[2])
        return erg_fail(error, ERGON_INVALID, "'%s%s' lacks a part: write %sLIBRARY::EVENT",
                        ERG_SDE_PREFIX, name, ERG_SDE_PREFIX);
    describe(name, "Not registered by any library so far", &(struct erg_sde_traits){0}, event);
    event->is_pending = true;
    erg_sde_find_reader(&reader, NULL);
    if (reader)
        reader->list(name, describe, event);
    return ERGON_OK;
}

static const char *own_name(const struct erg_event *event)
{
    const char *prefix_end = strstr(event->name, ":::");

    return prefix_end ? prefix_end + strlen(":::") : event->name;
}

static ergon_status_t add(struct erg_batch *batch, struct erg_counter *counter,
                          struct erg_error *error)
{
    struct watched *watched = counter->state;
    ergon_status_t status = erg_sde_load_reader(&watched->reader, error);

    if (status != ERGON_OK)
        return status;
    watched->watch = watched->reader->open(
        own_name(&counter->event), (batch->options->is_papi ? ERG_SDE_AS_PAPI : 0) |
                                       (batch->options->is_for_regions ? ERG_SDE_NO_QUANTILES : 0));
    return watched->watch ? ERGON_OK : erg_fail(error, ERGON_NO_MEMORY, "out of memory");
}

static void read_all(struct erg_batch *batch)
{
    for (struct erg_counter *counter = batch->counters; counter; counter = counter->next) {
        const struct watched *watched = counter->state;
        struct erg_sde_value value;

        watched->reader->read(watched->watch, &value);
        if (value.is_known)
            take_traits(&counter->event, &value.traits);
        else
            counter->event.is_pending = true;
        if (value.has_restarted)
            counter->origin = (struct erg_sample){0};
        if (value.cause)
            erg_counter_unavailable(counter, value.cause);
        else
            counter->sample.value = value.number;
    }
}

/* What an increment adds to the highest value so far; a decrement must be made up first. */
static uint64_t advance_of(struct watched *watched, int64_t increment)
{
    uint64_t owed = ERG_LOAD(watched->owed), paid;

    if (increment < 0) {
        __atomic_sub_fetch(&watched->owed, increment, __ATOMIC_RELAXED);
        return 0;
    }
    do
        paid = ERG_MIN(owed, (uint64_t)increment);
    while (paid && !__atomic_compare_exchange_n(&watched->owed, &owed, owed - paid, true,
                                                __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    return increment - paid;
}

/* Of all the threads that increment, the one that crosses a threshold is told, once. */
static void count_increment(void *context, enum erg_sde_news news, union erg_number increment)
{
    struct erg_counter *counter = context;
    struct watched *watched = counter->state;
    uint64_t advance = advance_of(watched, increment.integer);
    uint64_t before = __atomic_fetch_add(&watched->highest, advance, __ATOMIC_RELAXED);

    (void)news;
    if (advance >= counter->period - before % counter->period)
        erg_counter_overflowed(counter, NULL);
}

static void pass_element(void *context, enum erg_sde_news news, union erg_number element)
{
    const struct erg_counter *counter = context;
    double value = news == ERG_SDE_REAL_ELEMENT ? element.real : (double)element.integer;

    counter->batch->options->on_element(&counter->event,
                                        news == ERG_SDE_OTHER_ELEMENT ? NULL : &value);
}

static bool start_listening(struct erg_counter *counter)
{
    const struct watched *watched = counter->state;

    if (counter->period)
        return watched->reader->listen(watched->watch, false, count_increment, counter);
    return !counter->batch->options->on_element ||
           watched->reader->listen(watched->watch, true, pass_element, counter);
}

static void stop(struct erg_batch *batch)
{
    for (struct erg_counter *counter = batch->counters; counter; counter = counter->next) {
        const struct watched *watched = counter->state;

        watched->reader->listen(watched->watch, false, NULL, NULL);
    }
}

static ergon_status_t start(struct erg_batch *batch, struct erg_error *error)
{
    for (struct erg_counter *counter = batch->counters; counter; counter = counter->next) {
        struct watched *watched = counter->state;

        watched->highest = watched->owed = 0;
        if (!watched->reader->restart(watched->watch) || !start_listening(counter)) {
            stop(batch);
            return erg_fail(error, ERGON_NO_MEMORY, "out of memory");
        }
    }
    return ERGON_OK;
}

/* The engine restarts totals. A level may still hold some, as a maximum of totals does. */
static void reset(struct erg_batch *batch)
{
    for (struct erg_counter *counter = batch->counters; counter; counter = counter->next) {
        const struct watched *watched = counter->state;

        if (counter->event.is_level && counter->event.code[IS_NUMBER])
            watched->reader->restart(watched->watch);
    }
}

static void close_all(struct erg_batch *batch)
{
    for (struct erg_counter *counter = batch->counters; counter; counter = counter->next) {
        const struct watched *watched = counter->state;

        watched->reader->close(watched->watch);
    }
}

static ergon_status_t write_one(struct erg_counter *counter, union erg_number value,
                                struct erg_error *error)
{
    const struct watched *watched = counter->state;

    if (!watched->reader->write(watched->watch, value))
        return erg_fail(error, ERGON_UNAVAILABLE, "'%s' is no longer registered",
                        counter->event.name);
    return ERGON_OK;
}

static bool can_interrupt(const struct erg_event *event)
{
    return event->is_pending || event->code[IS_CREATED];
}

bool erg_is_sde(const struct erg_event *event)
{
    return event->source == &erg_source_sde;
}

bool erg_sde_copy_out(const struct erg_event *event, bool resets, long long *address)
{
    const struct erg_sde_reader *reader;
    void *copy;

    if (!erg_is_sde(event) || !(event->is_level || event->is_pending) ||
        erg_sde_find_reader(&reader, NULL) != ERGON_OK || !reader ||
        !reader->copy(own_name(event), resets, address ? &copy : NULL))
        return false;
    if (address)
        *address = (intptr_t)copy;
    return true;
}

const struct erg_source erg_source_sde = {
    .name = "sde",
    .description = "Counters that libraries publish through libsde",
    .counter_size = sizeof(struct watched),
    .closes_after_fork = true,
    .list = list,
    .find = find,
    .add = add,
    .read = read_all,
    .start = start,
    .stop = stop,
    .reset = reset,
    .close = close_all,
    .write = write_one,
    .can_interrupt = can_interrupt,
};
