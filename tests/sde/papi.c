/* Software-defined events in PAPI's event sets. */
#include <papi.h>
#include <string.h>
#include <sys/mman.h>

#include "sde/plugin.h"
#include "sde/watch.h"

#define STARTED(...) started((const char *[]){__VA_ARGS__, NULL})

static int started(const char **names)
{
    int set = PAPI_NULL;

    assert_ok(PAPI_create_eventset(&set));
    for (; *names; names++)
        assert_ok(PAPI_add_named_event(set, *names));
    assert_ok(PAPI_start(set));
    return set;
}

static double real_in(long long bits)
{
    return (union erg_number){.integer = bits}.real;
}

static void doubles_accumulate_as_doubles(void **state)
{
    static double total, level = 1;
    papi_handle_t library = papi_sde_init("L");
    long long sums[2] = {0};

    (void)state;
    assert_ok(papi_sde_register_counter(library, "total", 0, PAPI_SDE_double, &total));
    assert_ok(
        papi_sde_register_counter(library, "level", PAPI_SDE_INSTANT, PAPI_SDE_double, &level));
    int set = STARTED("sde:::L::total", "sde:::L::level");

    for (int i = 0; i < 2; i++) {
        total += 1;
        assert_ok(PAPI_accum(set, sums));
    }
    assert_true(real_in(sums[0]) == 2 && real_in(sums[1]) == 2);
    assert_ok(PAPI_stop(set, NULL));
}

static void collections_arrive_as_addresses(void **state)
{
    int set = STARTED("sde:::Plugin::residual:CNT", "sde:::Plugin::residual",
                      "sde:::Plugin::pairs:MAX", "sde:::Plugin::sizes");
    void *plugin = plugin_load(PLUGIN);
    long long values[4] = {0};

    (void)state;
    for (int round = 1; round <= 3; round++) {
        plugin_run(plugin, 6);
        values[0] = 0;
        assert_ok(round == 1   ? PAPI_accum(set, values)
                  : round == 2 ? PAPI_read(set, values)
                               : PAPI_stop(set, values));
        assert_int_equal(values[0], 6 * round);
        assert_true(((double *)values[1])[values[0] - 1] == 1.0 / (6 * round));
        assert_int_equal(*(int *)values[2], 2);
        /* PAPI_accum and PAPI_reset empty the counting set. */
        assert_int_equal(((cset_list_object_t *)values[3])->count, 2);
        free((void *)values[1]);
        free((void *)values[2]);
        free_set((cset_list_object_t *)values[3]);
        if (round == 2)
            assert_ok(PAPI_reset(set));
    }
    dlclose(plugin);
}

static void an_event_that_never_appears_is_an_error(void **state)
{
    long long values[2] = {0};
    void *counter;

    (void)state;
    int set = STARTED("sde:::L::itrations", "sde:::L::iterations");

    assert_ok(papi_sde_create_counter(papi_sde_init("L"), "iterations", 0, &counter));
    assert_ok(papi_sde_inc_counter(counter, 4));
    assert_int_equal(PAPI_read(set, values), PAPI_ENOEVNT);
    assert_non_null(strstr(PAPI_strerror(PAPI_ENOEVNT), "did you mean 'L::iterations'"));
    assert_int_equal(PAPI_stop(set, values), PAPI_ENOEVNT);
    assert_int_equal(values[1], 4);
    assert_ok(PAPI_cleanup_eventset(set));
}

static void a_library_may_reset_its_counter(void **state)
{
    long long value;
    void *counter;

    (void)state;
    assert_ok(papi_sde_create_counter(papi_sde_init("L"), "reset", PAPI_SDE_DELTA, &counter));
    assert_ok(papi_sde_inc_counter(counter, 100));
    int set = STARTED("sde:::L::reset");

    assert_ok(papi_sde_inc_counter(counter, 5));
    assert_ok(PAPI_reset(set));
    assert_ok(papi_sde_reset_counter(counter));
    assert_ok(papi_sde_inc_counter(counter, 3));
    assert_ok(PAPI_read(set, &value));
    assert_int_equal(value, 3);
    assert_ok(PAPI_reset(set));
    assert_ok(papi_sde_inc_counter(counter, 2));
    assert_ok(PAPI_stop(set, &value));
    assert_int_equal(value, 2);
}

static void only_writable_counters_are_written(void **state)
{
    static int knob = 1, fixed = 2;
    papi_handle_t library = papi_sde_init("L");
    long long values[] = {50, 60};

    (void)state;
    assert_ok(papi_sde_register_counter(library, "knob", PAPI_SDE_RW | PAPI_SDE_INSTANT,
                                        PAPI_SDE_int, &knob));
    assert_ok(papi_sde_register_counter(library, "fixed", PAPI_SDE_RO, PAPI_SDE_int, &fixed));
    assert_int_equal(PAPI_write(STARTED("sde:::L::fixed"), values), PAPI_EPERM);
    assert_ok(PAPI_write(STARTED("sde:::L::fixed", "sde:::L::knob"), values));
    assert_true(knob == 60 && fixed == 2);
}

static void they_share_a_set_with_the_kernels_events(void **state)
{
    static long long touched;
    const size_t pages = 200, size = 1 << 16;
    long long values[2];

    (void)state;
    if (PAPI_query_named_event("page-faults") != PAPI_OK)
        skip();
    assert_ok(papi_sde_register_counter(papi_sde_init("L"), "touched", 0, 0, &touched));
    int set = STARTED("sde:::L::touched", "page-faults");

    for (; touched < (long long)pages; touched++) {
        char *page = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

        *page = 1;
        munmap(page, size);
    }
    assert_ok(PAPI_stop(set, values));
    assert_int_equal(values[0], pages);
    assert_in_range(values[1], pages, 3 * pages);
}

static void the_component_has_room_before_any_library_comes(void **state)
{
    (void)state;
    assert_true(PAPI_num_cmp_hwctrs(PAPI_get_component_index("sde")) >= 40);
}

static void events_are_enumerated_as_they_come(void **state)
{
    int component = PAPI_get_component_index("sde");
    PAPI_event_info_t info = {0};
    int counts[2] = {0};

    (void)state;
    for (int round = 0; round < 2; round++) {
        int code = PAPI_NATIVE_MASK;

        assert_ok(papi_sde_create_counter(papi_sde_init("New"), round ? "b" : "a", 0, NULL));
        for (int step = PAPI_ENUM_FIRST; PAPI_enum_cmp_event(&code, step, component) == PAPI_OK;
             step = PAPI_ENUM_EVENTS, counts[round]++)
            assert_ok(PAPI_get_event_info(code, &info));
    }
    assert_int_equal(counts[1], counts[0] + 1);
    assert_string_equal(info.symbol, "sde:::New::b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_component_has_room_before_any_library_comes),
        cmocka_unit_test(events_are_enumerated_as_they_come),
        cmocka_unit_test(doubles_accumulate_as_doubles),
        cmocka_unit_test(collections_arrive_as_addresses),
        cmocka_unit_test(an_event_that_never_appears_is_an_error),
        cmocka_unit_test(a_library_may_reset_its_counter),
        cmocka_unit_test(only_writable_counters_are_written),
        cmocka_unit_test(they_share_a_set_with_the_kernels_events),
    };

    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return 1;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
