#include "compat/papi/clocks.h"

#include <papi.h>

#include "base/clock.h"
#include "hardware/processor.h"

/* An addition that waits for the one before takes one cycle on every CPU that we know. */
static int timed_mhz(void)
{
    enum {
        ROUNDS = 8192,
        ADDITIONS = 32
    };
    uint64_t fastest_ns = UINT64_MAX;

    for (int attempt = 0; attempt < 4; attempt++) {
        uint64_t start = erg_now_ns(), sum = 0;

        for (int round = 0; round < ROUNDS; round++) {
#pragma GCC unroll 32
            for (int i = 0; i < ADDITIONS; i++) {
                sum += start;
                __asm__ volatile("" : "+r"(sum));
            }
        }
        uint64_t ns = erg_now_ns() - start;
        fastest_ns = ERG_MIN(fastest_ns, ERG_MAX(ns, 1));
    }
    return (int)ERG_MAX(1000ULL * ROUNDS * ADDITIONS / fastest_ns, 1);
}

int erg_papi_mhz(void)
{
    static int known;
    int mhz = ERG_LOAD(known), none = 0;
    struct erg_processor processor;

    if (mhz)
        return mhz;
    erg_processor_read(&processor);
    mhz = (int)(processor.max_mhz > 0 ? processor.max_mhz : processor.current_mhz);
    /* Virtual Arm machines tell no rate at all. */
    mhz = mhz > 0 ? mhz : timed_mhz();
    __atomic_compare_exchange_n(&known, &none, mhz, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return ERG_LOAD(known);
}

static long long cycles_in(long long ns)
{
    long long mhz = erg_papi_mhz();

    return ns / 1000 * mhz + ns % 1000 * mhz / 1000;
}

/* Real time counts from 1970, as in PAPI, but does not jump when someone sets the date. */
static long long boot_ns;

__attribute__((constructor)) static void find_boot_time(void)
{
    boot_ns = erg_clock_ns(CLOCK_REALTIME) - erg_now_ns();
}

long long PAPI_get_real_nsec(void)
{
    return (long long)erg_now_ns() + boot_ns;
}

long long PAPI_get_real_usec(void)
{
    return PAPI_get_real_nsec() / 1000;
}

long long PAPI_get_real_cyc(void)
{
#if defined(__x86_64__)
    return (long long)erg_counter_ticks();
#else
    return cycles_in(erg_now_ns());
#endif
}

long long PAPI_get_virt_nsec(void)
{
    return (long long)erg_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

long long PAPI_get_virt_usec(void)
{
    return PAPI_get_virt_nsec() / 1000;
}

long long PAPI_get_virt_cyc(void)
{
    erg_papi_mhz(); /* its first call takes time, which must come before the reading */
    return cycles_in(PAPI_get_virt_nsec());
}
