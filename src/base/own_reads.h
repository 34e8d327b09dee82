/* What Ergon itself has read in this process, which the io source takes off the kernel's figures.
 */
#ifndef ERG_BASE_OWN_READS_H
#define ERG_BASE_OWN_READS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/compiler.h"

struct erg_own_reads {
    bool are_wanted; /* by an event; until then nothing is counted */
    uint64_t calls, bytes;
};

extern struct erg_own_reads erg_own_reads;

/* Takes the result of a read or pread, and returns it. */
ERG_INLINE ssize_t erg_own_read(ssize_t result)
{
    if (ERG_UNLIKELY(ERG_LOAD(erg_own_reads.are_wanted))) {
        __atomic_fetch_add(&erg_own_reads.calls, 1, __ATOMIC_RELAXED);
        __atomic_fetch_add(&erg_own_reads.bytes, ERG_MAX(result, 0), __ATOMIC_RELAXED);
    }
    return result;
}

#endif
