#include "hardware/tlb.h"

#include <string.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "base/settings.h"
#include "base/sysroot.h"

enum {
    EAX,
    EBX,
    ECX,
    EDX
};

struct list {
    struct erg_tlb *tlbs;
    size_t count;
};

static int bits(unsigned word, int lowest, int count)
{
    return (int)(word >> lowest & ((1U << count) - 1));
}

static void add(struct list *list, struct erg_tlb tlb)
{
    if (tlb.entries > 0 && list->count < ERG_MOST_TLBS)
        list->tlbs[list->count++] = tlb;
}

/* Each subleaf of leaf 0x18 is one TLB. Those for only loads or only stores count as data. */
static void decode_intel(erg_cpuid *cpuid, struct list *list)
{
    static const char *const types[] = {NULL, "data", "instruction", "unified", "data", "data"};
    static const int pages[] = {4 << 10, 2 << 20, 4 << 20, 1 << 30};
    unsigned registers[4];

    cpuid(0x18, 0, registers);
    for (unsigned subleaf = 0, last = ERG_MIN(registers[EAX], 64); subleaf <= last; subleaf++) {
        cpuid(0x18, subleaf, registers);
        size_t type = bits(registers[EDX], 0, 5);
        int ways = bits(registers[EBX], 16, 16), sets = bits(registers[ECX], 0, 15);

        for (size_t page = 0; type > 0 && type < ERG_COUNT(types) && page < ERG_COUNT(pages);
             page++) {
            if (registers[EBX] >> page & 1)
                add(list, (struct erg_tlb){types[type], bits(registers[EDX], 5, 3), pages[page],
                                           ways * sets, ways});
        }
    }
}

/* Half a register describes one TLB. `scale` is what a second-level size counts in. */
static void add_amd(struct list *list, struct erg_tlb tlb, unsigned half, int scale)
{
    enum {
        FULL = -1
    };
    static const int coded_ways[16] = {0, 1, 2, 3, 4, 6, 8, 0, 16, 0, 32, 48, 64, 96, 128, FULL};

    if (tlb.level == 1) {
        tlb.entries = bits(half, 0, 8);
        tlb.ways = bits(half, 8, 8) == 0xff ? FULL : bits(half, 8, 8);
    } else {
        tlb.entries = bits(half, 0, 12) * scale;
        tlb.ways = coded_ways[bits(half, 12, 4)];
    }
    if (tlb.ways == FULL)
        tlb.ways = tlb.entries;
    add(list, tlb);
}

/* Intel's processors give zeros in these registers. */
static void decode_amd(erg_cpuid *cpuid, struct list *list)
{
    unsigned registers[4];

    cpuid(0x80000021, 0, registers);
    int scale = bits(registers[EAX], 14, 1) ? 32 : 1;
    for (int level = 1; level <= 2; level++) {
        cpuid(0x80000004 + level, 0, registers);
        for (int which = EBX; which >= EAX; which--) {
            int page = which == EBX ? 4 << 10 : 2 << 20;

            add_amd(list, (struct erg_tlb){"data", level, page, 0, 0}, registers[which] >> 16,
                    scale);
            add_amd(list, (struct erg_tlb){"instruction", level, page, 0, 0}, registers[which],
                    scale);
        }
    }
}

size_t erg_tlbs_decode(erg_cpuid *cpuid, struct erg_tlb tlbs[ERG_MOST_TLBS])
{
    struct list list = {tlbs, 0};

    decode_intel(cpuid, &list);
    if (list.count == 0)
        decode_amd(cpuid, &list);
    return list.count;
}

static void own_cpuid(unsigned leaf, unsigned subleaf, unsigned registers[4])
{
    memset(registers, 0, 4 * sizeof *registers);
#if defined(__x86_64__)
    __get_cpuid_count(leaf, subleaf, &registers[EAX], &registers[EBX], &registers[ECX],
                      &registers[EDX]);
#else
    (void)leaf, (void)subleaf;
#endif
}

size_t erg_tlbs_read(struct erg_tlb tlbs[ERG_MOST_TLBS])
{
    if (*erg_sysroot() || *erg_setting(ERG_SETTING_TOPOLOGY))
        return 0;
    return erg_tlbs_decode(own_cpuid, tlbs);
}
