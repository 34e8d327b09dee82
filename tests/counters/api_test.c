/* ergon_counters.h, through libergon. */
#include <ergon_counters.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "support/unit.h"
#include "workload.h"

#define FAILS(call, status, part)                                   \
    do {                                                            \
        assert_int_equal((call), (status));                         \
        assert_non_null(strstr(ergon_counters_error(set), (part))); \
    } while (0)

static int create(void **state)
{
    *state = ergon_counters_create();
    return ergon_counters_add(*state, "page-faults, task-clock");
}

static int destroy(void **state)
{
    ergon_counters_destroy(*state);
    return 0;
}

static void values_carry_their_meaning(void **state)
{
    ergon_counters_t *set = *state;

    assert_true(isnan(ergon_counters_value(set, 0)->real));
    assert_int_equal(ergon_counters_start(set), ERGON_OK);
    touch_pages(500);
    assert_int_equal(ergon_counters_stop(set), ERGON_OK);
    const ergon_value_t *faults = ergon_counters_value(set, 0),
                        *clock = ergon_counters_value(set, 1);
    assert_in_range(faults->integer, 500, 540);
    assert_true(faults->real == (double)faults->integer && !faults->is_real && !faults->cause);
    assert_string_equal(clock->name, "task-clock");
    assert_string_equal(clock->unit, "ns");
    assert_true(clock->scope == ERGON_SCOPE_THREAD && clock->quality == ERGON_VALUE_MEASURED);
    assert_true(clock->enabled_ns > 0 && clock->running_ns == clock->enabled_ns);
    assert_int_equal(ergon_counters_write(set, 0, 12), ERGON_OK);
    assert_int_equal(ergon_counters_read(set), ERGON_OK);
    assert_int_equal(ergon_counters_value(set, 0)->integer, 12);
}

static void misuse_changes_nothing(void **state)
{
    ergon_counters_t *set = *state;

    FAILS(ergon_counters_add(set, "minor-faults,major-fault"), ERGON_NOT_FOUND, "'major-faults'?");
    FAILS(ergon_counters_add(set, "cs:u"), ERGON_INVALID, "cannot count 'cs:u'");
    FAILS(ergon_counters_add(set, " ,"), ERGON_INVALID, "no event");
    FAILS(ergon_counters_add(set, NULL), ERGON_INVALID, "no event");
    FAILS(ergon_counters_read(set), ERGON_BAD_STATE, "not been started");
    FAILS(ergon_counters_remove(set, -1), ERGON_INVALID, "index");
    FAILS(ergon_counters_configure(set, 99, 1), ERGON_INVALID, "option 99");
    FAILS(ergon_counters_configure(set, ERGON_COUNT_DOMAINS, 0), ERGON_INVALID, "value 0");
    FAILS(ergon_counters_on_overflow(set, 0, 5, NULL, NULL), ERGON_INVALID, "handler");
    assert_int_equal(ergon_counters_start(set), ERGON_OK);
    FAILS(ergon_counters_start(set), ERGON_BAD_STATE, "running");
    FAILS(ergon_counters_write(set, 0, 1.5), ERGON_INVALID, "whole numbers");
    FAILS(ergon_counters_write(set, 0, NAN), ERGON_INVALID, "range");
    assert_int_equal(ergon_counters_size(set), 2);
    assert_null(ergon_counters_value(set, 2));
    assert_null(ergon_counters_value(NULL, 0));
    assert_int_equal(ergon_counters_start(NULL), ERGON_INVALID);
    assert_int_equal(ergon_counters_stop(NULL), ERGON_INVALID);
}

static void *touch(void *unused)
{
    touch_pages(2000);
    return unused;
}

static void a_process_counts_all_its_threads(void **state)
{
    ergon_counters_t *set = *state;
    pthread_t thread;

    assert_int_equal(ergon_counters_configure(set, ERGON_COUNT_PROCESS, 0), ERGON_OK);
    assert_int_equal(ergon_counters_start(set), ERGON_OK);
    pthread_create(&thread, NULL, touch, NULL);
    pthread_join(thread, NULL);
    assert_int_equal(ergon_counters_read(set), ERGON_OK);
    assert_in_range(ergon_counters_value(set, 0)->integer, 2000, 2900);
}

static void count_call(ergon_counters_t *set, int index, void *address, void *calls)
{
    *(int *)calls += set && index == 0 && address;
}

static void a_handler_follows_its_event(void **state)
{
    ergon_counters_t *set = *state;
    static int calls;

    assert_int_equal(ergon_counters_add(set, "minor-faults"), ERGON_OK);
    assert_int_equal(ergon_counters_on_overflow(set, 2, 100, count_call, &calls), ERGON_OK);
    assert_int_equal(ergon_counters_remove(set, 0) | ergon_counters_remove(set, 0), ERGON_OK);
    assert_int_equal(ergon_counters_start(set), ERGON_OK);
    touch_pages(1000);
    assert_int_equal(ergon_counters_stop(set), ERGON_OK);
    assert_int_equal(calls, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(values_carry_their_meaning, create, destroy),
        cmocka_unit_test_setup_teardown(misuse_changes_nothing, create, destroy),
        cmocka_unit_test_setup_teardown(a_process_counts_all_its_threads, create, destroy),
        cmocka_unit_test_setup_teardown(a_handler_follows_its_event, create, destroy),
    };
    void *set;
    int status = create(&set);

    if (status != ERGON_OK)
        printf("skipped: %s\n", ergon_counters_error(set));
    destroy(&set);
    return status == ERGON_OK ? cmocka_run_group_tests(tests, NULL, NULL) : TEST_SKIPPED;
}
