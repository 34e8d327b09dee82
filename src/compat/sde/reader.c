/* The table through which tools read the registry. */
#include <errno.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/suggest.h"
#include "base/text.h"
#include "counter.h"
#include "group.h"
#include "listeners.h"
#include "lock.h"
#include "multiset.h"
#include "numbers.h"
#include "publish.h"
#include "recorder.h"

struct erg_sde_watch {
    struct erg_sde_entry *entry;
    bool is_as_papi, skips_quantiles;
    uint64_t opened;
    uint64_t restarted; /* the last of the event's own restarts that a read has reported */
    struct erg_sde_view view;
    union erg_number only_base;
    union erg_number *bases; /* for more than one */
    size_t base_room;
    struct erg_sde_ear *ear;
    struct erg_sde_watch *next_closed;
    uint64_t explained; /* the last birth that absence takes into account */
    char absence[384];
};

static struct erg_sde_watch *closed;

static struct erg_sde_traits traits_of(const struct erg_sde_entry *entry, uint64_t since)
{
    struct erg_sde_traits traits = {.is_real = erg_sde_type_is_real(entry->type)};

    erg_sde_group_traits(entry, since, &traits);
    traits.is_created = entry->kind == ERG_SDE_CREATED;
    traits.is_writable =
        (entry->mode & PAPI_SDE_RW) && (traits.is_created || entry->kind == ERG_SDE_VARIABLE);
    if (entry->kind == ERG_SDE_COUNTING_SET)
        traits.shape = ERG_SDE_MULTISET;
    if (entry->kind == ERG_SDE_RECORDER)
        traits.shape = ERG_SDE_SERIES;
    if (entry->kind == ERG_SDE_RECORDER_QUANTILE) {
        int type = erg_sde_recorder_type(entry->parent->recorder);

        traits.shape = ERG_SDE_QUANTILE;
        traits.is_real = erg_sde_type_is_real(type);
    }
    return traits;
}

/* The visitor runs without the lock, so that it may open what it is shown. */
static bool visit_event(const struct erg_sde_entry *entry, erg_sde_visitor *visit, void *context)
{
    static const char *const quantiles[] = {"Least", "First quartile", "Median", "Third quartile",
                                            "Greatest"};
    char description[sizeof((struct erg_event){0}).description];

    erg_sde_lock_read();
    bool is_live = erg_sde_is_live(entry);
    struct erg_sde_traits traits = traits_of(entry, UINT64_MAX);

    erg_copy(description, sizeof description, entry->description ? entry->description : "");
    if (entry->parent && !*description)
        erg_format(description, sizeof description, "%s of the values in %s",
                   entry->percent < 0 ? "Number" : quantiles[entry->percent / 25],
                   entry->parent->name);
    erg_sde_unlock_read();
    return !is_live || visit(entry->name, description, &traits, context);
}

static bool list(const char *name, erg_sde_visitor *visit, void *context)
{
    erg_sde_lock_read();
    const struct erg_sde_entry *named = name ? erg_sde_find(name, "", "") : NULL;
    uint32_t count = name ? 0 : erg_sde_event_count();
    erg_sde_unlock_read();

    for (uint32_t i = 0; i < count; i++) {
        if (!visit_event(erg_sde_entry_at(i), visit, context))
            return false;
    }
    return !named || visit_event(named, visit, context);
}

static struct erg_sde_watch *open_watch(const char *name, unsigned flags)
{
    if (!erg_sde_lock_write())
        return NULL;
    struct erg_sde_entry *entry = erg_sde_intern(name, "", "");
    struct erg_sde_watch *watch = entry ? closed : NULL;

    if (watch)
        closed = watch->next_closed;
    else if (entry)
        watch = erg_sde_alloc(sizeof *watch, ERG_SDE_LINE);
    if (watch) {
        bool is_as_papi = flags & ERG_SDE_AS_PAPI;
        uint64_t now = erg_sde_next_moment();

        *watch =
            (struct erg_sde_watch){entry, is_as_papi, flags & ERG_SDE_NO_QUANTILES,
                                   now,   now,        .view = {now, .follows_resets = is_as_papi}};
        erg_sde_want(entry);
    }
    erg_sde_unlock_write();
    return watch;
}

static bool set_listener(struct erg_sde_watch *watch, bool to_elements, erg_sde_listener *listener,
                         void *context)
{
    struct erg_sde_ear *ear = watch->ear;

    watch->ear = NULL;
    if (ear)
        erg_sde_remove_listener(watch->entry, ear);
    if (listener && erg_sde_lock_write()) {
        watch->ear = erg_sde_add_listener(watch->entry, to_elements, listener, context);
        erg_sde_unlock_write();
    }
    return !listener || watch->ear;
}

static void close_watch(struct erg_sde_watch *watch)
{
    set_listener(watch, false, NULL, NULL);
    erg_pages_free(watch->bases, watch->base_room * sizeof *watch->bases);
    if (erg_sde_lock_write()) {
        watch->next_closed = closed;
        closed = watch;
        erg_sde_unlock_write();
    }
}

static bool make_room_for_bases(struct erg_sde_watch *watch)
{
    uint32_t first = UINT32_MAX, end = 0;

    erg_sde_group_span(watch->entry, &first, &end);
    uint32_t count = end ? end - first : 0;

    if (count > ERG_MAX(watch->base_room, 1)) {
        union erg_number *bases = erg_pages_alloc(2 * count * sizeof *bases);

        if (!bases)
            return false;
        erg_pages_free(watch->bases, watch->base_room * sizeof *bases);
        watch->bases = bases;
        watch->base_room = 2 * count;
    }
    watch->view.bases = watch->bases ? watch->bases : &watch->only_base;
    watch->view.first_index = first;
    watch->view.base_count = count;
    memset(watch->view.bases, 0, count * sizeof *watch->bases);
    return true;
}

static bool restart(struct erg_sde_watch *watch)
{
    erg_sde_lock_read();
    bool has_room = make_room_for_bases(watch);

    if (has_room) {
        watch->view.since = watch->restarted = erg_sde_next_moment();
        erg_sde_group_take_bases(watch->entry, &watch->view);
    }
    if (watch->is_as_papi && watch->entry->kind == ERG_SDE_COUNTING_SET)
        erg_sde_multiset_clear(watch->entry->multiset);
    erg_sde_unlock_read();
    return has_room;
}

static const char *read_quantile(const struct erg_sde_entry *entry, union erg_number *number)
{
    int type = erg_sde_recorder_type(entry->parent->recorder);
    union erg_sde_bytes element;

    if (type == ERG_SDE_OPAQUE)
        return "the type of its elements is unknown; create the recorder with one of the "
               "papi_sde_compare_* functions";
    const char *cause =
        erg_sde_recorder_quantile(entry->parent->recorder, entry->percent, &element);

    if (!cause)
        *number = erg_sde_number_in(&element, type);
    return cause;
}

static const char *read_number(struct erg_sde_watch *watch, struct erg_sde_value *value)
{
    struct erg_sde_entry *entry = watch->entry;

    if (watch->is_as_papi && value->traits.shape != ERG_SDE_NUMBER) {
        value->traits.is_level = true; /* addresses must never be added up */
        value->traits.is_real = false;
        return NULL;
    }
    if (value->traits.shape == ERG_SDE_QUANTILE)
        return read_quantile(entry, &value->number);
    if (value->traits.shape != ERG_SDE_MULTISET)
        return erg_sde_group_read(entry, &watch->view, &value->number);
    value->number.integer = (int64_t)erg_sde_multiset_size(entry->multiset);
    return NULL;
}

static const char *explain_absence(struct erg_sde_watch *watch)
{
    static const char never[] = "no library has registered it with the shared libsde";

    if (watch->entry->ended)
        return "it was unregistered before it was asked for";
    if (!erg_sde_last_birth())
        return never;
    if (watch->explained == erg_sde_last_birth())
        return watch->absence;
    struct erg_suggestion suggestion = {.typed = watch->entry->name};

    for (uint32_t i = 0; i < erg_sde_event_count(); i++) {
        if (erg_sde_entry_at(i)->born)
            erg_suggest_offer(&suggestion, erg_sde_entry_at(i)->name);
    }
    erg_format(watch->absence, sizeof watch->absence, "%s%s", never, erg_suggest_hint(&suggestion));
    watch->explained = erg_sde_last_birth();
    return watch->absence;
}

static void read_watch(struct erg_sde_watch *watch, struct erg_sde_value *value)
{
    struct erg_sde_entry *entry = watch->entry;
    int saved = errno;

    erg_sde_lock_read();
    *value = (struct erg_sde_value){.is_known = entry->handle || entry->ended > watch->opened};
    if (watch->skips_quantiles && entry->kind == ERG_SDE_RECORDER_QUANTILE) {
        *value = (struct erg_sde_value){.cause = "a quantile is too dear to find for each region"};
    } else if (value->is_known) {
        uint64_t was_set = watch->is_as_papi ? ERG_ACQUIRE(entry->was_set) : 0;
        uint64_t restarted = ERG_MAX(entry->reshaped, was_set);

        value->has_restarted = restarted > watch->restarted;
        watch->restarted = ERG_MAX(restarted, watch->restarted);
        value->traits = traits_of(entry, watch->view.since);
        value->cause = read_number(watch, value);
    } else {
        value->cause = explain_absence(watch);
    }
    erg_sde_unlock_read();
    errno = saved;
}

static bool write_watch(struct erg_sde_watch *watch, union erg_number number)
{
    struct erg_sde_entry *entry = watch->entry;

    erg_sde_lock_read();
    bool is_writable = entry->handle && !entry->is_frozen && traits_of(entry, 0).is_writable;

    if (is_writable)
        erg_sde_counter_write(entry, number);
    if (is_writable && !erg_sde_is_instant(entry) && restart(watch)) {
        union erg_number *base = watch->view.bases;

        *base = erg_sde_minus(*base, number, erg_sde_type_is_real(entry->type));
    }
    erg_sde_unlock_read();
    return is_writable;
}

static void *copy_quantile(const struct erg_sde_entry *entry)
{
    struct erg_sde_recorder *recorder = entry->parent->recorder;
    void *element = malloc(erg_sde_recorder_element_size(recorder));

    if (element && !erg_sde_recorder_quantile(recorder, entry->percent, element))
        return element;
    free(element);
    return NULL;
}

static bool copy_out(const char *name, bool empties_set, void **copy)
{
    erg_sde_lock_read();
    const struct erg_sde_entry *entry = erg_sde_find(name, "", "");
    enum erg_sde_kind kind = entry ? entry->kind : ERG_SDE_UNREGISTERED;

    if (copy && kind == ERG_SDE_RECORDER)
        *copy = erg_sde_recorder_copy(entry->recorder);
    else if (copy && kind == ERG_SDE_RECORDER_QUANTILE)
        *copy = copy_quantile(entry);
    else if (copy && kind == ERG_SDE_COUNTING_SET)
        *copy = erg_sde_multiset_copy(entry->multiset, empties_set);
    else if (empties_set && kind == ERG_SDE_COUNTING_SET)
        erg_sde_multiset_clear(entry->multiset);
    erg_sde_unlock_read();
    return kind == ERG_SDE_RECORDER || kind == ERG_SDE_RECORDER_QUANTILE ||
           kind == ERG_SDE_COUNTING_SET;
}

const struct erg_sde_reader ERG_SDE_READER = {
    .list = list,
    .open = open_watch,
    .close = close_watch,
    .restart = restart,
    .read = read_watch,
    .write = write_watch,
    .listen = set_listener,
    .copy = copy_out,
    .run_hook = erg_sde_run_hook,
};
