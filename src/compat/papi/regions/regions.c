/* Beginning, reading and ending regions. No lock is taken unless a block is full. */
#include "compat/papi/regions/regions.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "compat/papi/regions/columns.h"
#include "compat/papi/regions/session.h"
#include "compat/papi/sets.h"
#include "compat/papi/threads.h"
#include "record/process.h"

struct frame {
    const struct erg_papi_region *region;
    uint64_t record;
    uint32_t state;
    uint64_t ticks;
    long long values[];
};

ERG_INLINE struct frame *frame_at(const struct erg_papi_regions *regions, uint32_t depth)
{
    return (struct frame *)(regions->frames + depth * regions->frame_size);
}

static bool make_buffers(struct erg_papi_regions *regions)
{
    regions->frame_size = sizeof(struct frame) + regions->value_count * sizeof(long long);
    if (!regions->readings)
        regions->readings = calloc(regions->value_count + 1, sizeof *regions->readings);
    if (!regions->spare)
        regions->spare = calloc(1, regions->log.record_size);
    return regions->readings && regions->spare;
}

static bool start_counting(struct erg_papi_regions *regions)
{
    if (!make_buffers(regions) || !(regions->engine = erg_papi_columns_start()))
        return false;
    regions->is_plain = regions->value_count > 0;
    for (unsigned i = 0; i < regions->value_count; i++) {
        const struct erg_event *event = erg_set_event(regions->engine, i);

        regions->is_plain &= !event->is_real && !event->is_pending &&
                             !ERG_LOAD(erg_papi_columns.counted[i].is_instant);
    }
    return true;
}

static bool deepen(struct erg_papi_regions *regions)
{
    uint32_t room = regions->room ? 2 * regions->room : 16;
    char *frames = room <= UINT32_MAX >> ERG_PAPI_DEPTH_SHIFT
                       ? realloc(regions->frames, room * regions->frame_size)
                       : NULL;

    if (frames) {
        regions->frames = frames;
        regions->room = room;
    }
    return frames;
}

/* Whatever a region needs before it can begin. NULL without memory. */
static ERG_NOINLINE struct erg_papi_regions *prepare(void)
{
    int saved = errno;
    struct erg_papi_regions *regions = erg_papi_session_join();
    bool is_ready =
        regions && (regions->engine || start_counting(regions)) &&
        (regions->depth < regions->room || deepen(regions)) &&
        (regions->log.count < regions->log.limit || erg_papi_log_turn_block(&regions->log));

    errno = saved;
    return is_ready ? regions : NULL;
}

static ERG_NOINLINE const struct erg_papi_region *intern(struct erg_papi_regions *regions,
                                                         const char *name)
{
    struct erg_papi_region *region = (void *)erg_papi_names_find(&regions->names, name);

    if (!region && (region = (void *)erg_papi_names_add(&regions->names, name, sizeof *region)))
        region->handle = ergon_region(name);
    return region;
}

ERG_INLINE bool is_called(const struct erg_papi_region *region, const char *name)
{
    return strcmp(region->name.text, name) == 0;
}

ERG_INLINE const struct erg_papi_region *region_named(struct erg_papi_regions *regions,
                                                      const char *name)
{
    const struct erg_papi_region **recent =
        &regions->recent[((uintptr_t)name ^ (uintptr_t)name >> 5) % ERG_PAPI_RECENT_NAMES];

    if (ERG_UNLIKELY(!*recent || !is_called(*recent, name)))
        *recent = intern(regions, name);
    return *recent;
}

/* An event that has not appeared yet will count from 0, so that is its value at a beginning. */
static ERG_NOINLINE void read_one_by_one(struct erg_papi_regions *regions, long long *values,
                                         bool is_beginning)
{
    bool were_read = erg_set_read(regions->engine, regions->readings) == ERGON_OK;

    for (unsigned i = 0; i < regions->value_count; i++) {
        const struct erg_reading *reading = &regions->readings[i];
        bool is_pending = is_beginning && erg_set_event(regions->engine, i)->is_pending;
        bool has_value =
            were_read &&
            (is_pending || erg_papi_has_value(reading, erg_papi_columns.is_multiplexed));

        values[i] = has_value ? reading->value.integer : ERG_PAPI_NO_VALUE;
    }
}

ERG_INLINE void read_values(struct erg_papi_regions *regions, long long *values, bool is_beginning)
{
    if (ERG_UNLIKELY(erg_set_read_values(regions->engine, values) != ERGON_OK))
        read_one_by_one(regions, values, is_beginning);
}

static ERG_NOINLINE long long settle(struct erg_papi_regions *regions, unsigned index,
                                     long long before, long long now)
{
    struct erg_papi_column *column = &erg_papi_columns.counted[index];
    union erg_number start = {.integer = before}, end = {.integer = now};

    if (now == ERG_PAPI_NO_VALUE)
        return now;
    erg_papi_column_follow(column, erg_set_event(regions->engine, index));
    if (ERG_LOAD(column->is_instant))
        return now;
    if (before == ERG_PAPI_NO_VALUE)
        return before;
    if (!ERG_LOAD(column->is_real))
        return (long long)((uint64_t)now - (uint64_t)before);
    end.real -= start.real;
    return end.integer;
}

/* Fills in what the frame's region has counted so far. */
ERG_INLINE void measure(struct erg_papi_regions *regions, const struct frame *frame,
                        struct erg_papi_record *record)
{
    read_values(regions, record->values, false);
    record->ticks = erg_papi_ticks() - frame->ticks;
    for (unsigned i = 0; i < regions->value_count; i++) {
        long long before = frame->values[i], now = record->values[i];
        bool is_plain = regions->is_plain && (before | now) >= 0;

        record->values[i] = ERG_LIKELY(is_plain) ? now - before : settle(regions, i, before, now);
    }
}

ERG_INLINE struct erg_papi_regions *own_regions(void)
{
    return erg_papi_self ? erg_papi_self->regions : NULL;
}

int PAPI_hl_region_begin(const char *name)
{
    struct erg_papi_regions *regions = own_regions();

    if (ERG_UNLIKELY(!name))
        return erg_papi_null_argument("the region's name");
    if (ERG_UNLIKELY(!regions || !regions->engine || regions->depth == regions->room ||
                     regions->log.count == regions->log.limit))
        regions = prepare();
    const struct erg_papi_region *region = regions ? region_named(regions, name) : NULL;
    if (ERG_UNLIKELY(!region))
        return erg_papi_plain_failure(PAPI_ENOMEM);
    struct frame *frame = frame_at(regions, regions->depth);
    struct erg_papi_record *record = erg_papi_log_at(&regions->log, regions->log.count);
    frame->region = region;
    frame->record = regions->log.count;
    record->name = region->name.index;
    record->state = frame->state = regions->depth << ERG_PAPI_DEPTH_SHIFT;
    ERG_PUBLISH(regions->log.count, frame->record + 1);
    if (erg_recording)
        ergon_enter(region->handle);
    frame->ticks = erg_papi_ticks();
    read_values(regions, frame->values, true);
    /* Last, so that an exit from a signal handler never ends a frame that is half filled. */
    ERG_PUBLISH(regions->depth, regions->depth + 1);
    return PAPI_OK;
}

ERG_INLINE void end_innermost(struct erg_papi_regions *regions, uint32_t flags)
{
    const struct frame *frame = frame_at(regions, --regions->depth);
    bool is_near = frame->record >= regions->log.first;
    struct erg_papi_record *record =
        ERG_LIKELY(is_near) ? erg_papi_log_at(&regions->log, frame->record) : regions->spare;

    measure(regions, frame, record);
    ERG_PUBLISH(record->state, frame->state | ERG_PAPI_FILLED | flags);
    if (ERG_UNLIKELY(!is_near)) {
        record->name = frame->region->name.index;
        erg_papi_log_rewrite(&regions->log, frame->record, record);
    }
}

/* Programs rarely look at these results, so the first mistake is also told on stderr. */
static ERG_NOINLINE int mismatch(const char *function, const char *name)
{
    static bool has_warned;
    const struct erg_papi_regions *regions = own_regions();

    if (regions && regions->depth)
        erg_papi_note_failure(PAPI_EINVAL, "%s(\"%s\") is ignored, since \"%s\" is the open region",
                              function, name,
                              frame_at(regions, regions->depth - 1)->region->name.text);
    else
        erg_papi_note_failure(PAPI_EINVAL, "%s(\"%s\") is ignored, since no region is open",
                              function, name);
    if (!__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED) &&
        erg_papi_debug.level == PAPI_QUIET)
        erg_say("%s", PAPI_strerror(PAPI_EINVAL));
    return PAPI_EINVAL;
}

int PAPI_hl_region_end(const char *name)
{
    struct erg_papi_regions *regions = own_regions();

    if (ERG_UNLIKELY(!name))
        return erg_papi_null_argument("the region's name");
    if (ERG_UNLIKELY(!regions || regions->depth == 0))
        return mismatch(__func__, name);
    const struct erg_papi_region *region = frame_at(regions, regions->depth - 1)->region;
    if (ERG_UNLIKELY(!is_called(region, name)))
        return mismatch(__func__, name);
    end_innermost(regions, 0);
    if (erg_recording)
        ergon_leave(region->handle);
    return PAPI_OK;
}

int PAPI_hl_read(const char *name)
{
    struct erg_papi_regions *regions = own_regions();
    uint32_t depth = regions ? regions->depth : 0;

    if (!name)
        return erg_papi_null_argument("the region's name");
    while (depth && !is_called(frame_at(regions, depth - 1)->region, name))
        depth--;
    if (depth == 0) {
        mismatch(__func__, name);
        return regions ? PAPI_OK : PAPI_EINVAL; /* as in PAPI */
    }
    struct erg_papi_log *log = &regions->log;
    if (log->count == log->limit && !erg_papi_log_turn_block(log))
        return erg_papi_plain_failure(PAPI_ENOMEM);
    struct frame *frame = frame_at(regions, depth - 1);
    struct erg_papi_record *record = erg_papi_log_at(log, log->count);
    measure(regions, frame, record);
    record->name = frame->region->name.index;
    record->state = (depth - 1) << ERG_PAPI_DEPTH_SHIFT | ERG_PAPI_READ | ERG_PAPI_FILLED;
    frame->state |= ERG_PAPI_HAS_READS;
    ERG_PUBLISH(log->count, log->count + 1);
    return PAPI_OK;
}

/* Other sets may run beside ours, so open regions lose nothing by keeping their counters. */
int PAPI_hl_stop(void)
{
    struct erg_papi_regions *regions = own_regions();

    if (!regions || !regions->engine)
        return erg_papi_fail(PAPI_ENOEVNT, "this thread counts for no region");
    if (regions->depth == 0) {
        erg_set_destroy(regions->engine);
        regions->engine = NULL;
    }
    return PAPI_OK;
}

void erg_papi_regions_end_open(struct erg_papi_regions *regions)
{
    while (regions->depth)
        end_innermost(regions, ERG_PAPI_LEFT_OPEN);
}

void erg_papi_regions_end_thread(struct erg_papi_regions *regions)
{
    if (!regions)
        return;
    erg_papi_regions_end_open(regions);
    if (regions->engine)
        erg_set_destroy(regions->engine);
    free(regions->frames);
    free(regions->readings);
    free(regions->spare);
    erg_papi_log_finish(&regions->log);
}
