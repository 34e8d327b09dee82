/* Event sets: counting, options, bad calls, and what PAPI does not allow or gets wrong. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

enum {
    SLACK = 150 /* page faults of the test itself */
};

static void reads_resets_and_accumulates(void **state)
{
    int set = set_of("fake:::count", "fake:::real", "fake:::level", NULL);
    long long values[3] = {-1, -1, -1}, sums[3] = {100, 0, 100}, cycles = 0;

    (void)state;
    assert_ok(PAPI_read(set, values));
    assert_int_equal(values[0], 0);
    fake.count = 1000;
    assert_ok(PAPI_start(set));
    fake = (struct fake){.count = 1007, .real = 1.5, .level = 42};
    assert_ok(PAPI_read_ts(set, values, &cycles));
    assert_true(values[0] == 7 && as_real(values[1]) == 1.5 && values[2] == 42 && cycles > 0);
    assert_ok(PAPI_accum(set, sums));
    fake.count += 3, fake.real += 0.25;
    assert_ok(PAPI_accum(set, sums));
    assert_true(sums[0] == 110 && as_real(sums[1]) == 1.75 && sums[2] == 42);
    fake.count += 50;
    assert_ok(PAPI_reset(set));
    fake.count += 2, fake.real += 2;
    assert_ok(PAPI_stop(set, NULL));
    fake.count += 50;
    assert_ok(PAPI_read(set, values));
    assert_int_equal(values[0], 2);
    assert_ok(PAPI_accum(set, sums));
    assert_ok(PAPI_accum(set, sums));
    assert_true(sums[0] == 112 && as_real(sums[1]) == 3.75);
}

static void writes_limits_and_counts(void **state)
{
    int set = set_of("fake:::level", "fake:::limit", "fake:::count", NULL);
    long long values[3] = {1, 250, 1000};

    (void)state;
    assert_ok(PAPI_start(set));
    assert_ok(PAPI_write(set, values));
    fake.count += 5;
    assert_ok(PAPI_stop(set, values));
    assert_true(fake.limit == 250 && values[0] == 0 && values[1] == 250 && values[2] == 1005);
}

static void a_missing_value_is_an_error(void **state)
{
    int set = set_of("fake:::flaky", "fake:::count", NULL), bits;
    long long values[2];

    (void)state;
    assert_ok(PAPI_start(set));
    fake = (struct fake){.count = 9, .is_flaky_gone = true};
    assert_failure(PAPI_read(set, values), PAPI_ECMP, "fake:::flaky has no value: the sensor fell");
    assert_int_equal(values[1], 9);
    assert_failure(PAPI_stop(set, values), PAPI_ECMP, "the sensor fell off");
    assert_ok(PAPI_state(set, &bits));
    assert_int_equal(bits, PAPI_STOPPED);
    assert_failure(PAPI_read(set, values), PAPI_ECMP, "fake:::flaky");
}

static void mixes_components_and_runs_several_sets(void **state)
{
    long long outer_values[2], inner_value;

    (void)state;
    need_perf();
    int outer = set_of("perf::PAGE-FAULTS", "fake:::count", NULL),
        inner = set_of("page-faults", NULL);
    assert_ok(PAPI_start(outer));
    touch_pages(500);
    assert_ok(PAPI_start(inner));
    touch_pages(1000);
    fake.count = 4;
    assert_ok(PAPI_stop(inner, &inner_value));
    assert_ok(PAPI_stop(outer, outer_values));
    assert_in_range(inner_value, 1000, 1000 + SLACK);
    assert_in_range(outer_values[0], 1500, 1500 + SLACK);
    assert_int_equal(outer_values[1], 4);
}

static void refuses_bad_handles(void **state)
{
    int gone = set_of(NULL), copy = gone, code = code_of("fake:::count"), number = 1;
    long long value;

    (void)state;
    assert_ok(PAPI_destroy_eventset(&copy));
    assert_int_equal(copy, PAPI_NULL);
    const int handles[] = {PAPI_NULL, gone, 12345, 1 << 16, INT_MAX, INT_MIN};
    for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) {
        int set = handles[i];
        const int results[] = {
            PAPI_start(set),
            PAPI_stop(set, &value),
            PAPI_read(set, &value),
            PAPI_read_ts(set, &value, &value),
            PAPI_accum(set, &value),
            PAPI_reset(set),
            PAPI_write(set, &value),
            PAPI_add_event(set, code),
            PAPI_remove_event(set, code),
            PAPI_add_events(set, &code, 1),
            PAPI_num_events(set),
            PAPI_list_events(set, &code, &number),
            PAPI_state(set, &number),
            PAPI_cleanup_eventset(set),
            PAPI_destroy_eventset(&set),
            PAPI_attach(set, 1),
            PAPI_detach(set),
            PAPI_set_multiplex(set),
            PAPI_assign_eventset_component(set, 0),
            PAPI_get_eventset_component(set),
            PAPI_overflow(set, code, 0, 0, NULL),
            PAPI_sprofil(NULL, 0, set, code, 0, 0),
            PAPI_get_overflow_event_index(set, 1, &code, &number),
        };

        for (size_t call = 0; call < sizeof results / sizeof *results; call++)
            assert_int_equal(results[call], PAPI_ENOEVST);
    }
}

static void refuses_null_pointers(void **state)
{
    int set = set_of("fake:::count", NULL), number = 1;
    long long value;

    (void)state;
    assert_ok(PAPI_start(set));
    const int results[] = {
        PAPI_read(set, NULL),
        PAPI_read_ts(set, &value, NULL),
        PAPI_accum(set, NULL),
        PAPI_write(set, NULL),
        PAPI_create_eventset(NULL),
        PAPI_destroy_eventset(NULL),
        PAPI_add_named_event(set, NULL),
        PAPI_add_events(set, NULL, 1),
        PAPI_remove_events(set, NULL, 1),
        PAPI_list_events(set, NULL, &number),
        PAPI_list_events(set, &number, NULL),
        PAPI_state(set, NULL),
        PAPI_set_opt(PAPI_DOMAIN, NULL),
        PAPI_get_opt(PAPI_DOMAIN, NULL),
        PAPI_event_name_to_code("cycles", NULL),
        PAPI_event_code_to_name(PAPI_TOT_CYC, NULL),
        PAPI_get_event_info(PAPI_TOT_CYC, NULL),
        PAPI_enum_event(NULL, PAPI_ENUM_FIRST),
        PAPI_query_named_event(NULL),
        PAPI_get_component_index(NULL),
        PAPI_get_dmem_info(NULL),
        PAPI_thread_init(NULL),
        PAPI_list_threads(NULL, NULL),
        PAPI_get_thr_specific(PAPI_USR1_TLS, NULL),
        PAPI_ipc(NULL, NULL, NULL, NULL),
        PAPI_epc(0, NULL, NULL, NULL, NULL, NULL, NULL),
        PAPI_hl_region_begin(NULL),
        PAPI_hl_read(NULL),
        PAPI_hl_region_end(NULL),
        PAPI_get_overflow_event_index(set, 1, NULL, NULL),
    };
    for (size_t call = 0; call < sizeof results / sizeof *results; call++)
        assert_int_equal(results[call], PAPI_EINVAL);
    fake.count = 3;
    assert_ok(PAPI_stop(set, &value));
    assert_int_equal(value, 3);
}

static void a_failed_call_changes_nothing(void **state)
{
    int set = set_of(NULL), codes[] = {code_of("fake:::count"), 0, code_of("fake:::real")};
    long long value;

    (void)state;
    assert_int_equal(PAPI_add_event(set, PAPI_NATIVE_MASK | 999999), PAPI_ENOEVNT);
    assert_int_equal(PAPI_get_eventset_component(set), PAPI_ENOCMP);
    assert_int_equal(PAPI_start(set), PAPI_ENOCMP);
    assert_int_equal(PAPI_add_events(set, codes, 3), 1);
    assert_int_equal(PAPI_add_event(set, codes[0]), PAPI_ECNFLCT);
    assert_int_equal(PAPI_remove_event(set, codes[2]), PAPI_EINVAL);
    assert_int_equal(PAPI_stop(set, &value), PAPI_ENOTRUN);
    assert_int_equal(PAPI_destroy_eventset(&set), PAPI_EINVAL);
    assert_int_equal(PAPI_create_eventset(&set), PAPI_EINVAL);
    assert_ok(PAPI_start(set));
    fake.count = 8;
    assert_int_equal(PAPI_start(set), PAPI_EISRUN);
    assert_int_equal(PAPI_add_event(set, codes[2]), PAPI_EISRUN);
    assert_int_equal(PAPI_remove_event(set, codes[0]), PAPI_EISRUN);
    assert_int_equal(PAPI_set_multiplex(set), PAPI_EISRUN);
    assert_int_equal(PAPI_cleanup_eventset(set), PAPI_EISRUN);
    assert_ok(PAPI_stop(set, &value));
    assert_true(value == 8 && PAPI_num_events(set) == 1);
}

/* Seeded: any order of adding and removing keeps codes and values in step. */
static void follows_a_model(void **state)
{
    const int codes[] = {code_of("fake:::count"), code_of("fake:::level"), code_of("fake:::limit")};
    int set = set_of(NULL), model[3], size = 0, listed[3];
    unsigned seed = 7;
    long long values[3];

    (void)state;
    for (int step = 0; step < 500; step++) {
        int which = rand_r(&seed) % 3, at = 0, count = 3;

        while (at < size && model[at] != which)
            at++;
        assert_ok((at < size ? PAPI_remove_event : PAPI_add_event)(set, codes[which]));
        for (int i = at; i + 1 < size; i++)
            model[i] = model[i + 1];
        if (at < size)
            size--;
        else
            model[size++] = which;
        assert_ok(PAPI_list_events(set, listed, &count));
        assert_int_equal(count, size);
        assert_int_equal(PAPI_start(set), size ? PAPI_OK : PAPI_EINVAL);
        fake = (struct fake){.count = fake.count + 10, .level = 11, .limit = 12};
        assert_int_equal(PAPI_stop(set, values), size ? PAPI_OK : PAPI_ENOTRUN);
        for (int i = 0; i < size; i++)
            assert_true(listed[i] == codes[model[i]] && values[i] == 10 + model[i]);
    }
}

static void wait_for_success(pid_t child)
{
    int status;

    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static int child_counts_itself(int set)
{
    long long value = -1;

    if (PAPI_read(set, &value) != PAPI_ENOTRUN || PAPI_stop(set, &value) != PAPI_ENOTRUN ||
        value != -1 || PAPI_start(set) != PAPI_OK)
        return 1;
    touch_pages(3000);
    return PAPI_stop(set, &value) != PAPI_OK || value < 3000 || value > 3000 + SLACK;
}

static void a_child_leaves_its_parents_counters_alone(void **state)
{
    long long value;

    (void)state;
    need_perf();
    int set = set_of("page-faults", NULL);
    assert_ok(PAPI_start(set));
    pid_t child = fork();
    if (child == 0)
        _exit(child_counts_itself(set));
    wait_for_success(child);
    touch_pages(1000);
    assert_ok(PAPI_stop(set, &value));
    assert_in_range(value, 1000, 1000 + SLACK);
}

static void attaches_to_another_process(void **state)
{
    int go[2], bits;
    long long value;
    char byte;

    (void)state;
    need_perf();
    assert_int_equal(pipe(go), 0);
    pid_t child = fork();
    if (child == 0) {
        close(go[1]);
        touch_pages(read(go[0], &byte, 1) == 1 ? 2000 : 1);
        _exit(0);
    }
    int set = set_of("page-faults", NULL);
    assert_int_equal(PAPI_attach(set, 0x3fffffff), PAPI_EINVAL);
    assert_int_equal(PAPI_attach(set_of(NULL), 0x3fffffff), PAPI_EINVAL);
    assert_ok(PAPI_attach(set, child));
    assert_ok(PAPI_start(set));
    assert_ok(PAPI_state(set, &bits));
    assert_int_equal(bits, PAPI_RUNNING | PAPI_ATTACHED);
    assert_int_equal(write(go[1], "", 1), 1);
    wait_for_success(child);
    assert_ok(PAPI_stop(set, &value));
    assert_in_range(value, 2000, 2000 + SLACK);
    assert_ok(PAPI_detach(set));
    assert_int_equal(PAPI_detach(set), PAPI_EINVAL);
}

static void *touch_a_thousand(void *unused)
{
    touch_pages(1000);
    return unused;
}

static void counts_other_threads_when_asked(void **state)
{
    long long values[3];
    pthread_t thread;

    (void)state;
    need_perf();
    int sets[] = {set_of("page-faults", NULL), set_of("page-faults", NULL),
                  set_of("page-faults", NULL)};
    assert_ok(PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {sets[1], PAPI_INHERIT_ALL}}));
    assert_ok(
        PAPI_set_opt(PAPI_GRANUL, &(PAPI_option_t){.granularity = {0, sets[2], PAPI_GRN_PROC}}));
    for (int i = 0; i < 3; i++)
        assert_ok(PAPI_start(sets[i]));
    pthread_create(&thread, NULL, touch_a_thousand, NULL);
    pthread_join(thread, NULL);
    for (int i = 0; i < 3; i++)
        assert_ok(PAPI_stop(sets[i], &values[i]));
    assert_true(values[0] < 1000 && values[1] >= 1000 && values[2] >= 1000);
}

static void multiplexes_without_a_pmu(void **state)
{
    long long values[2];

    (void)state;
    need_perf();
    int set = set_of(NULL);
    assert_ok(PAPI_multiplex_init());
    assert_ok(PAPI_set_multiplex(set));
    assert_int_equal(PAPI_get_multiplex(set), 1);
    assert_ok(PAPI_add_named_event(set, "page-faults"));
    assert_ok(PAPI_add_named_event(set, "perf::TASK-CLOCK"));
    assert_ok(PAPI_start(set));
    touch_pages(1000);
    assert_ok(PAPI_stop(set, values));
    assert_in_range(values[0], 1000, 1000 + SLACK);
    assert_ok(PAPI_cleanup_eventset(set));
    assert_int_equal(PAPI_get_multiplex(set), 0);
}

/* They happen in the kernel, which PAPI's default domain leaves out. */
static void context_switches_count_or_are_refused(void **state)
{
    long long value;

    (void)state;
    need_perf();
    int set = set_of(NULL), result = PAPI_add_named_event(set, "perf::CONTEXT-SWITCHES");
    if (result != PAPI_OK) {
        assert_failure(result, PAPI_EPERM, "paranoid");
        return;
    }
    assert_ok(PAPI_start(set));
    for (int i = 0; i < 10; i++)
        usleep(1000);
    assert_ok(PAPI_stop(set, &value));
    assert_true(value >= 5);
}

static void takes_defaults_at_the_first_event(void **state)
{
    int component = PAPI_get_component_index("fake"), early = set_of("fake:::count", NULL);
    const PAPI_component_info_t *info = PAPI_get_component_info(component);
    PAPI_option_t option = {.domain.eventset = early};

    (void)state;
    assert_int_equal(PAPI_set_cmp_domain(0, component), PAPI_EINVAL);
    assert_int_equal(PAPI_set_cmp_granularity(PAPI_GRN_PROCG, component), PAPI_EINVAL);
    assert_ok(PAPI_set_cmp_domain(PAPI_DOM_KERNEL, component));
    assert_int_equal(info->default_domain, PAPI_DOM_KERNEL);
    assert_int_equal(PAPI_get_opt(PAPI_DEFDOM, NULL), PAPI_DOM_USER);
    assert_ok(PAPI_get_opt(PAPI_DOMAIN, &option));
    assert_int_equal(option.domain.domain, PAPI_DOM_USER);
    option.domain.eventset = set_of("fake:::count", NULL);
    assert_ok(PAPI_get_opt(PAPI_DOMAIN, &option));
    assert_int_equal(option.domain.domain, PAPI_DOM_KERNEL);
    option.domain.domain = 99;
    assert_int_equal(PAPI_set_opt(PAPI_DOMAIN, &option), PAPI_EINVAL_DOM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PAPI_TEST(reads_resets_and_accumulates),
        PAPI_TEST(writes_limits_and_counts),
        PAPI_TEST(a_missing_value_is_an_error),
        PAPI_TEST(mixes_components_and_runs_several_sets),
        PAPI_TEST(refuses_bad_handles),
        PAPI_TEST(refuses_null_pointers),
        PAPI_TEST(a_failed_call_changes_nothing),
        PAPI_TEST(follows_a_model),
        PAPI_TEST(a_child_leaves_its_parents_counters_alone),
        PAPI_TEST(attaches_to_another_process),
        PAPI_TEST(counts_other_threads_when_asked),
        PAPI_TEST(multiplexes_without_a_pmu),
        PAPI_TEST(context_switches_count_or_are_refused),
        PAPI_TEST(takes_defaults_at_the_first_event),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
