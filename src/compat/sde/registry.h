/*
 * The process's libraries and events.
 *
 * Nothing here is ever freed or moved. An unregistered event keeps its place, and its name finds
 * the same place again, so a tool's watch outlives the library and a stale handle is harmless.
 * No update uses malloc, so an allocator can publish events too.
 */
#ifndef ERG_SDE_REGISTRY_H
#define ERG_SDE_REGISTRY_H

#include <sde_lib.h>

#include "base/compiler.h"
#include "sources/sde/reader.h"

#pragma GCC visibility push(hidden)

enum erg_sde_kind {
    ERG_SDE_UNREGISTERED, /* so far only asked for */
    ERG_SDE_LIBRARY,
    ERG_SDE_VARIABLE,
    ERG_SDE_CALLBACK,
    ERG_SDE_CREATED,
    ERG_SDE_GROUP,
    ERG_SDE_RECORDER,
    ERG_SDE_RECORDER_COUNT,
    ERG_SDE_RECORDER_QUANTILE,
    ERG_SDE_COUNTING_SET
};

enum {
    ERG_SDE_LINE = 128, /* keeps what two threads write apart, prefetched pairs of lines too */
    ERG_SDE_OPAQUE = -1 /* the type of a recorder's elements, if its comparison does not tell */
};

typedef int erg_sde_compare(const void *left, const void *right);

/* A library or an event. Each time it is registered, it starts a new life. */
struct erg_sde_entry {
    /* What updates read, without the lock. */
    uintptr_t handle;      /* 0 unless it is registered */
    uintptr_t open_handle; /* the same, but 0 while it is disabled or listened to */
    struct erg_sde_recorder *recorder;
    struct erg_sde_multiset *multiset;
    struct erg_sde_entry *library;
    struct erg_sde_ear *ears;
    struct erg_sde_cell *cells; /* of a created counter, one for each thread */
    bool is_disabled;           /* of a library */

    enum erg_sde_kind kind;
    int mode, type;
    uint32_t index, life;
    const char *name; /* LIBRARY or LIBRARY::EVENT */
    char *description;
    size_t description_room;
    struct erg_sde_entry *same_hash;
    uint64_t born;     /* the moment of its last registering */
    uint64_t lost;     /* the last moment at which a part of its total went unread, or 0 */
    uint64_t ended;    /* the moment of its last unregistering, or 0 */
    uint64_t reshaped; /* the moment since which it has had this kind, mode and type */
    bool is_wanted;    /* a tool has watched it, so its last value must outlive it */

    void *pointer; /* the variable, or the callback's argument */
    papi_sde_fptr_t callback;
    struct erg_sde_object *objects[2]; /* where pointer and the callback or comparison lie */
    bool is_on_stack;
    bool is_frozen;           /* neither pointer nor callback may be used any more */
    const char *loss;         /* why a frozen counter has no last value, or NULL */
    union erg_number last;    /* a frozen counter's value */
    union erg_number carried; /* added to its value, so that a total runs on over its lives */
    int64_t widened;          /* an int's total, which may pass 32 bits */

    int64_t zero;     /* the sum of a created counter's cells at which it is 0 */
    uint64_t was_set; /* the moment of its last reset or write */

    uint32_t operation; /* of a group */
    struct erg_sde_member *members;
    uint64_t visited; /* the moment of the last search that came by */

    struct erg_sde_entry *parent; /* the recorder of a count or quantile */
    int percent;

    struct erg_sde_watch *papi_watch; /* for PAPI's own libpapi */
    bool papi_overflows;
};

/*
 * A handle is no pointer, so that any value can be checked safely. From the top: a mark that no
 * address has, the kind, the life, and the index.
 */
enum {
    ERG_SDE_PAGE_BITS = 10,
    ERG_SDE_INDEX_BITS = 24,
    ERG_SDE_KIND_SHIFT = 52
};

extern struct erg_sde_entry **erg_sde_pages[1 << (ERG_SDE_INDEX_BITS - ERG_SDE_PAGE_BITS)];

ERG_INLINE uintptr_t erg_sde_handle_top(enum erg_sde_kind kind)
{
    return 0x5d0 | kind;
}

ERG_INLINE uint32_t erg_sde_handle_index(const void *handle)
{
    return (uintptr_t)handle & ((1 << ERG_SDE_INDEX_BITS) - 1);
}

ERG_INLINE bool erg_sde_handle_is(const void *handle, enum erg_sde_kind kind)
{
    return (uintptr_t)handle >> ERG_SDE_KIND_SHIFT == erg_sde_handle_top(kind);
}

/* NULL beyond the last. Needs no lock. */
ERG_INLINE struct erg_sde_entry *erg_sde_entry_at(uint32_t index)
{
    struct erg_sde_entry **page = ERG_ACQUIRE(erg_sde_pages[index >> ERG_SDE_PAGE_BITS]);

    return page ? ERG_ACQUIRE(page[index & ((1 << ERG_SDE_PAGE_BITS) - 1)]) : NULL;
}

static inline bool erg_sde_is_live(const struct erg_sde_entry *entry)
{
    return entry && entry->handle;
}

/* Says why on stderr if PAPI_VERBOSE is set, and is the result. */
void erg_sde_complain(const char *format, ...) ERG_PRINTF(1, 2);
#define erg_sde_fail(result, ...) (erg_sde_complain(__VA_ARGS__), (result))

/* The registered entry of that handle and kind, or NULL. Needs no lock. */
struct erg_sde_entry *erg_sde_entry_of(const void *handle, enum erg_sde_kind kind);

/*
 * The entry that a call should act on. If there is none, *result is what the call returns: an
 * error for a bad handle, SDE_OK if the library is disabled. Needs no lock.
 */
struct erg_sde_entry *erg_sde_target(const void *handle, enum erg_sde_kind kind, int *result);

/* All that follows needs the lock; what changes anything, the write lock. */

/* Events have the indexes below this; libraries count down from the highest. */
uint32_t erg_sde_event_count(void);

/* The event, registered or not, whose name is the three parts in a row; or NULL. */
struct erg_sde_entry *erg_sde_find(const char *start, const char *middle, const char *end);
/* These add an unregistered one if there is none. NULL without memory. */
struct erg_sde_entry *erg_sde_intern(const char *start, const char *middle, const char *end);
struct erg_sde_entry *erg_sde_intern_library(const char *name);

/* The moment at which anything was last registered. */
uint64_t erg_sde_last_birth(void);

/* Starts a life: the entry gets a new handle. */
void erg_sde_publish(struct erg_sde_entry *entry);
void erg_sde_withdraw(struct erg_sde_entry *entry, uint64_t moment);
/* After anything that open_handle depends on has changed. */
void erg_sde_update_gate(struct erg_sde_entry *entry);
/* NULL is the switch over all libraries. */
void erg_sde_set_disabled(struct erg_sde_entry *library, bool is_disabled);
bool erg_sde_is_all_disabled(void);

/* Orders what happens in the registry. Each call gives a later moment. Needs no lock. */
uint64_t erg_sde_next_moment(void);

#pragma GCC visibility pop

#endif
