/* What Ergon itself has read in this process, to be taken off the kernel's I/O figures. */
#ifndef ERG_BASE_OWN_READS_H
#define ERG_BASE_OWN_READS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/compiler.h"

struct erg_own_reads {
    bool are_wanted; /* by an event; until then the fast paths count nothing */
    uint64_t calls, bytes;
};

extern struct erg_own_reads erg_own_reads;

/* Both take the result of a read or pread, and return it. This one is for setting up. */
ERG_INLINE ssize_t erg_own_setup_read(ssize_t result)
{
    __atomic_fetch_add(&erg_own_reads.calls, 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&erg_own_reads.bytes, ERG_MAX(result, 0), __ATOMIC_RELAXED);
    return result;
}

ERG_INLINE ssize_t erg_own_read(ssize_t result)
{
    return ERG_UNLIKELY(ERG_LOAD(erg_own_reads.are_wanted)) ? erg_own_setup_read(result) : result;
}

#endif
