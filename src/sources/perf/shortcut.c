/*
 * The lean reads of a set that is one group of plain counts. They hold while the group has not
 * waited for a counter since the origin; for anything else they hand over to the general reads.
 */
#include "base/own_reads.h"
#include "counters/fork.h"
#include "sources/perf/batch.h"

/* All zero in a forked child and once disarmed, which every read below notices. */
struct erg_perf_shortcut {
    void *owner; /* only for reads in user space */
    size_t size; /* of what read(2) gives */
    int fd;
    struct member *end;
    struct member {
        erg_perf_page *page;
        struct erg_sample *origin;
    } members[ERG_PERF_GROUP_MAX];
};

ERG_INLINE struct erg_perf_shortcut *shortcut_of(struct erg_set *set)
{
    return ((struct erg_set_reads *)set)->shortcut;
}

ERG_INLINE bool has_waited(const struct erg_sample *origin, uint64_t waited_ns)
{
    return waited_ns != origin->enabled_ns - origin->running_ns;
}

static int read_in_user_space(struct erg_set *set, long long *values)
{
    const struct erg_perf_shortcut *shortcut = shortcut_of(set);
    const struct member *member = shortcut->members, *end = shortcut->end;
    long long *value = values;

    if (ERG_UNLIKELY(shortcut->owner != erg_this_thread()))
        return erg_set_general_read(set, values);
    do {
        uint64_t count, waited_ns;

        if (ERG_UNLIKELY(!erg_user_count(member->page, &count, &waited_ns) ||
                         has_waited(member->origin, waited_ns)))
            return erg_set_general_read(set, values);
        *value++ = (long long)(count - member->origin->value.integer);
    } while (++member != end);
    return ERGON_OK;
}

ERG_INLINE bool fetch(const struct erg_perf_shortcut *shortcut, struct erg_perf_all *all)
{
    const struct erg_sample *origin = shortcut->members[0].origin;
    size_t size = shortcut->size;

    all->count = all->enabled_ns = all->running_ns = 0;
    return ERG_LIKELY(size && erg_own_read(erg_raw_read(shortcut->fd, all, size)) == (long)size &&
                      !has_waited(origin, all->enabled_ns - all->running_ns) &&
                      all->enabled_ns >= origin->enabled_ns);
}

ERG_INLINE int read_by_call(struct erg_set *set, long long *values, bool is_alone, bool accumulates)
{
    const struct erg_perf_shortcut *shortcut = shortcut_of(set);
    const struct member *member = shortcut->members;
    struct erg_perf_all all;
    const uint64_t *count = is_alone ? &all.count : all.values;

    if (!fetch(shortcut, &all))
        return accumulates ? erg_set_general_accumulate(set, values)
                           : erg_set_general_read(set, values);
    do {
        struct erg_sample *origin = member->origin;
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the kernel wrote it
        uint64_t change = *count - origin->value.integer;

        *values = (long long)(accumulates ? *values + change : change);
        if (accumulates) {
            origin->value.integer = (int64_t)*count;
            origin->enabled_ns = all.enabled_ns;
            origin->running_ns = all.running_ns;
        }
        values++;
        count++;
    } while (!is_alone && ++member != shortcut->end);
    return ERGON_OK;
}

static int read_one(struct erg_set *set, long long *values)
{
    return read_by_call(set, values, true, false);
}

static int accumulate_one(struct erg_set *set, long long *values)
{
    return read_by_call(set, values, true, true);
}

static int read_several(struct erg_set *set, long long *values)
{
    return read_by_call(set, values, false, false);
}

static int accumulate_several(struct erg_set *set, long long *values)
{
    return read_by_call(set, values, false, true);
}

/* Whether the group's parts are just the batch's counters, in order and with nothing to adjust. */
static bool is_plain(const struct erg_batch *batch, const struct erg_perf_group *group)
{
    const struct erg_perf_part *part = group->leader;

    for (const struct erg_counter *counter = batch->counters; counter; counter = counter->next) {
        const struct erg_perf_counter *state = counter->state;

        if (!part || part->counter != counter || state->is_confined || state->caveat ||
            counter->event.is_real || counter->event.is_level)
            return false;
        part = part->next_in_group;
    }
    return !part && !group->next && !group->is_lost;
}

void erg_perf_shortcut(struct erg_batch *batch, struct erg_set_reads *reads)
{
    struct erg_perf_batch *state = batch->state;
    const struct erg_perf_group *group = state->groups;

    if (!group || !is_plain(batch, group) ||
        (batch->options->distrust_descriptors && !group->has_pages))
        return;
    if (!state->shortcut)
        state->shortcut = erg_pages_alloc_wiped_on_fork(sizeof *state->shortcut);
    struct erg_perf_shortcut *shortcut = state->shortcut;
    if (!shortcut)
        return;
    const struct erg_perf_part *second = group->leader->next_in_group;
    shortcut->owner = state->owner;
    shortcut->fd = second ? second->fd : group->leader->fd;
    shortcut->size = sizeof(struct erg_perf_one) + (second ? group->count * sizeof(uint64_t) : 0);
    shortcut->end = shortcut->members;
    for (struct erg_perf_part *part = group->leader; part; part = part->next_in_group)
        *shortcut->end++ = (struct member){part->page, &part->counter->origin};
    if (group->has_pages)
        *reads = (struct erg_set_reads){read_in_user_space, erg_set_general_accumulate, shortcut};
    else if (second)
        *reads = (struct erg_set_reads){read_several, accumulate_several, shortcut};
    else
        *reads = (struct erg_set_reads){read_one, accumulate_one, shortcut};
}

void erg_perf_shortcut_disarm(struct erg_perf_batch *state)
{
    if (!state->shortcut)
        return;
    state->shortcut->owner = NULL;
    state->shortcut->size = 0;
}

void erg_perf_shortcut_close(struct erg_perf_batch *state)
{
    erg_pages_free(state->shortcut, sizeof *state->shortcut);
}
