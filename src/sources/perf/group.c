/* Opening a part in the right group. A group is counted together and read with one call. */
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include "base/file.h"
#include "base/sysroot.h"
#include "sources/perf/batch.h"
#include "sources/perf/explain.h"

enum {
    /* Intel's top-down fractions open only in a group led by its count of issue slots. */
    SLOTS = 0x400,
    FIRST_FRACTION = 0x8000,
    LAST_FRACTION = 0x8700
};

static bool is_top_down(const struct erg_perf_code *code)
{
#if defined(__x86_64__)
    uint64_t config = code->attr.config;
    char text[64];

    return code->pmu.role == ERG_PMU_CORE && code->attr.type >= PERF_TYPE_RAW && !(config & 0xff) &&
           (config == SLOTS || (config >= FIRST_FRACTION && config <= LAST_FRACTION)) &&
           erg_sys_read_text(text, sizeof text, ERG_PMU_FOLDER "/%s/events/slots", code->pmu.name);
#else
    (void)code;
    return false;
#endif
}

static uint64_t family_of(const struct erg_perf_code *code, const struct erg_set_options *options)
{
    uint64_t of_pmu = (uint64_t)code->pmu.type << 8 | 1;

    if (is_top_down(code))
        return of_pmu | 2 | code->attr.exclude_user << 2 | code->attr.exclude_kernel << 3;
    /* A thread born between two adds would inherit half a group, which cannot be read. */
    if (code->attr.inherit)
        return 0;
    if (code->pmu.role == ERG_PMU_SOFTWARE)
        return UINT64_MAX;
    return options->multiplex ? 0 : of_pmu;
}

static struct erg_perf_group *find_group(struct erg_perf_batch *state, struct erg_perf_place place)
{
    for (struct erg_perf_group *group = state->groups; group && place.family; group = group->next) {
        if (group->place.family == place.family && group->place.pid == place.pid &&
            group->place.cpu == place.cpu && group->count < ERG_PERF_GROUP_MAX &&
            erg_perf_part_is_ours(group->leader) && !group->is_lost)
            return group;
    }
    return NULL;
}

static bool wants_user_reads(const struct erg_perf_code *code, struct erg_perf_place place)
{
    return ERG_HAS_USER_READS && code->pmu.role == ERG_PMU_CORE && place.pid == 0 &&
           !code->attr.inherit && !is_top_down(code);
}

static int open_descriptor(const struct erg_perf_code *code, struct erg_perf_place place,
                           int leader)
{
    struct perf_event_attr attr = code->attr;

    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
                       (leader < 0 ? 0 : PERF_FORMAT_GROUP);
    attr.disabled = leader < 0;
    attr.enable_on_exec &= leader < 0;
    if (code->pmu.role == ERG_PMU_CORE && !attr.inherit)
        erg_perf_adapt_to_arm(&attr, wants_user_reads(code, place));
    return erg_perf_open(&attr, place.pid, place.cpu, leader);
}

/* Many threads with many events must not use up the descriptors of a program that we are guests in.
 */
static bool leaves_enough(int fd)
{
    struct rlimit limit;

    return getrlimit(RLIMIT_NOFILE, &limit) != 0 || (rlim_t)fd < limit.rlim_cur / 2;
}

/* Opens the code in *group, or in a new one if that is NULL. Returns NULL with errno. */
static struct erg_perf_part *join(struct erg_batch *batch, struct erg_perf_group **group,
                                  const struct erg_perf_code *code, struct erg_perf_place place)
{
    struct erg_perf_batch *state = batch->state;
    struct erg_perf_part *part = erg_arena_alloc(batch->arena, sizeof *part);
    struct erg_perf_group *home = *group ? *group : erg_arena_alloc(batch->arena, sizeof *home);

    errno = ENOMEM;
    if (!part || !home ||
        (part->fd = open_descriptor(code, place, *group ? home->leader->fd : -1)) < 0)
        return NULL;
    if (batch->options->distrust_descriptors && !leaves_enough(part->fd)) {
        erg_close(part->fd);
        errno = EMFILE;
        return NULL;
    }
    ioctl(part->fd, PERF_EVENT_IOC_ID, &part->id);
    if (wants_user_reads(code, place))
        erg_perf_part_map(part);
    if (!*group) {
        *home = (struct erg_perf_group){.place = place, .has_pages = true, .next = state->groups};
        *group = state->groups = home;
    }
    struct erg_perf_part **last = &home->leader;
    while (*last)
        last = &(*last)->next_in_group;
    *last = part;
    part->group = home;
    home->count++;
    home->has_pages &= part->page != NULL;
    return part;
}

static struct erg_perf_part *join_top_down(struct erg_batch *batch, struct erg_perf_group **group,
                                           const struct erg_perf_code *code,
                                           struct erg_perf_place place)
{
    struct erg_perf_code slots = *code;

    slots.attr.config = SLOTS;
    if (!*group && !join(batch, group, &slots, place))
        return NULL;
    if (code->attr.config == SLOTS && !(*group)->leader->counter)
        return (*group)->leader;
    return join(batch, group, code, place);
}

/* The kernel accepts a group that needs every counter, although its watchdog keeps one. */
static bool never_runs(struct erg_perf_group *group)
{
    uint64_t watchdog, running_before = group->running_ns;

    if (!erg_sys_read_u64(&watchdog, "/proc/sys/kernel/nmi_watchdog") || !watchdog)
        return false;
    erg_perf_part_control(group->leader, PERF_EVENT_IOC_ENABLE, NULL);
    erg_perf_part_control(group->leader, PERF_EVENT_IOC_DISABLE, NULL);
    erg_perf_read_group(group, false);
    return group->running_ns == running_before;
}

static ergon_status_t refuse_for_room(unsigned count, struct erg_error *error)
{
    return erg_fail(error, ERGON_CONFLICT,
                    "the PMU cannot count it together with the %u before it; count fewer at a "
                    "time, or multiplex",
                    count);
}

ergon_status_t erg_perf_open_part(struct erg_batch *batch, struct erg_counter *counter,
                                  const struct erg_perf_code *code, int pid, int cpu,
                                  struct erg_error *error)
{
    struct erg_perf_counter *state = counter->state;
    struct erg_perf_place place = {pid, cpu, family_of(code, batch->options)};
    struct erg_perf_group *group = find_group(batch->state, place);
    unsigned before = group ? group->count : 0;
    struct erg_perf_part *part = is_top_down(code) ? join_top_down(batch, &group, code, place)
                                                   : join(batch, &group, code, place);

    if (!part) {
        int alone = before && errno != EMFILE ? open_descriptor(code, place, -1) : -1;

        erg_close(alone);
        return alone >= 0 ? refuse_for_room(before, error)
                          : erg_perf_explain(errno, code, pid, cpu, error);
    }
    part->counter = counter;
    part->next_of_counter = state->parts;
    state->parts = part;
    if (before && pid == 0 && cpu < 0 && strcmp(code->pmu.name, "cpu") == 0 && never_runs(group))
        return refuse_for_room(before, error);
    return ERGON_OK;
}

/* The counter is the latest, so its parts end their groups, but for a leader that it took over. */
static void close_parts_in(struct erg_perf_group *group, const struct erg_counter *counter)
{
    struct erg_perf_part **place = &group->leader->next_in_group;

    if (group->leader->counter == counter)
        group->leader->counter = NULL;
    while (*place && (*place)->counter != counter)
        place = &(*place)->next_in_group;
    if (place == &group->leader->next_in_group && !group->leader->counter)
        place = &group->leader;
    for (struct erg_perf_part *part = *place; part; part = part->next_in_group) {
        erg_perf_part_close(part, false);
        group->count--;
    }
    *place = NULL;
}

void erg_perf_close_parts(struct erg_batch *batch, struct erg_counter *counter)
{
    struct erg_perf_batch *state = batch->state;

    for (struct erg_perf_group **place = &state->groups; *place;) {
        close_parts_in(*place, counter);
        if ((*place)->leader)
            place = &(*place)->next;
        else
            *place = (*place)->next;
    }
    *(struct erg_perf_counter *)counter->state = (struct erg_perf_counter){0};
}
