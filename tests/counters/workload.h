/* Work with known counts, and shorthands for sets. */
#ifndef ERG_TESTS_COUNTERS_WORKLOAD_H
#define ERG_TESTS_COUNTERS_WORKLOAD_H

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "counters/event_set.h"

#define UNINSTRUMENTED __attribute__((noinline, no_sanitize("address", "undefined"), unused))

/* One page fault each. */
static UNINSTRUMENTED void touch_pages(long count)
{
    long size = getpagesize();
    volatile char *pages =
        mmap(NULL, count * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise((void *)pages, count * size, MADV_NOHUGEPAGE);
    for (long i = 0; i < count; i++)
        pages[i * size] = 1;
    munmap((void *)pages, count * size);
}

static volatile long watched[8];

static UNINSTRUMENTED void write_watched(int which, long times)
{
    for (long i = 0; i < times; i++)
        watched[which] = i;
}

/* The name of the event that counts write_watched. */
static inline const char *writes_to(int which)
{
    static char names[ERG_COUNT(watched)][64];

    snprintf(names[which], sizeof names[which], "mem:%p/8:w", (void *)&watched[which]);
    return names[which];
}

static inline void spin_ms(unsigned ms)
{
    uint64_t end = erg_clock_ns(CLOCK_THREAD_CPUTIME_ID) + ms * UINT64_C(1000000);

    while (erg_clock_ns(CLOCK_THREAD_CPUTIME_ID) < end) {
        for (volatile int i = 0; i < 10000; i++)
            ;
    }
}

#endif
