/* The recorder's state for one thread. */
#ifndef ERG_RECORD_THREAD_H
#define ERG_RECORD_THREAD_H

#include <stdbool.h>

#include "record/index.h"
#include "segment/layout.h"

enum {
    ERG_ACTIVITY_SLOTS = 512
};

struct erg_thread {
    struct erg_seg_region *top; /* the innermost open region, or the root */
    struct erg_seg_thread *slot;
    struct erg_seg_peers *recent_peers;

    uint64_t folded_depth; /* open regions inside top that have no record */
    struct erg_seg_region *last_region;
    struct erg_index index; /* this slot's records, by region and name */
    struct erg_thread_events *events;
    struct erg_thread *next_free;

    struct erg_seg_activity *recent[ERG_ACTIVITY_SLOTS]; /* by kind */
};

/* NULL until the thread first records. */
extern ERG_THREAD_LOCAL struct erg_thread *erg_self;

/* The same, but NULL while regions need more than the short path: see erg_thread_choose_path. */
extern ERG_THREAD_LOCAL struct erg_thread *erg_self_if_plain;

/* The calling thread's state, or NULL if the process does not record or has no room for it. */
struct erg_thread *erg_thread_get(void);

void erg_thread_choose_path(struct erg_thread *thread);

bool erg_threads_start(void);

/* Counts a call of a thread that erg_thread_get has found no room for. */
void erg_thread_count_unrecorded(void);

/* In a forked child: drops the parent's threads. */
void erg_threads_forget(void);

#endif
