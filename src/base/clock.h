/* The clock of all measurements. Its ticks become seconds only when they are read. */
#ifndef ERG_BASE_CLOCK_H
#define ERG_BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "base/compiler.h"

/* Whether ticks come from the CPU's counter. Otherwise they are CLOCK_MONOTONIC's nanoseconds. */
extern bool erg_clock_is_counter;

/* Whether the kernel keeps time by the CPU's counter, and ERGON_CLOCK allows it. */
bool erg_clock_counter_is_trusted(void);

ERG_INLINE uint64_t erg_clock_ns(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

ERG_INLINE uint64_t erg_now_ns(void)
{
    return erg_clock_ns(CLOCK_MONOTONIC);
}

ERG_INLINE uint64_t erg_counter_ticks(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;

    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return erg_now_ns();
#endif
}

ERG_INLINE uint64_t erg_ticks(void)
{
    return ERG_LIKELY(erg_clock_is_counter) ? erg_counter_ticks() : erg_now_ns();
}

/* One moment on both clocks. Two of them give the length of a tick. */
struct erg_anchor {
    uint64_t ticks;
    uint64_t ns; /* CLOCK_MONOTONIC */
};

struct erg_anchor erg_anchor_now(void);
/* The same for a caller that has made its own choice of clock. */
struct erg_anchor erg_anchor_by(bool is_counter);
double erg_seconds_per_tick(struct erg_anchor earlier, struct erg_anchor later);

void erg_sleep_ms(unsigned ms);

#endif
