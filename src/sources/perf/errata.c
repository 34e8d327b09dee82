/* Events that releases of libpfm4 encode as another event, or as none. */
#include <string.h>

#include "base/compiler.h"
#include "sources/perf/encode.h"

enum {
    EVENT_AND_MASK = 0xffff,
    THRESHOLD_SHIFT = 24,
    THRESHOLD = 0xff
};

/* A row names the wrong code too, so it leaves alone other CPUs and a corrected library. */
static const struct erratum {
    const char *event, *mask;
    uint16_t wrong, right;
    uint8_t threshold, filter; /* the defaults that the event needs, or 0 */
} errata[] = {
    {"TOPDOWN", "BACKEND_BOUND_SLOTS", 0x0200, 0x02a4, 0, 0},
    {"TOPDOWN", "BAD_SPEC_SLOTS", 0x0400, 0x04a4, 0, 0},
    {"TOPDOWN", "BR_MISPREDICT_SLOTS", 0x0800, 0x08a4, 0, 0},
    {"TOPDOWN", "MEMORY_BOUND_SLOTS", 0x1000, 0x10a4, 0, 0},
    {"MEM_LOAD_MISC_RETIRED", NULL, 0x04c4, 0x04d4, 0, 0},
    {"UOPS_RETIRED", "MS", 0x08c2, 0x04c2, 0, 0x8},
    {"INT_MISC", "UNKNOWN_BRANCH_CYCLES", 0x07ad, 0x40ad, 0, 0x7},
    {"ARITH", "IDIV_ACTIVE", 0x08b0, 0x08b0, 1, 0},
    {"ARITH", "INT_DIVIDER_ACTIVE", 0x08b0, 0x08b0, 1, 0},
    /* Intel's tables give fixed counters such codes, which not every kernel takes for them. */
    {"CPU_CLK_UNHALTED", NULL, 0x0000, 0x003c, 0, 0},
    {"CPU_CLK_UNHALTED", NULL, 0x0100, 0x013c, 0, 0},
    {"CPU_CLK_UNHALTED", NULL, 0x0200, 0x003c, 0, 0},
    {"INST_RETIRED", "ANY", 0x0100, 0x00c0, 0, 0},
};

void erg_perf_correct(const char *event, const char *qualifiers, struct perf_event_attr *attr)
{
    for (const struct erratum *row = errata; row < errata + ERG_COUNT(errata); row++) {
        if ((attr->config & EVENT_AND_MASK) != row->wrong || strcmp(event, row->event) != 0 ||
            (row->mask && !erg_perf_has_qualifier(qualifiers, row->mask)))
            continue;
        attr->config ^= row->wrong ^ row->right;
        if (!(attr->config >> THRESHOLD_SHIFT & THRESHOLD))
            attr->config |= (uint64_t)row->threshold << THRESHOLD_SHIFT;
        if (!attr->config1)
            attr->config1 = row->filter;
        return;
    }
}
