/* ergon_hardware.h on the machine that runs the test. */
#include <dlfcn.h>
#include <ergon_hardware.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/unit.h"

static int binding_changes;

int sched_setaffinity(pid_t pid, size_t size, const cpu_set_t *cpus)
{
    (void)pid, (void)size, (void)cpus;
    __atomic_add_fetch(&binding_changes, 1, __ATOMIC_RELAXED);
    return 0;
}

static int64_t number(ergon_part_t part, int index, const char *key)
{
    int64_t value = -1;

    assert_int_equal(ergon_hardware_number(part, index, key, &value), ERGON_OK);
    return value;
}

static void *look(void *count)
{
    errno = EDOM;
    *(int *)count = ergon_hardware_count(ERGON_PART_NIC);
    return errno == EDOM ? count : NULL;
}

static void threads_may_race_to_the_first_look(void **state)
{
    pthread_t threads[4];
    int counts[4];

    (void)state;
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, look, &counts[i]), 0);
    for (int i = 0; i < 4; i++) {
        void *kept_errno;

        pthread_join(threads[i], &kept_errno);
        assert_non_null(kept_errno);
        assert_true(counts[i] >= 0 && counts[i] == counts[0]);
    }
}

static void looking_leaves_the_process_alone(void **state)
{
    (void)state;
    assert_int_equal(binding_changes, 0);
    assert_null(dlsym(RTLD_DEFAULT, "hwloc_topology_init"));
}

static void totals_agree_with_libc(void **state)
{
    int64_t threads = 0;
    const char *model = NULL;

    (void)state;
    assert_int_equal(number(ERGON_PART_MACHINE, 0, "threads"), sysconf(_SC_NPROCESSORS_ONLN));
    for (int i = 0; i < ergon_hardware_count(ERGON_PART_CORE_KIND); i++)
        threads += number(ERGON_PART_CORE_KIND, i, "threads");
    assert_int_equal(threads, sysconf(_SC_NPROCESSORS_ONLN));
    assert_int_equal(ergon_hardware_text(ERGON_PART_MACHINE, 0, "model", &model), ERGON_OK);
    assert_true(*model);
}

static void bad_questions_leave_the_value_alone(void **state)
{
    const ergon_part_t machine = ERGON_PART_MACHINE;
    int64_t value = 42;
    const char *text = "kept";

    (void)state;
    assert_int_equal(ergon_hardware_count((ergon_part_t)6), -1);
    assert_int_equal(ergon_hardware_number((ergon_part_t)-1, 0, "id", &value), ERGON_INVALID);
    assert_int_equal(ergon_hardware_number(machine, 0, NULL, &value), ERGON_INVALID);
    assert_int_equal(ergon_hardware_number(machine, 0, "cores", NULL), ERGON_INVALID);
    assert_int_equal(ergon_hardware_number(machine, 0, "model", &value), ERGON_INVALID);
    assert_int_equal(ergon_hardware_number(machine, 0, "kores", &value), ERGON_NOT_FOUND);
    assert_int_equal(ergon_hardware_number(machine, 1, "cores", &value), ERGON_NOT_FOUND);
    assert_int_equal(ergon_hardware_number(machine, -1, "cores", &value), ERGON_NOT_FOUND);
    assert_int_equal(ergon_hardware_text(machine, 0, "cores", &text), ERGON_INVALID);
    assert_int_equal(ergon_hardware_text(machine, 0, "model", NULL), ERGON_INVALID);
    assert_int_equal(ergon_hardware_text(machine, 0, "replayed_from", &text), ERGON_UNAVAILABLE);
    assert_int_equal(value, 42);
    assert_string_equal(text, "kept");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_may_race_to_the_first_look),
        cmocka_unit_test(looking_leaves_the_process_alone),
        cmocka_unit_test(totals_agree_with_libc),
        cmocka_unit_test(bad_questions_leave_the_value_alone),
    };

    setenv("HWLOC_COMPONENTS", "x86", 1); /* asks for the backend that moves threads */
    if (ergon_hardware_problem()) {
        puts(ergon_hardware_problem());
        return TEST_SKIPPED;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
