/* The parts under the file-backed sources: tallies, and numbers in text. */
#include <stdio.h>
#include <stdlib.h>

#include "counters/sets.h"
#include "sources/files/table.h"
#include "sources/files/tally.h"

#define SECOND UINT64_C(1000000000)
#define JOULE UINT64_C(1000000)
#define RANGE UINT64_C(262143328850)

static struct erg_tally package_at(uint64_t reading)
{
    struct erg_tally tally = {
        .range = RANGE, .most_rate = 1500e6, .standstill = ERG_STANDSTILL_IS_A_FAULT};

    erg_tally_take(&tally, reading, 0);
    return tally;
}

static void a_week_of_wraps_adds_up_exactly(void **state)
{
    struct erg_tally tally = package_at(RANGE - 1);
    uint64_t used = 0, now = 0;
    unsigned seed = 1;

    (void)state;
    while (now < 7 * 86400 * SECOND) {
        uint64_t seconds = 1 + rand_r(&seed) % 40;

        now += seconds * SECOND;
        used += seconds * (1 + rand_r(&seed) % (900 * JOULE));
        erg_tally_take(&tally, (RANGE - 1 + used) % RANGE, now);
    }
    assert_true(used > 500 * RANGE);
    assert_int_equal(tally.quality, ERG_MEASURED);
    assert_int_equal(tally.total, used);
}

static void a_jump_loses_the_total_until_it_begins_again(void **state)
{
    static const uint64_t jumps[] = {0, 100000 * JOULE - 1, 104000 * JOULE};

    (void)state;
    for (size_t i = 0; i < ERG_COUNT(jumps); i++) {
        struct erg_tally tally = package_at(100000 * JOULE);

        erg_tally_take(&tally, jumps[i], SECOND);
        erg_tally_take(&tally, jumps[i] + JOULE, 2 * SECOND);
        assert_int_equal(tally.quality, ERG_UNAVAILABLE);
        assert_contains(tally.doubt, "implausible");
        erg_tally_begin_again(&tally);
        erg_tally_take(&tally, 5, 3 * SECOND);
        erg_tally_take(&tally, 12, 4 * SECOND);
        assert_int_equal(tally.quality, ERG_MEASURED);
        assert_int_equal(tally.total, 7);
    }
}

static void a_slow_sensor_may_catch_up(void **state)
{
    struct erg_tally tally = package_at(0);

    (void)state;
    for (uint64_t second = 1; second < 20; second++)
        erg_tally_take(&tally, 0, second * SECOND);
    assert_int_equal(tally.quality, ERG_UNAVAILABLE);
    assert_contains(tally.doubt, "never advanced");
    erg_tally_take(&tally, 8000 * JOULE, 20 * SECOND);
    assert_int_equal(tally.quality, ERG_MEASURED);
}

static void a_counter_that_freezes_gives_no_total(void **state)
{
    struct erg_tally package = package_at(0), part = package, replay = package;

    (void)state;
    part.standstill = ERG_STANDSTILL_IS_DOUBTFUL;
    replay.is_replayed = true;
    for (uint64_t second = 1; second < 60; second += 4) {
        erg_tally_take(&package, 100 * JOULE, second * SECOND);
        erg_tally_take(&part, 100 * JOULE, second * SECOND);
        erg_tally_take(&replay, 100 * JOULE, second * SECOND);
        assert_int_equal(package.quality, second < 31 ? ERG_MEASURED : ERG_UNAVAILABLE);
    }
    assert_contains(package.doubt, "stopped advancing");
    assert_int_equal(part.quality, ERG_MEASURED);
    assert_int_equal(replay.quality, ERG_MEASURED);
}

static void a_suspended_reader_cannot_vouch_for_wraps(void **state)
{
    struct erg_tally tally = package_at(0);
    unsigned poll_ms = 0;

    (void)state;
    erg_tally_demand_polls(&tally, &poll_ms);
    erg_tally_take(&tally, 5 * JOULE, 3 * (uint64_t)poll_ms * 1000000);
    assert_int_equal(tally.quality, ERG_MEASURED);
    erg_tally_take(&tally, 9 * JOULE, 3600 * SECOND);
    assert_int_equal(tally.quality, ERG_UNAVAILABLE);
    assert_contains(tally.doubt, "wrapped unseen");
}

static void a_stall_is_judged_by_the_power_so_far(void **state)
{
    (void)state;
    for (uint64_t watts = 100; watts <= 700; watts += 600) {
        struct erg_tally tally = package_at(0);

        erg_tally_take(&tally, 20 * watts * JOULE, 20 * SECOND);
        erg_tally_take(&tally, 420 * watts * JOULE % RANGE, 420 * SECOND);
        assert_int_equal(tally.quality, watts == 100 ? ERG_MEASURED : ERG_UNAVAILABLE);
    }
}

static void numbers_are_read_as_printf_writes_them(void **state)
{
    static const char *const bad[] = {"",
                                      "N/A",
                                      "-",
                                      "1x",
                                      "1.5",
                                      "0x10",
                                      "+1",
                                      "-1",
                                      "18446744073709551616",
                                      "99999999999999999999",
                                      "100000000000000000000"};
    unsigned seed = 2;
    uint64_t number;

    (void)state;
    for (int i = 0; i < 100000; i++) {
        uint64_t bits =
            (uint64_t)rand_r(&seed) << 33 ^ (uint64_t)rand_r(&seed) << 11 ^ rand_r(&seed);
        uint64_t value = i < 64 ? UINT64_MAX >> i : bits >> i % 64;
        char text[64] = "";

        snprintf(text, sizeof text, i % 2 ? "%llu\n" : "%llu@17.5", (unsigned long long)value);
        assert_true(erg_table_number(text, false, &number) && number == value);
        snprintf(text, sizeof text, "%lld", (long long)value);
        assert_true(erg_table_number(text, true, &number) && number == value);
    }
    for (size_t i = 0; i < ERG_COUNT(bad); i++)
        assert_false(erg_table_number(bad[i], false, &number));
}

static void a_label_matches_only_its_own_row(void **state)
{
    static const char text[] = "cpu10 1\ncpu1 2 3\n  veth0: 4\n eth0:5\nread but discarded 6";

    (void)state;
    assert_int_equal(*erg_table_word(erg_table_row(text, "cpu1"), 1, true), '3');
    assert_null(erg_table_word(erg_table_row(text, "cpu1"), 2, true));
    assert_int_equal(*erg_table_row(text, "eth0:"), '5');
    assert_string_equal(erg_table_row(text, "read_but_discarded"), " 6");
    assert_null(erg_table_row(text, "cpu"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_week_of_wraps_adds_up_exactly),
        cmocka_unit_test(a_jump_loses_the_total_until_it_begins_again),
        cmocka_unit_test(a_slow_sensor_may_catch_up),
        cmocka_unit_test(a_counter_that_freezes_gives_no_total),
        cmocka_unit_test(a_suspended_reader_cannot_vouch_for_wraps),
        cmocka_unit_test(a_stall_is_judged_by_the_power_so_far),
        cmocka_unit_test(numbers_are_read_as_printf_writes_them),
        cmocka_unit_test(a_label_matches_only_its_own_row),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
