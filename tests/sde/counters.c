/* Variables, callbacks, created counters and groups, and the lives of their libraries. */
#include <limits.h>
#include <string.h>

#include "sde/watch.h"

static long long twice(void *variable)
{
    union erg_number bits = {.real = 2 * *(double *)variable};

    return bits.integer;
}

static void *created(papi_handle_t library, const char *name, int mode)
{
    void *counter = NULL;

    assert_ok(papi_sde_create_counter(library, name, mode, &counter));
    return counter;
}

static void every_type_reads_as_delta_and_as_instant(void **state)
{
    static long long big = 1LL << 40;
    static int small = -5;
    static double wide = 0.5;
    static float narrow = 0.25F;
    void *variables[] = {&big, &small, &wide, &narrow};
    struct erg_sde_watch *watches[2][4];
    papi_handle_t library = papi_sde_init("Types");

    (void)state;
    for (int instant = 0; instant < 2; instant++) {
        for (int type = 0; type < 4; type++) {
            char name[32];

            snprintf(name, sizeof name, "Types::%d %d", instant, type);
            assert_ok(papi_sde_register_counter(library, name + strlen("Types::"),
                                                instant * PAPI_SDE_INSTANT, type, variables[type]));
            watches[instant][type] = watch(name);
        }
    }
    assert_ok(papi_sde_register_counter_cb(library, "twice", 0, PAPI_SDE_double, twice, &wide));
    struct erg_sde_watch *doubled = watch("Types::twice");

    big += 3, small -= 4, wide += 1.5, narrow += 2;
    assert_count(watches[0][0], 3);
    assert_count(watches[0][1], -4);
    assert_real(watches[0][2], 1.5);
    assert_real(watches[0][3], 2);
    assert_count(watches[1][0], (1LL << 40) + 3);
    assert_count(watches[1][1], -9);
    assert_real(watches[1][2], 2);
    assert_real(watches[1][3], 2.25);
    assert_real(doubled, 3);
}

static void an_int_counts_on_when_it_wraps(void **state)
{
    static unsigned count = INT_MAX - 5;

    (void)state;
    assert_ok(papi_sde_register_counter(papi_sde_init("Wrap"), "n", 0, PAPI_SDE_int, &count));
    struct erg_sde_watch *watched = watch("Wrap::n");

    for (long long i = 1; i <= 10; i++) {
        count += 1 << 30;
        assert_count(watched, i << 30);
    }
}

static void two_tools_do_not_disturb_each_other(void **state)
{
    void *counter = created(papi_sde_init("Two"), "n", PAPI_SDE_DELTA);
    struct erg_sde_watch *first = watch("Two::n");

    (void)state;
    assert_ok(papi_sde_inc_counter(counter, 5));
    struct erg_sde_watch *second = watch_with("Two::n", ERG_SDE_AS_PAPI);

    assert_ok(papi_sde_inc_counter(counter, 2));
    assert_count(first, 7);
    assert_count(second, 2);
    assert_ok(papi_sde_reset_counter(counter));
    assert_ok(papi_sde_inc_counter(counter, 1));
    assert_count(first, 8);
    assert_true(value_of(second).has_restarted);
    assert_count(second, 1);
}

static void only_writable_counters_are_written(void **state)
{
    static float limit = 1;
    static long long fixed = 4, total = 10;
    papi_handle_t library = papi_sde_init("Write");
    int level = PAPI_SDE_RW | PAPI_SDE_INSTANT;

    (void)state;
    assert_ok(papi_sde_register_counter(library, "limit", level, PAPI_SDE_float, &limit));
    assert_ok(papi_sde_register_counter(library, "fixed", PAPI_SDE_RO, 0, &fixed));
    assert_ok(papi_sde_register_counter(library, "total", PAPI_SDE_RW, 0, &total));
    void *counter = created(library, "made", level);
    struct erg_sde_watch *totals = watch("Write::total"), *made = watch("Write::made");

    assert_true(ERG_SDE_READER.write(watch("Write::limit"), (union erg_number){.real = 2.5}));
    assert_false(ERG_SDE_READER.write(watch("Write::fixed"), (union erg_number){9}));
    assert_true(ERG_SDE_READER.write(totals, (union erg_number){100}));
    assert_true(ERG_SDE_READER.write(made, (union erg_number){40}));
    assert_true(limit == 2.5 && fixed == 4 && total++ == 100);
    assert_ok(papi_sde_inc_counter(counter, 2));
    assert_count(totals, 101);
    assert_count(made, 42);
}

static void an_event_may_come_late_leave_and_return(void **state)
{
    static long long count;
    struct erg_sde_watch *watched = watch("Late::n");

    (void)state;
    assert_false(value_of(watched).is_known);
    assert_non_null(value_of(watched).cause);
    for (int life = 1; life <= 3; life++) {
        papi_handle_t library = papi_sde_init("Late");

        count = life == 2 ? 1000 : 0;
        assert_ok(papi_sde_register_counter(library, "n", 0, PAPI_SDE_long_long, &count));
        count += 7;
        assert_ok(papi_sde_shutdown(library));
        count = -1;
        assert_count(watched, 7 * life);
        assert_refused(papi_sde_shutdown(library));
    }
    assert_non_null(value_of(watch("Late::n")).cause);
}

static void groups_nest(void **state)
{
    static long long cores[4] = {100, 200, 300, 400};
    papi_handle_t library = papi_sde_init("Nest");

    (void)state;
    for (int i = 0; i < 4; i++) {
        char core[] = {'c', '0' + i, 0}, socket[] = {'s', '0' + i / 2, 0};

        assert_ok(papi_sde_register_counter(library, core, 0, PAPI_SDE_long_long, &cores[i]));
        assert_ok(papi_sde_add_counter_to_group(library, core, socket, PAPI_SDE_SUM));
        assert_ok(papi_sde_add_counter_to_group(library, socket, "sum", PAPI_SDE_SUM));
        assert_ok(papi_sde_add_counter_to_group(library, socket, "max", PAPI_SDE_MAX));
        assert_ok(papi_sde_add_counter_to_group(library, core, "min", PAPI_SDE_MIN));
    }
    struct erg_sde_watch *sum = watch("Nest::sum"), *max = watch("Nest::max");
    struct erg_sde_watch *min = watch("Nest::min");

    cores[0] += 9, cores[1] += 8, cores[2] += 3, cores[3] += 2;
    assert_refused(papi_sde_add_counter_to_group(library, "sum", "s0", PAPI_SDE_SUM));
    assert_refused(papi_sde_add_counter_to_group(library, "sum", "sum", PAPI_SDE_SUM));
    assert_refused(papi_sde_add_counter_to_group(library, "c0", "s1", PAPI_SDE_MAX));
    assert_refused(papi_sde_add_counter_to_group(library, "c0", "c1", PAPI_SDE_SUM));
    assert_count(sum, 22);
    assert_count(max, 17);
    assert_count(min, 2);
    assert_false(value_of(sum).traits.is_level);
    assert_ok(papi_sde_unregister_counter(library, "c3"));
    cores[3] = 0;
    assert_count(sum, 22);
    struct erg_sde_watch *later = watch("Nest::min");

    cores[0] += 5, cores[1] += 5, cores[2] += 4;
    assert_count(later, 4);
}

static void a_group_of_levels_follows_its_members(void **state)
{
    static double a = -3, b = -2;
    papi_handle_t library = papi_sde_init("Levels");
    struct erg_sde_watch *max = watch("Levels::max");

    (void)state;
    assert_ok(papi_sde_register_counter(library, "a", PAPI_SDE_INSTANT, PAPI_SDE_double, &a));
    assert_ok(papi_sde_register_counter(library, "b", PAPI_SDE_INSTANT, PAPI_SDE_double, &b));
    assert_ok(papi_sde_add_counter_to_group(library, "a", "max", PAPI_SDE_MAX));
    assert_ok(papi_sde_add_counter_to_group(library, "b", "max", PAPI_SDE_MAX));
    created(library, "integer", 0);
    assert_refused(papi_sde_add_counter_to_group(library, "integer", "max", PAPI_SDE_MAX));
    assert_real(max, -2);
    assert_ok(papi_sde_unregister_counter(library, "b"));
    assert_real(max, -3);
    assert_ok(papi_sde_shutdown(library));
    a = 5;
    assert_real(max, -3);
}

/* Whatever a library does, no read may recurse forever. */
static void no_order_of_calls_makes_a_cycle(void **state)
{
    static long long zero;
    struct erg_sde_watch *watches[6];
    uint64_t seed = 1;
    int added = 0;

    (void)state;
    for (int i = 0; i < 6; i++)
        watches[i] = watch((char[]){'R', ':', ':', 'a' + i, 0});
    for (int step = 0; step < 20000; step++) {
        papi_handle_t library = papi_sde_init("R");
        char name[] = {'a' + next_random(&seed) % 6, 0},
             group[] = {'a' + next_random(&seed) % 6, 0};
        unsigned action = next_random(&seed) % 40;

        if (action < 28)
            added += !papi_sde_add_counter_to_group(library, name, group, PAPI_SDE_SUM);
        else if (action < 31)
            papi_sde_register_counter(library, name, action % 2 * PAPI_SDE_INSTANT, 0, &zero);
        else if (action < 39)
            papi_sde_unregister_counter(library, name);
        else
            papi_sde_shutdown(library);
        for (int i = 0; i < 6; i++)
            assert_int_equal(value_of(watches[i]).number.integer, 0);
        if (step % 50 == 0)
            assert_true(ERG_SDE_READER.restart(watches[step / 50 % 6]));
    }
    assert_true(added > 1000);
}

static void disabling_drops_updates(void **state)
{
    papi_handle_t library = papi_sde_init("Off");
    void *counter = created(library, "n", 0), *other = created(papi_sde_init("On"), "n", 0);
    struct erg_sde_watch *watched = watch("Off::n"), *others = watch("On::n");

    (void)state;
    assert_ok(papi_sde_inc_counter(counter, 1));
    assert_ok(papi_sde_disable(library));
    assert_ok(papi_sde_inc_counter(counter, 10));
    assert_ok(papi_sde_inc_counter(other, 10));
    assert_null(created(library, "new", 0));
    assert_ok(papi_sde_disable(NULL));
    assert_null(papi_sde_init("Never"));
    assert_ok(papi_sde_inc_counter(NULL, 1));
    assert_ok(papi_sde_inc_counter(other, 100));
    assert_ok(papi_sde_enable(NULL));
    assert_ok(papi_sde_inc_counter(counter, 100));
    assert_ok(papi_sde_enable(library));
    assert_ok(papi_sde_inc_counter(counter, 1000));
    assert_count(watched, 1001);
    assert_count(others, 10);
}

static void bad_handles_are_refused(void **state)
{
    papi_handle_t library = papi_sde_init("Bad");
    void *counter = created(library, "n", 0), *stale = created(library, "stale", 0);
    void *recorder, *set;
    long long one = 1;

    (void)state;
    assert_ok(papi_sde_create_recorder(library, "r", sizeof one, NULL, &recorder));
    assert_ok(papi_sde_create_counting_set(library, "s", &set));
    assert_ok(papi_sde_inc_counter(stale, 1));
    assert_ok(papi_sde_unregister_counter(library, "stale"));
    assert_refused(papi_sde_inc_counter(stale, 1));
    created(library, "stale", 0);
    struct erg_sde_watch *reborn = watch("Bad::stale");
    void *handles[] = {NULL, &one, (void *)1, (void *)-1, stale, library, counter, recorder, set};

    for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) {
        void *bad = handles[i];

        assert_int_equal(papi_sde_inc_counter(bad, 1) == SDE_OK, bad == counter);
        assert_int_equal(papi_sde_reset_counter(bad) == SDE_OK, bad == counter);
        assert_int_equal(papi_sde_record(bad, 8, &one) == SDE_OK, bad == recorder);
        assert_int_equal(papi_sde_reset_recorder(bad) == SDE_OK, bad == recorder);
        assert_int_equal(papi_sde_counting_set_insert(bad, 8, 8, &one, 0) == SDE_OK, bad == set);
        assert_int_equal(papi_sde_counting_set_remove(bad, 8, &one, 0) == SDE_OK, bad == set);
        assert_int_equal(papi_sde_describe_counter(bad, "n", "x") == SDE_OK, bad == library);
        assert_int_equal(papi_sde_create_counter(bad, "m", 0, NULL) == SDE_OK, bad == library);
        assert_int_equal(papi_sde_enable(bad) == SDE_OK, bad == library || !bad);
        assert_ptr_equal(papi_sde_get_counter_handle(bad, "n"), bad == library ? counter : NULL);
    }
    assert_count(reborn, 0);
}

static bool count_wrong(const char *name, const char *description,
                        const struct erg_sde_traits *traits, void *count)
{
    (void)description;
    (void)traits;
    *(int *)count += strncmp(name, "Wrong::", strlen("Wrong::")) == 0;
    return true;
}

static void bad_arguments_change_nothing(void **state)
{
    static long long first, second;
    papi_handle_t library = papi_sde_init("Wrong");
    void *untouched = &first;
    int count = 0;

    (void)state;
    assert_null(papi_sde_init(NULL));
    assert_null(papi_sde_init(""));
    assert_ptr_equal(papi_sde_init("Wrong"), library);
    assert_ok(papi_sde_register_counter(library, "n", 0, 0, &first));
    assert_ok(papi_sde_register_counter(library, "n", 0, 0, &second));
    assert_refused(papi_sde_register_counter(library, "n", 0, PAPI_SDE_double, &second));
    assert_refused(papi_sde_create_counter(library, "n", 0, &untouched));
    assert_refused(papi_sde_register_counter(library, "x", 0, 4, &first));
    assert_refused(papi_sde_register_counter(library, "x", 0, -1, &first));
    assert_refused(papi_sde_register_counter(library, "x", 2, 0, &first));
    assert_refused(papi_sde_register_counter(library, "x", 0, 0, NULL));
    assert_refused(papi_sde_register_counter(library, NULL, 0, 0, &first));
    assert_refused(papi_sde_register_counter(library, "", 0, 0, &first));
    assert_refused(papi_sde_register_counter_cb(library, "x", 0, 0, NULL, NULL));
    assert_refused(papi_sde_create_recorder(library, "x", 0, NULL, &untouched));
    assert_refused(papi_sde_create_recorder(library, "x", 4, papi_sde_compare_double, NULL));
    assert_refused(papi_sde_add_counter_to_group(library, "n", "x", 3));
    assert_refused(papi_sde_add_counter_to_group(library, "n", NULL, PAPI_SDE_SUM));
    assert_refused(papi_sde_add_counter_to_group(library, "none", "x", PAPI_SDE_SUM));
    assert_refused(papi_sde_describe_counter(library, "none", "x"));
    assert_refused(papi_sde_describe_counter(library, "n", NULL));
    assert_refused(papi_sde_unregister_counter(library, "none"));
    assert_refused(papi_sde_unregister_counter(library, NULL));
    assert_ptr_equal(untouched, &first);
    assert_true(ERG_SDE_READER.list(NULL, count_wrong, &count));
    assert_int_equal(count, 1);
    struct erg_sde_watch *watched = watch("Wrong::n");

    first = 1, second = 2;
    assert_count(watched, 1);
}

static long long meddle(void *library)
{
    papi_sde_inc_counter(papi_sde_get_counter_handle(library, "calls"), 1);
    return papi_sde_unregister_counter(library, "calls");
}

static void a_callback_may_call_libsde(void **state)
{
    papi_handle_t library = papi_sde_init("Meddle");

    (void)state;
    created(library, "calls", PAPI_SDE_INSTANT);
    assert_ok(papi_sde_register_counter_cb(library, "cb", PAPI_SDE_INSTANT, 0, meddle, library));
    assert_count(watch("Meddle::cb"), SDE_EINVAL);
    assert_ok(papi_sde_unregister_counter(library, "cb"));
    assert_count(watch("Meddle::calls"), 2);
}

static void many_events_keep_their_names(void **state)
{
    papi_handle_t library = papi_sde_init("Many");
    char name[32];

    (void)state;
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 3000; i++) {
            snprintf(name, sizeof name, "Many::%d", i);
            assert_ok(papi_sde_inc_counter(created(library, name + 6, PAPI_SDE_INSTANT), i));
            if (round)
                assert_count(watch(name), 2 * i);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_reads_as_delta_and_as_instant),
        cmocka_unit_test(an_int_counts_on_when_it_wraps),
        cmocka_unit_test(two_tools_do_not_disturb_each_other),
        cmocka_unit_test(only_writable_counters_are_written),
        cmocka_unit_test(an_event_may_come_late_leave_and_return),
        cmocka_unit_test(groups_nest),
        cmocka_unit_test(a_group_of_levels_follows_its_members),
        cmocka_unit_test(no_order_of_calls_makes_a_cycle),
        cmocka_unit_test(disabling_drops_updates),
        cmocka_unit_test(bad_handles_are_refused),
        cmocka_unit_test(bad_arguments_change_nothing),
        cmocka_unit_test(a_callback_may_call_libsde),
        cmocka_unit_test(many_events_keep_their_names),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
