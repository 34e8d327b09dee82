/* Decoding TLBs from CPUID, and the kernel's lists of CPUs. */
#include <stdlib.h>
#include <string.h>

#include "base/cpu_list.h"
#include "hardware/tlb.h"
#include "support/unit.h"

static const struct leaf {
    unsigned leaf, subleaf, registers[4];
} * processor;

static void fake_cpuid(unsigned leaf, unsigned subleaf, unsigned registers[4])
{
    memset(registers, 0, 4 * sizeof *registers);
    for (const struct leaf *known = processor; known->leaf; known++) {
        if (known->leaf == leaf && known->subleaf == subleaf)
            memcpy(registers, known->registers, sizeof known->registers);
    }
}

static void expect(const struct erg_tlb *tlb, struct erg_tlb expected)
{
    assert_int_equal(tlb->level, expected.level);
    assert_string_equal(tlb->type, expected.type);
    assert_int_equal(tlb->page_bytes, expected.page_bytes);
    assert_int_equal(tlb->entries, expected.entries);
    assert_int_equal(tlb->ways, expected.ways);
}

static void tlbs_of_zen(void **state)
{
    static const struct leaf zen[] = {
        {0x80000005, 0, {0xff40ff40, 0xff40ff40}}, {0x80000006, 0, {0x36006400, 0x56006400}}, {0}};
    struct erg_tlb tlbs[ERG_MOST_TLBS];

    (void)state;
    processor = zen;
    assert_int_equal(erg_tlbs_decode(fake_cpuid, tlbs), 8);
    expect(&tlbs[0], (struct erg_tlb){"data", 1, 4096, 64, 64});
    expect(&tlbs[4], (struct erg_tlb){"data", 2, 4096, 1536, 6});
    expect(&tlbs[7], (struct erg_tlb){"instruction", 2, 2 << 20, 1024, 8});
}

static void tlbs_of_intel(void **state)
{
    static const struct leaf made_up[] = {{0x18, 0, {2}},
                                          {0x18, 1, {0, 0x00080001, 32, 0x4022}},
                                          {0x18, 2, {0, 0x00080009, 128, 0x4043}},
                                          {0}};
    struct erg_tlb tlbs[ERG_MOST_TLBS];

    (void)state;
    processor = made_up;
    assert_int_equal(erg_tlbs_decode(fake_cpuid, tlbs), 3);
    expect(&tlbs[0], (struct erg_tlb){"instruction", 1, 4096, 256, 8});
    expect(&tlbs[2], (struct erg_tlb){"unified", 2, 1 << 30, 1024, 8});
    processor = &made_up[3];
    assert_int_equal(erg_tlbs_decode(fake_cpuid, tlbs), 0);
}

static void lists_of_cpus(void **state)
{
    static const char *const without_3[] = {"", "x", "4-2,3", "-3", "2-", "99999999999,3"};

    (void)state;
    for (int cpu = -1; cpu < 20; cpu++)
        assert_int_equal(erg_cpu_list_has("0-2,8,10-11\n", cpu),
                         (cpu >= 0 && cpu <= 2) || cpu == 8 || cpu == 10 || cpu == 11);
    for (size_t i = 0; i < sizeof without_3 / sizeof *without_3; i++)
        assert_false(erg_cpu_list_has(without_3[i], 3));
}

static void written_lists_read_back_or_show_the_cut(void **state)
{
    unsigned seed = 7;

    (void)state;
    for (int round = 0; round < 500; round++) {
        unsigned chosen = rand_r(&seed);
        char whole[128], cut[24];
        struct erg_list_writer lists[] = {erg_list_start(whole, sizeof whole),
                                          erg_list_start(cut, 4 + round % 21)};

        for (int i = 0; i < 2 * 32; i++) {
            if (chosen >> i / 2 & 1)
                erg_list_add(&lists[i % 2], i / 2);
        }
        for (int cpu = 0; cpu < 32; cpu++)
            assert_int_equal(erg_cpu_list_has(whole, cpu), chosen >> cpu & 1);
        const char *dots = strstr(cut, "...");
        assert_true(strlen(cut) < lists[1].size);
        assert_memory_equal(cut, whole, dots ? (size_t)(dots - cut) : strlen(whole) + 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tlbs_of_zen),
        cmocka_unit_test(tlbs_of_intel),
        cmocka_unit_test(lists_of_cpus),
        cmocka_unit_test(written_lists_read_back_or_show_the_cut),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
