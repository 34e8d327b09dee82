#include "recorder.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/memory.h"
#include "listeners.h"
#include "lock.h"
#include "numbers.h"
#include "select.h"
#include "threads.h"

enum {
    CHUNKS = 32,
    FIRST_CHUNK = 4096, /* each further one is twice as large */
    STRETCH = 128 << 10 /* of a chunk, faulted in at once */
};

/* One writer at a time, who takes the recorder's mutex for all but appending within a chunk. */
struct erg_sde_lane {
    uint64_t count;
    uint64_t limit;   /* the count up to which it may append by itself; a reset makes it 0 */
    uintptr_t origin; /* where element 0 would be if the present chunk reached back that far */
    size_t element_size;
    struct erg_sde_entry *entry;
    struct erg_sde_recorder *recorder;
    bool is_busy;         /* of the shared lane */
    uint64_t epoch;       /* the lane is empty unless this is the recorder's */
    uint64_t chunk_limit; /* the count at which the present chunk is full */
    size_t faulted;       /* bytes of it */
    unsigned used_chunks;
    struct erg_sde_lane *next;
    char *chunks[CHUNKS]; /* an element is never split, so the first few may be skipped */
};

struct erg_sde_recorder {
    uint64_t epoch;         /* a reset starts the next */
    uint64_t crowded_epoch; /* the last in which two threads met */
    uint64_t earlier[2];    /* elements before this epoch, at the epoch's parity */
    size_t element_size;
    int type;
    erg_sde_compare *compare;
    struct erg_sde_lane *shared, *last; /* the ends of the list of lanes */
    struct erg_sde_mutex lock;
};

static ERG_THREAD_LOCAL volatile unsigned locks_held;

static void lock(struct erg_sde_recorder *recorder)
{
    locks_held++;
    pthread_mutex_lock(&recorder->lock.mutex);
}

static void unlock(struct erg_sde_recorder *recorder)
{
    pthread_mutex_unlock(&recorder->lock.mutex);
    locks_held--;
}

static size_t chunk_size(unsigned chunk)
{
    return (size_t)FIRST_CHUNK << chunk;
}

static struct erg_sde_lane *add_lane(struct erg_sde_entry *entry, struct erg_sde_recorder *recorder)
{
    struct erg_sde_lane *lane = erg_sde_alloc(sizeof *lane, ERG_SDE_LINE);

    if (!lane)
        return NULL;
    lane->entry = entry;
    lane->recorder = recorder;
    ERG_PUBLISH(*(recorder->last ? &recorder->last->next : &recorder->shared), lane);
    return recorder->last = lane;
}

static void start_epoch(struct erg_sde_recorder *recorder)
{
    uint64_t next = recorder->epoch + 1;

    ERG_PUBLISH(recorder->earlier[next % 2], erg_sde_recorder_total(recorder));
    ERG_PUBLISH(recorder->epoch, next);
    for (struct erg_sde_lane *lane = recorder->shared; lane; lane = lane->next)
        ERG_STORE(lane->limit, 0);
}

bool erg_sde_recorder_start(struct erg_sde_entry *entry, size_t element_size,
                            erg_sde_compare *compare)
{
    struct erg_sde_recorder *recorder = entry->recorder;

    if (!recorder) {
        recorder = erg_sde_alloc(sizeof *recorder, ERG_SDE_LINE);
        if (!recorder || !add_lane(entry, recorder))
            return false;
        erg_sde_mutex_init(&recorder->lock);
        ERG_PUBLISH(entry->recorder, recorder);
    }
    lock(recorder);
    start_epoch(recorder);
    ERG_STORE(recorder->element_size, element_size);
    ERG_STORE(recorder->type, erg_sde_element_type(compare, element_size));
    recorder->compare = compare;
    unlock(recorder);
    return true;
}

void erg_sde_recorder_release(struct erg_sde_recorder *recorder)
{
    lock(recorder);
    start_epoch(recorder);
    /* The chunks stay mapped: another thread may be in the middle of a last append. */
    for (struct erg_sde_lane *lane = recorder->shared; lane; lane = lane->next) {
        for (unsigned i = 0; i < CHUNKS; i++) {
            if (lane->chunks[i])
                madvise(lane->chunks[i], chunk_size(i), MADV_DONTNEED);
        }
    }
    unlock(recorder);
}

void erg_sde_recorder_drop_comparison(struct erg_sde_recorder *recorder)
{
    lock(recorder);
    recorder->compare = NULL;
    unlock(recorder);
}

size_t erg_sde_recorder_element_size(const struct erg_sde_recorder *recorder)
{
    return ERG_LOAD(recorder->element_size);
}

int erg_sde_recorder_type(const struct erg_sde_recorder *recorder)
{
    return ERG_LOAD(recorder->type);
}

/* Writing */

static bool take_next_chunk(struct erg_sde_lane *lane)
{
    unsigned next = lane->used_chunks;

    while (next < CHUNKS && chunk_size(next) < lane->element_size)
        next++;
    if (next < CHUNKS && !lane->chunks[next])
        lane->chunks[next] = erg_pages_alloc(chunk_size(next));
    if (next == CHUNKS || !lane->chunks[next])
        return false;
    lane->origin = (uintptr_t)lane->chunks[next] - lane->count * lane->element_size;
    lane->chunk_limit = lane->count + chunk_size(next) / lane->element_size;
    lane->used_chunks = next + 1;
    lane->faulted = 0;
    return true;
}

/* For at least one more element. */
static bool make_room(struct erg_sde_lane *lane)
{
    const struct erg_sde_recorder *recorder = lane->recorder;

    if (lane->epoch != recorder->epoch) {
        lane->element_size = recorder->element_size;
        lane->chunk_limit = lane->used_chunks = 0;
        ERG_STORE(lane->count, 0);
        ERG_PUBLISH(lane->epoch, recorder->epoch);
    }
    if (lane->count == lane->chunk_limit && !take_next_chunk(lane))
        return false;
    char *chunk = lane->chunks[lane->used_chunks - 1];
    size_t stretch = ERG_MIN(chunk_size(lane->used_chunks - 1) - lane->faulted, STRETCH);

    erg_sde_prefault(chunk + lane->faulted, stretch);
    lane->faulted += stretch;
    ERG_STORE(lane->limit,
              ERG_MIN(lane->count + ERG_MAX(STRETCH / lane->element_size, 1), lane->chunk_limit));
    return true;
}

ERG_INLINE bool fits(const struct erg_sde_lane *lane, size_t size)
{
    return lane->count < ERG_LOAD(lane->limit) && lane->element_size == size;
}

ERG_INLINE void append(struct erg_sde_lane *lane, size_t size, const void *element)
{
    uint64_t count = lane->count;

    memcpy((void *)(lane->origin + count * size), element, size);
    ERG_PUBLISH(lane->count, count + 1);
}

ERG_INLINE bool take_shared_lane(struct erg_sde_recorder *recorder, uint64_t epoch)
{
    return ERG_LOAD(recorder->crowded_epoch) != epoch &&
           !__atomic_test_and_set(&recorder->shared->is_busy, __ATOMIC_ACQUIRE);
}

static struct erg_sde_lane *my_lane(struct erg_sde_entry *entry, struct erg_sde_recorder *recorder)
{
    struct erg_sde_shares *shares = erg_sde_my_shares(entry);

    if (shares && !shares->lane) {
        lock(recorder);
        shares->lane = add_lane(entry, recorder);
        unlock(recorder);
    }
    return shares ? shares->lane : NULL;
}

static bool append_slowly(struct erg_sde_lane *lane, size_t size, const void *element)
{
    if (!fits(lane, size)) {
        lock(lane->recorder);
        bool has_room = make_room(lane) && lane->element_size == size;
        unlock(lane->recorder);
        if (!has_room)
            return false;
    }
    append(lane, size, element);
    return true;
}

static bool store(struct erg_sde_entry *entry, struct erg_sde_recorder *recorder, size_t size,
                  const void *element)
{
    uint64_t epoch = ERG_LOAD(recorder->epoch);

    if (take_shared_lane(recorder, epoch)) {
        bool is_stored = append_slowly(recorder->shared, size, element);

        ERG_PUBLISH(recorder->shared->is_busy, false);
        return is_stored;
    }
    if (ERG_LOAD(recorder->crowded_epoch) < epoch)
        ERG_STORE(recorder->crowded_epoch, epoch);
    struct erg_sde_lane *lane = my_lane(entry, recorder);

    return lane && append_slowly(lane, size, element);
}

ERG_NOINLINE static int record_slowly(void *handle, size_t size, const void *element)
{
    int result;
    struct erg_sde_entry *entry = erg_sde_target(handle, ERG_SDE_RECORDER, &result);

    if (!entry)
        return result;
    struct erg_sde_recorder *recorder = entry->recorder;
    int type = erg_sde_recorder_type(recorder);

    if (!element)
        return erg_sde_fail(SDE_EINVAL, "the element for %s is NULL", entry->name);
    if (size != erg_sde_recorder_element_size(recorder))
        return erg_sde_fail(SDE_EINVAL, "the elements of %s have %zu bytes, not %zu", entry->name,
                            erg_sde_recorder_element_size(recorder), size);
    if (!store(entry, recorder, size, element))
        return erg_sde_fail(SDE_ENOMEM, "no memory to record in %s", entry->name);
    if (type == ERG_SDE_OPAQUE)
        erg_sde_tell_listeners(entry, ERG_SDE_OTHER_ELEMENT, (union erg_number){0});
    else
        erg_sde_tell_listeners(
            entry, erg_sde_type_is_real(type) ? ERG_SDE_REAL_ELEMENT : ERG_SDE_INTEGER_ELEMENT,
            erg_sde_number_in(element, type));
    return SDE_OK;
}

ERG_INLINE bool record_in_own_lane(void *handle, size_t size, const void *element)
{
    uint32_t index = erg_sde_handle_index(handle);

    if (ERG_UNLIKELY(index >= erg_sde_thread.share_count))
        return false;
    struct erg_sde_lane *lane = erg_sde_thread.shares[index].lane;

    /* A lane of its own is given room only once the recorder is crowded. */
    if (ERG_UNLIKELY(!lane) ||
        ERG_UNLIKELY(ERG_LOAD(lane->entry->open_handle) != (uintptr_t)handle) ||
        ERG_UNLIKELY(!fits(lane, size)))
        return false;
    append(lane, size, element);
    return true;
}

ERG_INLINE bool record_in_shared_lane(void *handle, size_t size, const void *element)
{
    struct erg_sde_entry *entry = erg_sde_entry_at(erg_sde_handle_index(handle));

    if (!entry || ERG_ACQUIRE(entry->open_handle) != (uintptr_t)handle)
        return false;
    struct erg_sde_lane *lane = entry->recorder->shared;
    uint64_t epoch = ERG_LOAD(entry->recorder->epoch);

    if (!take_shared_lane(entry->recorder, epoch))
        return false;
    bool has_room = fits(lane, size);

    if (has_room)
        append(lane, size, element);
    ERG_PUBLISH(lane->is_busy, false);
    return has_room;
}

ERG_INLINE int record(void *handle, size_t size, const void *element)
{
    if (ERG_LIKELY(erg_sde_handle_is(handle, ERG_SDE_RECORDER) && element &&
                   (ERG_LIKELY(record_in_own_lane(handle, size, element)) ||
                    record_in_shared_lane(handle, size, element))))
        return SDE_OK;
    return record_slowly(handle, size, element);
}

ERG_NOINLINE static int record_any_size(void *handle, size_t size, const void *element)
{
    return record(handle, size, element);
}

int papi_sde_record(void *handle, size_t size, const void *element)
{
    /* With the size known, copying is one move and the fast path calls nothing. */
    if (ERG_LIKELY(size == sizeof(uint64_t)))
        return record(handle, sizeof(uint64_t), element);
    if (size == sizeof(uint32_t))
        return record(handle, sizeof(uint32_t), element);
    return record_any_size(handle, size, element);
}

int papi_sde_reset_recorder(void *handle)
{
    int result;
    struct erg_sde_entry *entry = erg_sde_target(handle, ERG_SDE_RECORDER, &result);

    if (entry) {
        lock(entry->recorder);
        start_epoch(entry->recorder);
        unlock(entry->recorder);
    }
    return result;
}

/* Reading */

static uint64_t lane_count(const struct erg_sde_lane *lane)
{
    bool is_current = ERG_ACQUIRE(lane->epoch) == ERG_LOAD(lane->recorder->epoch);

    return is_current ? ERG_ACQUIRE(lane->count) : 0;
}

uint64_t erg_sde_recorder_count(const struct erg_sde_recorder *recorder)
{
    uint64_t count = 0;

    for (const struct erg_sde_lane *lane = recorder->shared; lane; lane = ERG_ACQUIRE(lane->next))
        count += lane_count(lane);
    return count;
}

uint64_t erg_sde_recorder_total(const struct erg_sde_recorder *recorder)
{
    for (;;) {
        uint64_t epoch = ERG_ACQUIRE(recorder->epoch);
        uint64_t total = ERG_ACQUIRE(recorder->earlier[epoch % 2]);

        total += erg_sde_recorder_count(recorder);
        if (ERG_ACQUIRE(recorder->epoch) == epoch)
            return total;
    }
}

/* The elements so far. They stay as they are until end_reading, though more may follow them. */
static bool begin_reading(struct erg_sde_recorder *recorder, struct erg_sde_series *series)
{
    lock(recorder);
    *series = (struct erg_sde_series){.element_size = recorder->element_size};
    for (const struct erg_sde_lane *lane = recorder->shared; lane; lane = lane->next)
        series->run_room += CHUNKS;
    series->runs = erg_pages_alloc(series->run_room * sizeof *series->runs);
    for (struct erg_sde_lane *lane = recorder->shared; lane && series->runs; lane = lane->next) {
        size_t left = lane_count(lane);

        series->count += left;
        for (unsigned i = 0; left; i++) {
            size_t count = ERG_MIN(left, chunk_size(i) / series->element_size);

            if (count)
                series->runs[series->run_count++] = (struct erg_sde_run){lane->chunks[i], count};
            left -= count;
        }
    }
    return series->runs != NULL;
}

static void end_reading(struct erg_sde_recorder *recorder, struct erg_sde_series *series)
{
    erg_pages_free(series->runs, series->run_room * sizeof *series->runs);
    unlock(recorder);
}

void *erg_sde_recorder_copy(struct erg_sde_recorder *recorder)
{
    struct erg_sde_series series;

    /* malloc comes first, since it may record here itself; what arrives meanwhile is left out. */
    size_t room = erg_sde_recorder_count(recorder) * erg_sde_recorder_element_size(recorder);
    char *copy = calloc(ERG_MAX(room, 1), 1), *end = copy;

    if (!copy)
        return NULL;
    bool is_read = begin_reading(recorder, &series);

    for (size_t i = 0; i < series.run_count; i++) {
        size_t size = ERG_MIN(series.runs[i].count * series.element_size, room);

        end = mempcpy(end, series.runs[i].first, size);
        room -= size;
    }
    end_reading(recorder, &series);
    if (is_read)
        return copy;
    free(copy);
    return NULL;
}

const char *erg_sde_recorder_quantile(struct erg_sde_recorder *recorder, int percent, void *element)
{
    struct erg_sde_series series;
    const char *cause = "there is no memory to find it";

    if (locks_held)
        return "a signal handler asked for it while its thread was recording";
    if (begin_reading(recorder, &series) && !series.count) {
        cause = "nothing has been recorded";
    } else if (!recorder->compare) {
        cause = "the library that compares the elements has been unloaded";
    } else if (series.runs) {
        size_t rank = ERG_MIN(series.count * percent / 100, series.count - 1);
        const void *found = erg_sde_select(&series, rank, recorder->compare);

        if (found) {
            memcpy(element, found, series.element_size);
            cause = NULL;
        }
    }
    end_reading(recorder, &series);
    return cause;
}
