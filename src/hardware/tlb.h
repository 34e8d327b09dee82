/* The TLBs, as x86 processors describe them: AMD's, and Intel's from Ice Lake on. */
#ifndef ERG_HARDWARE_TLB_H
#define ERG_HARDWARE_TLB_H

#include <stddef.h>

enum {
    ERG_MOST_TLBS = 32
};

/* A TLB that holds pages of several sizes appears once for each. */
struct erg_tlb {
    const char *type; /* "data", "instruction" or "unified" */
    int level, page_bytes, entries;
    int ways; /* as many as entries if it is fully associative; 0 if unknown */
};

/* Those of the core that runs the caller. Returns their number, which is 0 on a replay. */
size_t erg_tlbs_read(struct erg_tlb tlbs[ERG_MOST_TLBS]);

/* The same from any CPUID. cpuid fills EAX to EDX, with zeros for a leaf that does not exist. */
typedef void erg_cpuid(unsigned leaf, unsigned subleaf, unsigned registers[4]);
size_t erg_tlbs_decode(erg_cpuid *cpuid, struct erg_tlb tlbs[ERG_MOST_TLBS]);

#endif
