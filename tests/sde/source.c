/* Software-defined events in event sets. This program does not link to libsde; its plug-in does. */
#include <pthread.h>
#include <sde_lib.h>

#include "base/clock.h"
#include "counters/sets.h"
#include "counters/source.h"
#include "sde/plugin.h"
#include "sources/sde/sde.h"

/* Of the libsde that the engine loaded. */
#define SDE(function) \
    ((__typeof__(papi_sde_##function) *)dlsym(RTLD_DEFAULT, "papi_sde_" #function))

static bool count_event(const struct erg_event *event, void *count)
{
    (void)event;
    ++*(int *)count;
    return true;
}

static void naming_and_listing_load_nothing(void **state)
{
    struct erg_event event;
    int count = 0;

    (void)state;
    assert_true(erg_event_list(erg_source_named("sde"), count_event, &count));
    assert_int_equal(count, 0);
    OK(erg_event_find("sde:::Some Library::a=b/c::d", &event, &error));
    assert_true(event.is_pending && event.is_in_process);
    REFUSED(erg_event_find("sde:::steps", &event, &error), ERGON_INVALID, "LIBRARY::EVENT");
    assert_null(dlopen("libsde.so.1", RTLD_LAZY | RTLD_NOLOAD));
}

static void a_library_comes_and_goes_while_the_set_runs(void **state)
{
    struct erg_set *set =
        STARTED(NULL, "sde:::Plugin::steps", "sde:::Plugin::progress", "sde:::Plugin::residual",
                "sde:::Plugin::residual:MED", "sde:::Plugin::sizes", "sde:::Plugin::stpes");

    (void)state;
    assert_contains(reading_of(set, 0).cause, "no library has registered");
    void *plugin = plugin_load(PLUGIN);

    plugin_run(plugin, 7);
    assert_int_equal(count_of(set, 0), 7);
    OK(erg_set_reset(set));
    plugin_run(plugin, 2);
    dlclose(plugin);
    OK(erg_set_stop(set, &error));
    assert_int_equal(count_of(set, 0), 2);
    assert_true(reading_of(set, 1).is_real && reading_of(set, 1).value.real == 4.5);
    assert_int_equal(count_of(set, 2), 2);
    assert_true(reading_of(set, 3).value.real == 0.2);
    assert_int_equal(count_of(set, 4), 3);
    assert_int_equal(reading_of(set, 5).quality, ERG_UNAVAILABLE);
    assert_contains(reading_of(set, 5).cause, "did you mean 'Plugin::steps'?");
    erg_set_destroy(set);
}

static void doubles_accumulate_as_doubles(void **state)
{
    static double seconds = 5;
    union erg_number sum = {0};

    (void)state;
    SDE(register_counter)(SDE(init)("L"), "seconds", 0, PAPI_SDE_double, &seconds);
    struct erg_set *set = STARTED(NULL, "sde:::L::seconds");

    for (int i = 0; i < 2; i++) {
        seconds += 1;
        OK(erg_set_accumulate(set, (long long *)&sum.integer));
    }
    assert_true(sum.real == 2);
    REFUSED(erg_set_write(set, 0, sum, &error), ERGON_DENIED, "only be read");
    assert_true(seconds == 7);
    erg_set_destroy(set);
}

static void a_maximum_of_totals_restarts_with_the_set(void **state)
{
    static long long a, b;
    papi_handle_t library = SDE(init)("L");

    (void)state;
    SDE(register_counter)(library, "a", PAPI_SDE_RW, PAPI_SDE_long_long, &a);
    SDE(register_counter)(library, "b", PAPI_SDE_RO, PAPI_SDE_long_long, &b);
    SDE(add_counter_to_group)(library, "a", "most", PAPI_SDE_MAX);
    SDE(add_counter_to_group)(library, "b", "most", PAPI_SDE_MAX);
    struct erg_set *set = STARTED(NULL, "sde:::L::most", "sde:::L::a");

    a += 100;
    assert_int_equal(count_of(set, 0), 100);
    OK(erg_set_reset(set));
    a += 1, b += 5;
    assert_int_equal(count_of(set, 0), 5);
    OK(erg_set_write(set, 1, (union erg_number){30}, &error));
    assert_int_equal(a++, 30);
    assert_int_equal(count_of(set, 1), 31);
    erg_set_destroy(set);
}

static unsigned overflows;

static void count_overflow(struct erg_set *set, unsigned index, void *address, void *ucontext,
                           void *context)
{
    (void)set, (void)index, (void)address, (void)ucontext, (void)context;
    __atomic_add_fetch(&overflows, 1, __ATOMIC_RELAXED);
}

static struct erg_set *overflowing(const char *name, uint64_t threshold)
{
    struct erg_set *set = SET_OF(NULL, name);

    overflows = 0;
    OK(erg_set_overflow(set, 0, &(struct erg_overflow){threshold, .handler = count_overflow},
                        &error));
    return started(set);
}

static void work_for_ms(unsigned ms)
{
    uint64_t end = erg_clock_ns(CLOCK_THREAD_CPUTIME_ID) + ms * 1000000ULL;

    while (erg_clock_ns(CLOCK_THREAD_CPUTIME_ID) < end)
        continue;
}

static void overflow_comes_at_the_increment_that_crosses(void **state)
{
    struct erg_set *set = overflowing("sde:::L::created", 10);
    void *counter;

    (void)state;
    SDE(create_counter)(SDE(init)("L"), "created", 0, &counter);
    for (unsigned sum = 3; sum <= 99; sum += 3) {
        SDE(inc_counter)(counter, 3);
        assert_int_equal(overflows, sum / 10);
    }
    SDE(inc_counter)(counter, -20);
    SDE(inc_counter)(counter, 20);
    work_for_ms(30);
    assert_int_equal(overflows, 9);
    SDE(inc_counter)(counter, 1);
    OK(erg_set_stop(set, &error));
    SDE(inc_counter)(counter, 100);
    assert_int_equal(overflows, 10);
    erg_set_destroy(set);
}

static void *increment_often(void *counter)
{
    int (*increment)(void *, long long) = SDE(inc_counter);

    for (int i = 0; i < 50000; i++)
        increment(counter, 1);
    return NULL;
}

static void threads_cross_each_threshold_once(void **state)
{
    pthread_t threads[4];
    void *counter;

    (void)state;
    SDE(create_counter)(SDE(init)("L"), "shared", 0, &counter);
    struct erg_set *set = overflowing("sde:::L::shared", 7);

    assert_false(erg_set_overflow_is_polled(set, 0));
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, increment_often, counter), 0);
    for (int i = 0; i < 100; i++)
        count_of(set, 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    OK(erg_set_stop(set, &error));
    assert_int_equal(overflows, 200000 / 7);
    erg_set_destroy(set);
}

static void a_variable_overflows_by_polling(void **state)
{
    static volatile long long variable;

    (void)state;
    /* It is registered after the first set has started, and before the second. */
    for (int round = 0; round < 2; round++) {
        struct erg_set *set = overflowing("sde:::L::polled", 100);

        SDE(register_counter)(SDE(init)("L"), "polled", 0, PAPI_SDE_long_long, (void *)&variable);
        for (unsigned step = 1; step <= 3; step++) {
            variable += 100;
            for (int tries = 0; tries < 5000 && ERG_LOAD(overflows) < step; tries++)
                work_for_ms(1);
            assert_int_equal(overflows, step);
        }
        erg_set_destroy(set);
    }
}

static void a_library_is_listed_through_its_hook(void **state)
{
    struct erg_event event;

    (void)state;
    REFUSED(erg_sde_load_library("no-such.so", &error), ERGON_NOT_FOUND, "no-such.so");
    REFUSED(erg_sde_load_library("libm.so.6", &error), ERGON_INVALID, "papi_sde_hook_list_events");
    OK(erg_sde_load_library(PLUGIN, &error));
    OK(erg_event_find("sde:::Plugin::steps", &event, &error));
    assert_string_equal(event.description, "Steps taken so far");
    struct erg_set *set = STARTED(NULL, "sde:::Plugin::progress");

    assert_contains(reading_of(set, 0).cause, "only to be listed");
    plugin_run(plugin_load(PLUGIN), 1);
    assert_true(reading_of(set, 0).value.real == 0.5);
    erg_set_destroy(set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(naming_and_listing_load_nothing),
        cmocka_unit_test(a_library_comes_and_goes_while_the_set_runs),
        cmocka_unit_test(doubles_accumulate_as_doubles),
        cmocka_unit_test(a_maximum_of_totals_restarts_with_the_set),
        cmocka_unit_test(overflow_comes_at_the_increment_that_crosses),
        cmocka_unit_test(threads_cross_each_threshold_once),
        cmocka_unit_test(a_variable_overflows_by_polling),
        cmocka_unit_test(a_library_is_listed_through_its_hook),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
