/* The few instructions of a fast read that differ between CPUs, and the logic that they share. */
#ifndef ERG_SOURCES_PERF_MACHINE_H
#define ERG_SOURCES_PERF_MACHINE_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/compiler.h"

/*
 * erg_raw_read is read(2) past any interposed read, and no cancellation point.
 * erg_this_thread differs between living threads, and is never NULL.
 * erg_read_register reads the counter with an index from the kernel's page, where 0 is none.
 */
#if defined(__x86_64__)
#define ERG_HAS_USER_READS true

ERG_INLINE long erg_raw_read(int fd, void *buffer, size_t size)
{
    long result = SYS_read;

    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(fd), "S"(buffer), "d"(size)
                     : "rcx", "r11", "memory");
    return result;
}

ERG_INLINE void *erg_this_thread(void)
{
    void *thread;

    __asm__("mov %%fs:0, %0" : "=r"(thread));
    return thread;
}

ERG_INLINE bool erg_read_register(uint32_t index, uint64_t *value)
{
    if (ERG_UNLIKELY(index == 0))
        return false;
    *value = __builtin_ia32_rdpmc((int)(index - 1));
    return true;
}

#elif defined(__aarch64__)
#define ERG_HAS_USER_READS true

ERG_INLINE long erg_raw_read(int fd, void *buffer, size_t size)
{
    register long x0 __asm__("x0") = fd, x8 __asm__("x8") = SYS_read;
    register void *x1 __asm__("x1") = buffer;
    register size_t x2 __asm__("x2") = size;

    __asm__ volatile("svc #0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x8) : "memory");
    return x0;
}

ERG_INLINE void *erg_this_thread(void)
{
    return __builtin_thread_pointer();
}

#define ERG_REGISTER(index, name)                         \
    case (index) + 1:                                     \
        __asm__ volatile("mrs %0, " name : "=r"(*value)); \
        return true;
#define ERG_GENERAL(n) ERG_REGISTER(n, "pmevcntr" #n "_el0")

ERG_INLINE bool erg_read_register(uint32_t index, uint64_t *value)
{
    /* clang-format off */
    switch (index) {
    ERG_GENERAL(0) ERG_GENERAL(1) ERG_GENERAL(2) ERG_GENERAL(3) ERG_GENERAL(4) ERG_GENERAL(5)
    ERG_GENERAL(6) ERG_GENERAL(7) ERG_GENERAL(8) ERG_GENERAL(9) ERG_GENERAL(10) ERG_GENERAL(11)
    ERG_GENERAL(12) ERG_GENERAL(13) ERG_GENERAL(14) ERG_GENERAL(15) ERG_GENERAL(16) ERG_GENERAL(17)
    ERG_GENERAL(18) ERG_GENERAL(19) ERG_GENERAL(20) ERG_GENERAL(21) ERG_GENERAL(22) ERG_GENERAL(23)
    ERG_GENERAL(24) ERG_GENERAL(25) ERG_GENERAL(26) ERG_GENERAL(27) ERG_GENERAL(28) ERG_GENERAL(29)
    ERG_GENERAL(30) ERG_REGISTER(31, "pmccntr_el0")
    default:
        return false;
    }
    /* clang-format on */
}

#else
#include <errno.h>
#include <pthread.h>

#define ERG_HAS_USER_READS false

ERG_INLINE long erg_raw_read(int fd, void *buffer, size_t size)
{
    int saved = errno;
    long result = syscall(SYS_read, fd, buffer, size);

    errno = saved;
    return result;
}

ERG_INLINE void *erg_this_thread(void)
{
    return (void *)pthread_self();
}

ERG_INLINE bool erg_read_register(uint32_t index, uint64_t *value)
{
    (void)index;
    (void)value;
    return false;
}
#endif

typedef const volatile struct perf_event_mmap_page erg_perf_page;

/*
 * An event's total, for the thread that it counts. Fails if the event is off its counter, or the
 * kernel came between. *waited_ns is the time for which it was enabled but not running.
 *
 * The kernel writes the page on this same CPU, so only the compiler's order matters.
 */
ERG_INLINE bool erg_user_count(erg_perf_page *page, uint64_t *count, uint64_t *waited_ns)
{
    uint32_t version = page->lock;
    uint64_t bits;

    if (ERG_UNLIKELY(!erg_read_register(page->index, &bits)))
        return false;
    unsigned unused_bits = -page->pmc_width & 63;
    *count = page->offset + (uint64_t)((int64_t)(bits << unused_bits) >> unused_bits);
    *waited_ns = page->time_enabled - page->time_running;
    return page->lock == version;
}

#endif
