/*
 * One thread's instances of regions, in the order in which they began. PAPI's output has an entry
 * for each, so they cannot be summed; to bound memory, full blocks go to a nameless scratch file.
 */
#ifndef ERG_COMPAT_PAPI_REGIONS_LOG_H
#define ERG_COMPAT_PAPI_REGIONS_LOG_H

#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"

#define ERG_PAPI_NO_VALUE LLONG_MIN

enum erg_papi_record_flag {
    ERG_PAPI_READ = 1,      /* a PAPI_hl_read of the open region of this depth */
    ERG_PAPI_HAS_READS = 2, /* such records follow */
    ERG_PAPI_FILLED = 4,    /* ticks and values are there */
    ERG_PAPI_LEFT_OPEN = 8, /* filled when its thread ended */
    ERG_PAPI_DEPTH_SHIFT = 4
};

struct erg_papi_record {
    uint32_t name;
    uint32_t state; /* depth and flags; published last */
    uint64_t ticks;
    long long values[];
};

/*
 * Only its thread writes. Another may read at exit: it takes the lock, without which only the
 * newest block's records and `count` change.
 */
struct erg_papi_log {
    char *newest;
    uint64_t count;
    uint64_t first, limit; /* the indexes that the newest block has room for */
    size_t record_size, per_block;
    struct erg_papi_block *blocks; /* all before the newest */
    pthread_mutex_t lock; /* recursive, since a signal handler may call exit while it is held */
};

/* Where scratch files go. The text must last. */
void erg_papi_log_use_folder(const char *folder);
/* In a forked child, which must not write to its parent's file. */
void erg_papi_log_forked(void);

void erg_papi_log_init(struct erg_papi_log *log, unsigned value_count);

/* Makes room when count has reached limit. False without memory. */
bool erg_papi_log_turn_block(struct erg_papi_log *log);

/* For an index from first to below limit. */
ERG_INLINE struct erg_papi_record *erg_papi_log_at(const struct erg_papi_log *log, uint64_t index)
{
    return (struct erg_papi_record *)(log->newest + (index - log->first) * log->record_size);
}

/* Replaces a record before the newest block. */
void erg_papi_log_rewrite(struct erg_papi_log *log, uint64_t index,
                          const struct erg_papi_record *record);

/* Gives back the memory for records that will never come. */
void erg_papi_log_finish(struct erg_papi_log *log);

/* A reader's copy of one block. Start with {log}, and hold the log's lock. */
struct erg_papi_window {
    const struct erg_papi_log *log;
    char *bytes;
    uint64_t block_plus_1;
};

/* NULL if the record is lost. Lasts until the next call with this window; free its bytes after. */
const struct erg_papi_record *erg_papi_window_at(struct erg_papi_window *window, uint64_t index);

#endif
