/* Names, codes, enumeration, components and event files. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fixture.h"
#include "sources/perf/perf.h"

/* Starts the library again, with this text in the file that the variable names. */
static void restart_with(const char *variable, const char *text)
{
    char path[] = "/tmp/papi-events-XXXXXX";
    int fd = mkstemp(path), code = PAPI_UE_MASK;

    assert_int_equal(write(fd, text, strlen(text)), strlen(text));
    close(fd);
    PAPI_shutdown();
    setenv(variable, path, 1);
    assert_int_equal(start_library(NULL), 0);
    PAPI_enum_event(&code, PAPI_ENUM_FIRST); /* reads the files */
    unsetenv(variable);
    unlink(path);
}

static void a_preset_is_available_only_if_it_counts(void **state)
{
    int code = PAPI_PRESET_MASK, presets = 0, available = 0, enumerated = 0;
    PAPI_event_info_t info;

    (void)state;
    do {
        int set = set_of(NULL), added = PAPI_add_event(set, code);

        assert_ok(PAPI_get_event_info(code, &info));
        assert_int_equal(code_of(info.symbol), code);
        assert_int_equal(PAPI_query_event(code), added);
        assert_int_equal(info.count > 0, added == PAPI_OK);
        available += added == PAPI_OK && presets > 0;
        presets++;
    } while (PAPI_enum_event(&code, PAPI_ENUM_EVENTS) == PAPI_OK);
    for (code = PAPI_PRESET_MASK; PAPI_enum_event(&code, PAPI_PRESET_ENUM_AVAIL) == PAPI_OK;)
        enumerated++;
    assert_int_equal(presets, PAPI_END_idx);
    assert_int_equal(enumerated, available);
    assert_int_equal(PAPI_get_event_info(PAPI_END, &info), PAPI_ENOTPRESET);
}

static void the_error_says_that_there_is_no_pmu(void **state)
{
    (void)state;
    need_perf();
    if (erg_perf_has_pmu())
        skip();
    assert_failure(PAPI_add_event(set_of(NULL), PAPI_TOT_CYC), PAPI_ENOEVNT, "PMU");
    assert_failure(PAPI_query_named_event("instructions"), PAPI_ENOEVNT, "PMU");
    assert_int_equal(PAPI_num_hwctrs(), 0);
    assert_int_equal(PAPI_get_opt(PAPI_MAX_HWCTRS, NULL), 0);
    assert_true(PAPI_get_cmp_opt(PAPI_MAX_HWCTRS, NULL, 0) > 0);
    assert_int_equal(PAPI_get_component_info(0)->num_preset_events, 0);
}

static void a_mistyped_name_earns_a_suggestion(void **state)
{
    char huge[5000];
    int code;

    (void)state;
    assert_failure(PAPI_event_name_to_code("fake:::cuont", &code), PAPI_ENOEVNT, "'fake:::count'");
    assert_failure(PAPI_query_named_event("PAPI_TOT_CYX"), PAPI_ENOEVNT, "'PAPI_TOT_CYC'");
    assert_failure(PAPI_query_named_event("fake:::\033[2J"), PAPI_ENOEVNT, "\\x1b[2J");
    assert_null(strstr(PAPI_strerror(PAPI_EINVAL), "fake"));
    memset(huge, 'A', sizeof huge);
    assert_failure(PAPI_event_name_to_code(huge, &code), PAPI_ENOEVNT, "longer");
    for (code = 0; code > -PAPI_NUM_ERRORS; code--)
        assert_non_null(PAPI_strerror(code));
    assert_true(!PAPI_strerror(-PAPI_NUM_ERRORS) && !PAPI_strerror(1) && !PAPI_strerror(INT_MIN));
}

static void takes_the_kernels_names(void **state)
{
    static const char *const events[][2] = {
        {"msr/tsc/", "/sys/bus/event_source/devices/msr/events/tsc"},
        {"sched:sched_switch", "/sys/kernel/tracing/events/sched/sched_switch/id"},
    };
    long long value;
    int tried = 0;

    (void)state;
    need_perf();
    for (size_t i = 0; geteuid() == 0 && i < 2; i++) {
        if (access(events[i][1], R_OK) != 0 || PAPI_query_named_event(events[i][0]) == PAPI_EPERM)
            continue;
        int set = set_of(events[i][0], NULL);
        assert_ok(PAPI_start(set));
        usleep(2000);
        assert_ok(PAPI_stop(set, &value));
        assert_true(value > 0);
        tried++;
    }
    if (tried == 0)
        skip();
}

static void enumerates_a_component(void **state)
{
    int component = PAPI_get_component_index("fake"), code = PAPI_NATIVE_MASK, count = 0;
    PAPI_event_info_t info;

    (void)state;
    assert_ok(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, component));
    assert_ok(PAPI_get_event_info(code, &info));
    assert_string_equal(info.symbol, "fake:::count");
    assert_string_equal(info.long_descr, "Things");
    assert_string_equal(info.units, "things");
    do {
        assert_ok(PAPI_get_event_info(code, &info));
        assert_true(code_of(info.symbol) == code && PAPI_get_event_component(code) == component);
        assert_int_equal(info.data_type == PAPI_DATATYPE_FP64, !strcmp(info.symbol, "fake:::real"));
        count++;
    } while (PAPI_enum_event(&code, PAPI_ENUM_EVENTS) == PAPI_OK);
    assert_int_equal(count, 5);
    assert_int_equal(PAPI_get_component_info(component)->num_native_events, 5);
    assert_int_equal(PAPI_enum_event(&code, 999), PAPI_EINVAL);
    assert_null(PAPI_get_component_info(PAPI_num_components()));
}

static void a_disabled_component_stays_off(void **state)
{
    int code = code_of("fake:::count"), component = PAPI_get_component_index("fake");

    (void)state;
    assert_int_equal(PAPI_disable_component(component), PAPI_ENOINIT);
    PAPI_shutdown();
    assert_int_equal(PAPI_create_eventset(&(int){PAPI_NULL}), PAPI_ENOINIT);
    setenv("PAPI_DISABLE_COMPONENTS", "nothing, fake:other", 1);
    assert_int_equal(start_library(NULL), 0);
    unsetenv("PAPI_DISABLE_COMPONENTS");
    assert_contains(PAPI_get_component_info(component)->disabled_reason, "PAPI_DISABLE_COMPONENTS");
    assert_failure(PAPI_add_event(set_of(NULL), code), PAPI_ECMP_DISABLED, "fake");
    assert_int_equal(PAPI_query_named_event("fake:::real"), PAPI_ECMP_DISABLED);
}

static void counts_user_defined_events(void **state)
{
    int code = PAPI_UE_MASK;
    long long values[2];
    PAPI_event_info_t info;

    (void)state;
    restart_with("PAPI_USER_EVENTS_FILE",
                 "CPU,perf\r\n"
                 "EVENT,THIRDS,DERIVED_POSTFIX,N0|3|/|,fake:::count,LDESC,A third of them\r\n"
                 "EVENT,BROKEN,DERIVED_POSTFIX,N0|+|,fake:::count\r\n"
                 "EVENT,TWICE,DERIVED_ADD,fake:::count,fake:::flaky\r\n");
    assert_ok(PAPI_enum_event(&code, PAPI_ENUM_FIRST));
    assert_ok(PAPI_get_event_info(code, &info));
    assert_true(code == PAPI_UE_MASK && code == code_of("thirds") && info.count == 1);
    assert_string_equal(info.long_descr, "A third of them");
    assert_int_equal(info.code[0], code_of("fake:::count"));
    assert_ok(PAPI_enum_event(&code, PAPI_ENUM_EVENTS));
    assert_int_equal(code, code_of("TWICE"));
    assert_int_equal(PAPI_enum_event(&code, PAPI_ENUM_EVENTS), PAPI_ENOEVNT);
    int set = set_of("THIRDS", "TWICE", NULL);
    assert_failure(PAPI_add_named_event(set, "BROKEN"), PAPI_EINVAL, ":3");
    assert_ok(PAPI_start(set));
    fake.count = 100;
    assert_ok(PAPI_read(set, values));
    assert_true(values[0] == 33 && values[1] == 200);
    assert_ok(PAPI_accum(set, values));
    assert_int_equal(values[1], 400);
}

static void a_missing_event_file_spoils_nothing(void **state)
{
    (void)state;
    need_perf();
    PAPI_shutdown();
    setenv("PAPI_USER_EVENTS_FILE", "/nonexistent/events.csv", 1);
    assert_int_equal(start_library(NULL), 0);
    assert_int_equal(PAPI_num_events(set_of("perf::TASK-CLOCK", "PERF_COUNT_SW_PAGE_FAULTS", NULL)),
                     2);
    unsetenv("PAPI_USER_EVENTS_FILE");
}

static void rates_cover_the_time_since_the_last_call(void **state)
{
    float real_s, cpu_s, rate;
    long long count, cycles, reference;

    (void)state;
    restart_with("PAPI_CSV_EVENT_FILE", "CPU,perf\n"
                                        "PRESET,PAPI_TOT_CYC,NOT_DERIVED,fake:::count\n"
                                        "PRESET,PAPI_TOT_INS,DERIVED_INFIX,N0*2,fake:::count\n"
                                        "PRESET,PAPI_DP_OPS,NOT_DERIVED,fake:::count\n");
    assert_int_equal(PAPI_rate_stop(), PAPI_ENOEVNT);
    assert_ok(PAPI_ipc(&real_s, &cpu_s, &count, &rate));
    assert_true(count == 0 && rate == 0 && real_s == 0);
    for (int step = 1; step < 3; step++) {
        fake.count += 100 * step;
        assert_ok(PAPI_ipc(&real_s, &cpu_s, &count, &rate));
        assert_true(count == 200 * step && rate == 2);
    }
    assert_ok(PAPI_epc(0, &real_s, &cpu_s, &reference, &cycles, &count, &rate));
    fake.count += 5;
    assert_ok(PAPI_epc(0, &real_s, &cpu_s, &reference, &cycles, &count, &rate));
    assert_true(cycles == 5 && count == 10);
    assert_int_equal(PAPI_flips_rate(PAPI_DP_OPS, &real_s, &cpu_s, &count, &rate), PAPI_ENOEVNT);
    assert_ok(PAPI_flops_rate(PAPI_DP_OPS, &real_s, &cpu_s, &count, &rate));
    fake.count += 1000000;
    spin_ms(10);
    assert_ok(PAPI_flops_rate(PAPI_DP_OPS, &real_s, &cpu_s, &count, &rate));
    assert_true(count == 1000000 && cpu_s >= 0.01 && real_s >= 0.009);
    assert_float_equal(rate * cpu_s, 1, 1e-4);
    assert_ok(PAPI_rate_stop());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PAPI_TEST(a_preset_is_available_only_if_it_counts),
        PAPI_TEST(the_error_says_that_there_is_no_pmu),
        PAPI_TEST(a_mistyped_name_earns_a_suggestion),
        PAPI_TEST(takes_the_kernels_names),
        PAPI_TEST(enumerates_a_component),
        PAPI_TEST(a_disabled_component_stays_off),
        PAPI_TEST(counts_user_defined_events),
        PAPI_TEST(a_missing_event_file_spoils_nothing),
        PAPI_TEST(rates_cover_the_time_since_the_last_call),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
