/* Reading groups, in user space where possible, and adding up each counter's parts. */
#include <sys/resource.h>

#include "base/clock.h"
#include "base/own_reads.h"
#include "sources/perf/batch.h"

enum {
    /* The parts for several kinds of core are started and read one after another. */
    HYBRID_SLACK_NS = 20000
};

/* The nanoseconds since the kernel last wrote the page's times, as perf_event_open(2) gives them.
 */
static bool time_since_update(erg_perf_page *page, uint64_t *ns)
{
    uint64_t ticks = erg_counter_ticks();
    unsigned shift = page->time_shift;

#ifdef PERF_ATTR_SIZE_VER7
    if (page->cap_user_time_short)
        ticks = page->time_cycles + ((ticks - page->time_cycles) & page->time_mask);
#elif defined(__aarch64__)
    return false;
#endif
    *ns = page->time_offset + (ticks >> shift) * page->time_mult +
          (((ticks & ((1ULL << shift) - 1)) * page->time_mult) >> shift);
    return page->cap_user_time;
}

/* The page's clock and the kernel's differ by rounding, which must not turn time back. */
static void advance_times(struct erg_perf_group *group, uint64_t enabled_ns, uint64_t running_ns)
{
    uint64_t behind = running_ns < group->running_ns ? group->running_ns - running_ns : 0;

    group->enabled_ns = enabled_ns + behind;
    group->running_ns = running_ns + behind;
}

static bool read_in_user_space(struct erg_perf_group *group)
{
    erg_perf_page *page = group->leader->page;
    uint32_t version = page->lock;
    uint64_t since_ns, unused;

    if (!time_since_update(page, &since_ns))
        return false;
    for (struct erg_perf_part *part = group->leader; part; part = part->next_in_group) {
        if (!erg_user_count(part->page, &part->value, &unused))
            return false;
    }
    uint64_t enabled_ns = page->time_enabled + since_ns, running_ns = page->time_running + since_ns;
    if (page->lock != version)
        return false;
    advance_times(group, enabled_ns, running_ns);
    return true;
}

void erg_perf_read_group(struct erg_perf_group *group, bool distrusts)
{
    struct erg_perf_part *leader = group->leader, *reader = leader->next_in_group;
    size_t size = sizeof(struct erg_perf_one) + (reader ? group->count * sizeof(uint64_t) : 0);
    const uint64_t *value;
    struct erg_perf_all all;

    all.count = all.enabled_ns = all.running_ns = 0;
    value = reader ? all.values : &all.count;
    reader = reader ? reader : leader;
    if (group->is_lost || (distrusts && !erg_perf_part_is_ours(reader)))
        return;
    /* A member that was closed makes the rest shorter. */
    group->is_lost = erg_own_read(erg_raw_read(reader->fd, &all, size)) != (long)size;
    if (ERG_UNLIKELY(all.running_ns > all.enabled_ns || all.running_ns < group->running_ns ||
                     all.enabled_ns >> 58))
        erg_perf_part_is_ours(reader);
    if (group->is_lost)
        return;
    for (struct erg_perf_part *part = leader; part; part = part->next_in_group)
        part->value = *value++; // NOLINT(clang-analyzer-core.uninitialized.Assign): the kernel did
    advance_times(group, all.enabled_ns, all.running_ns);
}

static void read_rusage(struct erg_counter *counter, bool is_owner)
{
    bool is_of_process = counter->batch->options->target == ERG_TARGET_PROCESS;
    struct rusage usage;

    if ((is_of_process || is_owner) &&
        getrusage(is_of_process ? RUSAGE_SELF : RUSAGE_THREAD, &usage) == 0)
        counter->sample.value.integer = usage.ru_nvcsw + usage.ru_nivcsw;
    else
        erg_counter_unavailable(counter, "without privileges, only a thread itself can read it");
}

/* A thread runs on one kind of core at a time, so the kinds' running times add up to the whole. */
static void join_core_kinds(const struct erg_perf_counter *state, struct erg_sample *sample)
{
    uint64_t enabled_ns[ERG_MOST_CORE_KINDS] = {0};

    for (const struct erg_perf_part *part = state->parts; part; part = part->next_of_counter)
        enabled_ns[part->core_kind] += part->group->enabled_ns;
    for (unsigned kind = 0; kind < state->core_kinds; kind++)
        sample->enabled_ns = ERG_MIN(sample->enabled_ns, enabled_ns[kind]);
    if (sample->running_ns + HYBRID_SLACK_NS + sample->enabled_ns / 10000 >= sample->enabled_ns)
        sample->running_ns = sample->enabled_ns;
}

static ERG_NOINLINE void refine(struct erg_counter *counter, bool multiplexes)
{
    const struct erg_perf_counter *state = counter->state;
    struct erg_sample *sample = &counter->sample;

    if (state->core_kinds > 1)
        join_core_kinds(state, sample);
    sample->cause = state->caveat;
    if (state->is_disowned && sample->value.integer == 0)
        sample->cause = "the CPU does not claim to implement it, so its 0 may mean nothing";
    if (state->is_confined && multiplexes && sample->running_ns < sample->enabled_ns)
        sample->cause = "time on other CPUs cannot be told from time without a counter";
    if (state->is_confined)
        sample->enabled_ns = sample->running_ns;
    sample->quality = sample->cause ? ERG_ESTIMATED : ERG_MEASURED;
    if (counter->event.is_real)
        sample->value.real = (double)(uint64_t)sample->value.integer * (state->scale ?: 1);
}

static void add_parts(struct erg_counter *counter, bool multiplexes)
{
    const struct erg_perf_counter *state = counter->state;
    uint64_t value = 0;

    for (const struct erg_perf_part *part = state->parts; part; part = part->next_of_counter) {
        if (ERG_UNLIKELY(part->group->is_lost)) {
            erg_counter_unavailable(counter, "the program closed the counter's file descriptor");
            return;
        }
        value += part->value;
        counter->sample.enabled_ns += part->group->enabled_ns;
        counter->sample.running_ns += part->group->running_ns;
    }
    counter->sample.value.integer = (int64_t)value;
    if (state->core_kinds > 1 || state->caveat || state->is_confined || state->is_disowned ||
        counter->event.is_real)
        refine(counter, multiplexes);
}

void erg_perf_read(struct erg_batch *batch)
{
    struct erg_perf_batch *state = batch->state;
    bool is_owner = state->owner == erg_this_thread();

    for (struct erg_perf_group *group = state->groups; group; group = group->next) {
        if (!is_owner || !group->has_pages || !read_in_user_space(group))
            erg_perf_read_group(group, batch->options->distrust_descriptors);
        if (ERG_UNLIKELY(group->is_lost))
            erg_perf_shortcut_disarm(state);
    }
    for (struct erg_counter *counter = batch->counters; counter; counter = counter->next) {
        if (ERG_UNLIKELY(((struct erg_perf_counter *)counter->state)->by_rusage))
            read_rusage(counter, is_owner);
        else
            add_parts(counter, batch->options->multiplex);
    }
}
