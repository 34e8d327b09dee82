/* Noticing a fork, even one made by a raw system call, without a system call. */
#ifndef ERG_COUNTERS_FORK_H
#define ERG_COUNTERS_FORK_H

#include <stdbool.h>
#include <stddef.h>

#include "base/compiler.h"

/* Like erg_pages_alloc, but all zero again in a forked child. NULL before Linux 4.14. */
void *erg_pages_alloc_wiped_on_fork(size_t size);

/* Differs from the number that any ancestor of this process got. */
unsigned erg_fork_epoch(void);

extern unsigned *erg_fork_epoch_word;

/* epoch came from erg_fork_epoch, here or in an ancestor. */
ERG_INLINE bool erg_forked_since(unsigned epoch)
{
    return ERG_LOAD(*ERG_LOAD(erg_fork_epoch_word)) != epoch;
}

#endif
