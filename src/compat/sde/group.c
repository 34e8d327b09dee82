#include "group.h"

#include "counter.h"
#include "lock.h"
#include "numbers.h"

/* Holds for one life of each of the two. */
struct erg_sde_member {
    struct erg_sde_entry *entry;
    uint32_t life, group_life;
    struct erg_sde_member *next;
};

/*
 * Whether a member is part of the value, for a tool that started at since. What an unregistered
 * counter has counted for that tool stays in; its level does only if the group ended with it.
 */
static bool takes_part(const struct erg_sde_entry *group, const struct erg_sde_member *member,
                       uint64_t since)
{
    const struct erg_sde_entry *entry = member->entry;

    if (member->life != entry->life)
        return false;
    bool is_current = member->group_life == group->life;

    if (erg_sde_is_live(entry))
        return is_current;
    if (is_current && !erg_sde_is_live(group) && entry->ended >= group->ended)
        return true;
    /* Of an earlier life, only counters that ended with it stay: a group could close a cycle. */
    if (!is_current && (entry->kind == ERG_SDE_GROUP || entry->ended > group->born ||
                        entry->ended < group->reshaped))
        return false;
    return entry->ended > since && !erg_sde_is_instant(entry);
}

/* The member after previous that takes part, or the first if previous is NULL. */
static const struct erg_sde_member *next_member(const struct erg_sde_entry *group,
                                                const struct erg_sde_member *previous,
                                                uint64_t since)
{
    const struct erg_sde_member *member = previous ? previous->next : group->members;

    while (member && !takes_part(group, member, since))
        member = member->next;
    return member;
}

bool erg_sde_group_add(struct erg_sde_entry *group, struct erg_sde_entry *entry)
{
    struct erg_sde_member **end = &group->members;

    while (*end && (*end)->entry != entry)
        end = &(*end)->next;
    if (!*end)
        *end = erg_sde_alloc(sizeof **end, _Alignof(struct erg_sde_member));
    if (!*end)
        return false;
    **end = (struct erg_sde_member){entry, entry->life, group->life, (*end)->next};
    /* A group's mode says only whether it has nothing but levels. */
    if (!erg_sde_is_instant(entry))
        group->mode = PAPI_SDE_DELTA;
    if (group->is_wanted)
        erg_sde_want(entry);
    return true;
}

static bool search(struct erg_sde_entry *from, const struct erg_sde_entry *wanted, uint64_t moment)
{
    if (from == wanted)
        return true;
    if (from->kind != ERG_SDE_GROUP || from->visited == moment)
        return false;
    from->visited = moment;
    for (const struct erg_sde_member *each = NULL; (each = next_member(from, each, 0));) {
        if (search(each->entry, wanted, moment))
            return true;
    }
    return false;
}

bool erg_sde_group_contains(struct erg_sde_entry *group, const struct erg_sde_entry *entry)
{
    return search(group, entry, erg_sde_next_moment());
}

void erg_sde_want(struct erg_sde_entry *entry)
{
    if (entry->is_wanted)
        return;
    entry->is_wanted = true;
    if (entry->parent)
        erg_sde_want(entry->parent);
    for (const struct erg_sde_member *each = entry->members; each; each = each->next)
        erg_sde_want(each->entry);
}

void erg_sde_group_traits(const struct erg_sde_entry *entry, uint64_t since,
                          struct erg_sde_traits *traits)
{
    traits->is_level |= erg_sde_is_instant(entry);
    if (entry->kind != ERG_SDE_GROUP)
        return;
    traits->is_level |= entry->operation != PAPI_SDE_SUM;
    for (const struct erg_sde_member *each = NULL; (each = next_member(entry, each, since));)
        erg_sde_group_traits(each->entry, since, traits);
}

static bool needs_base(const struct erg_sde_entry *entry)
{
    return !erg_sde_is_instant(entry) && entry->kind != ERG_SDE_GROUP &&
           entry->kind != ERG_SDE_UNREGISTERED;
}

void erg_sde_group_span(const struct erg_sde_entry *entry, uint32_t *first, uint32_t *end)
{
    if (needs_base(entry)) {
        *first = ERG_MIN(*first, entry->index);
        *end = ERG_MAX(*end, entry->index + 1);
    } else if (entry->kind == ERG_SDE_GROUP) {
        /* Also those that have ended: they may return, with their totals. */
        for (const struct erg_sde_member *each = NULL; (each = next_member(entry, each, 0));)
            erg_sde_group_span(each->entry, first, end);
    }
}

static union erg_number *base_of(const struct erg_sde_entry *counter,
                                 const struct erg_sde_view *view)
{
    uint32_t position = counter->index - view->first_index;

    return position < view->base_count ? &view->bases[position] : NULL;
}

void erg_sde_group_take_bases(struct erg_sde_entry *entry, struct erg_sde_view *view)
{
    if (needs_base(entry)) {
        erg_sde_counter_read(entry, base_of(entry, view));
    } else if (entry->kind == ERG_SDE_GROUP) {
        for (const struct erg_sde_member *each = NULL; (each = next_member(entry, each, 0));)
            erg_sde_group_take_bases(each->entry, view);
    }
}

static const char *read_counter(struct erg_sde_entry *counter, const struct erg_sde_view *view,
                                union erg_number *number)
{
    bool was_reset = view->follows_resets && counter->kind == ERG_SDE_CREATED &&
                     ERG_ACQUIRE(counter->was_set) > view->since;
    uint64_t zero = ERG_ACQUIRE(counter->zero);
    const char *cause = erg_sde_counter_read(counter, number);
    const union erg_number *base = base_of(counter, view);

    if (cause || erg_sde_is_instant(counter))
        return cause;
    if (counter->lost > view->since)
        return "a part of its total was lost when its library was unloaded without unregistering "
               "it";
    if (was_reset)
        number->integer = (int64_t)(number->integer - zero - counter->carried.integer);
    else if (base && counter->reshaped < view->since)
        *number = erg_sde_minus(*number, *base, erg_sde_type_is_real(counter->type));
    return NULL;
}

static union erg_number combine(const struct erg_sde_entry *group, union erg_number so_far,
                                union erg_number next)
{
    bool is_real = erg_sde_type_is_real(group->type);

    if (group->operation == PAPI_SDE_SUM)
        return erg_sde_plus(so_far, next, is_real);
    if (group->operation == PAPI_SDE_MIN)
        return erg_sde_is_less(next, so_far, is_real) ? next : so_far;
    return erg_sde_is_less(so_far, next, is_real) ? next : so_far;
}

const char *erg_sde_group_read(struct erg_sde_entry *entry, const struct erg_sde_view *view,
                               union erg_number *number)
{
    static const char empty[] = "all members of the group have been unregistered";
    const char *result = empty;

    if (entry->kind != ERG_SDE_GROUP)
        return read_counter(entry, view, number);
    for (const struct erg_sde_member *each = NULL;
         (each = next_member(entry, each, view->since));) {
        union erg_number next;
        const char *cause = erg_sde_group_read(each->entry, view, &next);

        if (cause == empty)
            continue;
        if (cause)
            return cause;
        *number = result ? next : combine(entry, *number, next);
        result = NULL;
    }
    if (result && entry->operation == PAPI_SDE_SUM) {
        number->integer = 0;
        return NULL;
    }
    return result;
}
