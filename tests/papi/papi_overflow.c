/* Overflow handlers and histograms, on page faults, which count exactly on any machine. */
#include "fixture.h"

enum {
    PAGES = 2050,
    THRESHOLD = 100,
    BUCKETS = 8
};

static volatile struct seen {
    int calls, set, index;
    void *address, *context;
    long long value;
} seen;

static void note(int set, void *address, long long vector, void *context)
{
    long long values[2];
    int index = -1, count = 1;

    PAPI_get_overflow_event_index(set, vector, &index, &count);
    PAPI_read(set, values);
    seen = (struct seen){seen.calls + 1, set, index, address, context, values[index]};
}

static long long fault(int set, int index)
{
    long long values[2];

    seen.calls = 0;
    assert_ok(PAPI_start(set));
    touch_pages(PAGES);
    assert_ok(PAPI_stop(set, values));
    return values[index];
}

static void calls_the_handler_at_each_threshold(void **state)
{
    int bits;

    (void)state;
    need_perf();
    int set = set_of("fake:::count", "page-faults", NULL), code = code_of("page-faults");
    assert_int_equal(PAPI_overflow(set, code, 0, 0, note), PAPI_EINVAL);
    assert_int_equal(PAPI_overflow(set, code, -1, 0, note), PAPI_EINVAL);
    assert_int_equal(PAPI_overflow(set, code, THRESHOLD, 0, NULL), PAPI_EINVAL);
    assert_int_equal(PAPI_overflow(set, PAPI_TOT_CYC, THRESHOLD, 0, note), PAPI_ENOEVNT);
    assert_ok(PAPI_overflow(set, code, THRESHOLD, 0, note));
    assert_ok(PAPI_state(set, &bits));
    assert_int_equal(bits, PAPI_STOPPED | PAPI_OVERFLOWING);
    long long faults = fault(set, 1);
    assert_in_range(seen.calls, PAGES / THRESHOLD, faults / THRESHOLD + 1);
    assert_true(seen.set == set && seen.index == 1 && seen.address && seen.context);
    assert_in_range(seen.value, faults - 2 * THRESHOLD, faults);

    assert_ok(PAPI_remove_named_event(set, "fake:::count"));
    fault(set, 0);
    assert_true(seen.calls >= PAGES / THRESHOLD && seen.index == 0);
    assert_ok(PAPI_overflow(set, code, 0, 0, NULL));
    fault(set, 0);
    assert_int_equal(seen.calls, 0);
}

/* As HPCToolkit does. */
static void stop_and_restart(int set, void *address, long long vector, void *context)
{
    char name[PAPI_MAX_STR_LEN];
    long long value = 0;
    int code, count = 1;

    (void)address, (void)vector, (void)context;
    if (PAPI_stop(set, &value) == PAPI_OK && PAPI_list_events(set, &code, &count) == PAPI_OK &&
        PAPI_event_code_to_name(code, name) == PAPI_OK && PAPI_start(set) == PAPI_OK) {
        seen.calls++;
        seen.value += value;
    }
}

static void a_handler_may_stop_and_start_its_set(void **state)
{
    (void)state;
    need_perf();
    int set = set_of("page-faults", NULL);
    assert_ok(PAPI_overflow(set, code_of("page-faults"), THRESHOLD, 0, stop_and_restart));
    seen.value = 0;
    long long rest = fault(set, 0);
    assert_in_range(seen.calls, PAGES / THRESHOLD, PAGES / THRESHOLD + 2);
    assert_in_range(seen.value + rest, PAGES, PAGES + 2 * THRESHOLD);
}

static void polls_an_event_that_cannot_interrupt(void **state)
{
    int set = set_of("fake:::count", NULL);

    (void)state;
    seen.calls = 0;
    assert_ok(PAPI_overflow(set, code_of("fake:::count"), THRESHOLD, PAPI_OVERFLOW_FORCE_SW, note));
    assert_ok(PAPI_start(set));
    spin_ms(30);
    assert_int_equal(seen.calls, 0);
    fake.count = THRESHOLD;
    for (int ms = 0; ms < 2000 && seen.calls == 0; ms++)
        spin_ms(1);
    assert_ok(PAPI_stop(set, NULL));
    assert_true(seen.calls == 1 && seen.value == THRESHOLD);
}

static long long bucket_at(const void *buckets, int flags, int index)
{
    if (flags == PAPI_PROFIL_BUCKET_64)
        return ((const long long *)buckets)[index];
    return flags == PAPI_PROFIL_BUCKET_32 ? ((const uint32_t *)buckets)[index]
                                          : ((const uint16_t *)buckets)[index];
}

static void profiles_into_the_bucket_of_the_address(void **state)
{
    static const int widths[][2] = {
        {PAPI_PROFIL_POSIX, 2}, {PAPI_PROFIL_BUCKET_32, 4}, {PAPI_PROFIL_BUCKET_64, 8}};
    static long long buckets[3][BUCKETS];

    (void)state;
    need_perf();
    int set = set_of("page-faults", NULL), code = code_of("page-faults");
    char *start = (char *)touch_pages;
    for (int i = 0; i < 3; i++) {
        int flags = widths[i][0];

        /* A scale of 128 makes a bucket of each 1024 bytes, so the first holds the whole loop. */
        assert_ok(
            PAPI_profil(buckets[i], 4 * widths[i][1], start, 128, set, code, THRESHOLD, flags));
        fault(set, 0);
        assert_in_range(bucket_at(buckets[i], flags, 0), PAGES / THRESHOLD - 2,
                        PAGES / THRESHOLD + 1);
        assert_int_equal(bucket_at(buckets[i], flags, 4), 0);
    }
    assert_int_equal(PAPI_profil(buckets, 8, start, 1, set, code, THRESHOLD, 0), PAPI_EINVAL);
    assert_int_equal(PAPI_profil(NULL, 8, start, 128, set, code, THRESHOLD, 0), PAPI_EINVAL);
    assert_int_equal(PAPI_profil(buckets, 8, start, 128, set, code, THRESHOLD, PAPI_PROFIL_BUCKETS),
                     PAPI_EINVAL);
    assert_ok(PAPI_profil(NULL, 0, NULL, 0, set, code, 0, 0));
}

static void a_catch_all_bucket_takes_the_rest_and_never_wraps(void **state)
{
    uint16_t elsewhere = 0, rest = UINT16_MAX - 5;
    PAPI_sprofil_t histograms[] = {{&rest, sizeof rest, NULL, 2},
                                   {&elsewhere, sizeof elsewhere, (vptr_t)4096, 65536}};

    (void)state;
    need_perf();
    int set = set_of("page-faults", NULL);
    assert_ok(PAPI_sprofil(histograms, 2, set, code_of("page-faults"), THRESHOLD, 0));
    fault(set, 0);
    assert_true(rest == UINT16_MAX && elsewhere == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PAPI_TEST(calls_the_handler_at_each_threshold),
        PAPI_TEST(a_handler_may_stop_and_start_its_set),
        PAPI_TEST(polls_an_event_that_cannot_interrupt),
        PAPI_TEST(profiles_into_the_bucket_of_the_address),
        PAPI_TEST(a_catch_all_bucket_takes_the_rest_and_never_wraps),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
