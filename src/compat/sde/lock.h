/* The registry's lock, and memory that lasts as long as the process. */
#ifndef ERG_SDE_LOCK_H
#define ERG_SDE_LOCK_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(hidden)

/* These nest, also inside the write lock and in signal handlers. */
void erg_sde_lock_read(void);
void erg_sde_unlock_read(void);

/* Fails on a thread that holds either lock, as it does in a counter's callback. */
bool erg_sde_lock_write(void);
void erg_sde_unlock_write(void);

/* Zeroed and aligned to align, a power of two; or NULL. Needs no lock. */
void *erg_sde_alloc(size_t size, size_t align);

/* Faults in whole pages by one call, which costs less than touching each. Keeps errno. */
void erg_sde_prefault(void *pages, size_t size);

/* Puts a node in front of a list that only grows, and that others walk without a lock. */
#define ERG_SDE_PUSH(list, node)                                                                  \
    for ((node)->next = __atomic_load_n(&(list), __ATOMIC_RELAXED); !__atomic_compare_exchange_n( \
             &(list), &(node)->next, (node), true, __ATOMIC_RELEASE, __ATOMIC_RELAXED);)          \
    continue

/* A mutex that is held across fork, so that a child finds what it guards in one piece. */
struct erg_sde_mutex {
    pthread_mutex_t mutex;
    struct erg_sde_mutex *next;
};

/* Needs the write lock. */
void erg_sde_mutex_init(struct erg_sde_mutex *mutex);

#pragma GCC visibility pop

#endif
