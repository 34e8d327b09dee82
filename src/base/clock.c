#include "base/clock.h"

#include <string.h>

#include "base/file.h"
#include "base/settings.h"
#include "base/text.h"

bool erg_clock_is_counter;

bool erg_clock_counter_is_trusted(void)
{
    /* Not under ERGON_SYSROOT: the clock is always that of the machine that runs. */
    static const char path[] = "/sys/devices/system/clocksource/clocksource0/current_clocksource";
    char text[64];

    if (erg_setting_is(ERG_SETTING_CLOCK, "portable") || erg_read_file(path, text, sizeof text) < 0)
        return false;
    const char *source = erg_trim(text);
    return strcmp(source, "tsc") == 0 || strcmp(source, "arch_sys_counter") == 0;
}

struct erg_anchor erg_anchor_now(void)
{
    return erg_anchor_by(erg_clock_is_counter);
}

struct erg_anchor erg_anchor_by(bool is_counter)
{
    struct erg_anchor best = {0};
    uint64_t tightest = UINT64_MAX;

    /* An interrupt between the reads would skew the pair, so keep the tightest of a few. */
    for (int attempt = 0; attempt < 4; attempt++) {
        uint64_t before = erg_counter_ticks(), ns = erg_now_ns();
        uint64_t gap = erg_counter_ticks() - before;

        if (gap < tightest) {
            tightest = gap;
            best = (struct erg_anchor){is_counter ? before + gap / 2 : ns, ns};
        }
    }
    return best;
}

double erg_seconds_per_tick(struct erg_anchor earlier, struct erg_anchor later)
{
    if (later.ticks <= earlier.ticks || later.ns <= earlier.ns)
        return 0;
    return 1e-9 * (double)(later.ns - earlier.ns) / (double)(later.ticks - earlier.ticks);
}

void erg_sleep_ms(unsigned ms)
{
    nanosleep(&(struct timespec){ms / 1000, (long)(ms % 1000) * 1000000}, NULL);
}
