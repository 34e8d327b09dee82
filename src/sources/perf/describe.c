/* What a core's PMU offers, found out by trying. */
#include "base/file.h"
#include "sources/perf/batch.h"
#include "sources/perf/perf.h"

bool erg_perf_has_pmu(void)
{
    struct erg_core_pmus cores;

    erg_core_pmus_read(&cores);
    return cores.count > 0;
}

void erg_perf_describe(struct erg_perf_description *description)
{
    /* Cycles fit every general counter and their own; the other two may have theirs too. */
    static const char *const names[] = {"cycles", "instructions", "ref-cycles"};
    int saved = errno, fds[ERG_PERF_GROUP_MAX];
    unsigned count = 0;

    for (size_t i = 0; i < ERG_COUNT(names);) {
        struct perf_event_attr attr = {.disabled = !count, .exclude_kernel = 1, .exclude_hv = 1};

        erg_perf_find_generic(names[i], &attr, NULL);
        erg_perf_adapt_to_arm(&attr, true);
        if (count < ERG_COUNT(fds) &&
            (fds[count] = erg_perf_open(&attr, 0, -1, count ? fds[0] : -1)) >= 0)
            count++;
        else
            i++;
    }
    struct erg_perf_part first = {.fd = count ? fds[0] : -1};
    if (count && ERG_HAS_USER_READS)
        erg_perf_part_map(&first);
    *description = (struct erg_perf_description){count, first.page != NULL};
    erg_perf_part_unmap(&first);
    while (count > 0)
        erg_close(fds[--count]);
    errno = saved;
}
