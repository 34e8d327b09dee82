/* The engine, over a source whose every sample the tests choose. */
#include <stdlib.h>

#include "base/text.h"
#include "counters/source.h"
#include "sets.h"
#include "workload.h"

static struct dial {
    struct erg_event event;
    struct erg_sample sample;
} dials[] = {
    {.event = {.name = "count"}},
    {.event = {.name = "other"}},
    {.event = {.name = "joules", .unit = "J", .is_real = true, .scope = ERG_SCOPE_NODE}},
    {.event = {.name = "limit", .is_level = true, .is_writable = true}},
    {.event =
         {.name = "late", .is_pending = true, .is_in_process = true, .scope = ERG_SCOPE_PROCESS}},
    {.event = {.name = "wrapping"}},
    {.event = {.name = "broken"}},
};

enum {
    COUNT,
    OTHER,
    JOULES,
    LIMIT,
    LATE,
    WRAPPING,
    BROKEN
};

static int open_counters, reads;
static bool is_off, fails_to_start, has_appeared;

static ergon_status_t probe(struct erg_error *why)
{
    return is_off ? erg_fail(why, ERGON_DENIED, "it is switched off") : ERGON_OK;
}

static bool list(erg_event_visitor *visit, void *context)
{
    for (size_t i = 0; i < ERG_COUNT(dials); i++) {
        dials[i].event.code[0] = i;
        if (!visit(&dials[i].event, context))
            return false;
    }
    return true;
}

static ergon_status_t add(struct erg_batch *batch, struct erg_counter *counter,
                          struct erg_error *why)
{
    if (counter->event.code[0] == BROKEN)
        return erg_fail(why, ERGON_UNAVAILABLE, "it is broken");
    if (counter->event.code[0] == WRAPPING)
        batch->poll_ms = 1;
    open_counters++;
    return ERGON_OK;
}

static ergon_status_t start(struct erg_batch *batch, struct erg_error *why)
{
    (void)batch;
    return fails_to_start ? erg_fail(why, ERGON_SYSTEM, "it jammed") : ERGON_OK;
}

static void read_dials(struct erg_batch *batch)
{
    __atomic_add_fetch(&reads, 1, __ATOMIC_RELAXED);
    for (struct erg_counter *counter = batch->counters; counter; counter = counter->next) {
        counter->sample = dials[counter->event.code[0]].sample;
        counter->event.is_pending &= !has_appeared;
        if (counter->event.is_pending)
            erg_counter_unavailable(counter, "not yet");
    }
}

static ergon_status_t write_dial(struct erg_counter *counter, union erg_number value,
                                 struct erg_error *why)
{
    (void)why;
    dials[counter->event.code[0]].sample.value = value;
    return ERGON_OK;
}

static void close_dials(struct erg_batch *batch)
{
    for (struct erg_counter *counter = batch->counters; counter; counter = counter->next)
        open_counters--;
}

static const struct erg_source source = {
    .name = "dial",
    .probe = probe,
    .list = list,
    .add = add,
    .start = start,
    .read = read_dials,
    .write = write_dial,
    .close = close_dials,
};

static void turn(int dial, int64_t by)
{
    dials[dial].sample.value.integer += by;
}

static int set_up(void **state)
{
    (void)state;
    for (size_t i = 0; i < ERG_COUNT(dials); i++)
        dials[i].sample = (struct erg_sample){.value.integer = i == JOULES || i == LATE ? 0 : 5000};
    is_off = fails_to_start = has_appeared = false;
    open_counters = 0;
    return 0;
}

static void names_resolve_or_say_why(void **state)
{
    struct erg_event event;

    (void)state;
    OK(erg_event_find("DIAL:::joules", &event, &error));
    assert_string_equal(event.name, "dial:::joules");
    REFUSED(erg_event_find("dial:::juoles", &event, &error), ERGON_NOT_FOUND, "'dial:::joules'?");
    REFUSED(erg_event_check("dial:::broken", NULL, &error), ERGON_UNAVAILABLE, "broken");
    REFUSED(erg_source_register(&(struct erg_source){.name = "dial"}, &error), ERGON_CONFLICT,
            "dial");
    is_off = true;
    REFUSED(erg_event_find("dial:::count", &event, &error), ERGON_DENIED, "switched off");
}

static void lists_split_outside_slashes(void **state)
{
    const char *list =
        " a, cpu/event=1,umask=2/u ,,mem:0x8/8:w,sde:::L::x/s,perf:::p/a,b/,msr/tsc/,";
    const char *names[] = {
        "a", "cpu/event=1,umask=2/u", "mem:0x8/8:w", "sde:::L::x/s", "perf:::p/a,b/", "msr/tsc/"};
    char name[ERG_EVENT_NAME_MAX];

    (void)state;
    for (size_t i = 0; i < ERG_COUNT(names); i++) {
        OK(erg_event_next_name(&list, name, &error));
        assert_string_equal(name, names[i]);
    }
    assert_int_equal(erg_event_next_name(&list, name, &error), ERGON_NOT_FOUND);
}

static void each_kind_of_value_accumulates_rightly(void **state)
{
    struct erg_set *set = STARTED(NULL, "dial:::count", "dial:::joules", "dial:::limit");
    long long values[3] = {0};

    (void)state;
    for (int i = 0; i < 2; i++) {
        turn(COUNT, (1LL << 60) + 1);
        dials[JOULES].sample.value.real += 1.25;
        OK(erg_set_accumulate(set, values));
    }
    assert_int_equal(values[0], (1LL << 61) + 2);
    assert_true((union erg_number){.integer = values[1]}.real == 2.5);
    assert_int_equal(values[2], 5000);
    OK(erg_set_write(set, 2, (union erg_number){.integer = 120}, &error));
    assert_int_equal(count_of(set, 2), 120);
    erg_set_destroy(set);
}

static void partial_counts_are_scaled_and_marked(void **state)
{
    dials[COUNT].sample = (struct erg_sample){.enabled_ns = 900, .running_ns = 100};
    struct erg_set *set = STARTED(NULL, "dial:::count");

    (void)state;
    dials[COUNT].sample.enabled_ns += 300;
    assert_int_equal(reading_of(set, 0).quality, ERG_UNAVAILABLE);
    dials[COUNT].sample = (struct erg_sample){{50}, .enabled_ns = 1300, .running_ns = 200};
    struct erg_reading reading = reading_of(set, 0);
    assert_int_equal(reading.value.integer, 200);
    assert_int_equal(reading.quality, ERG_ESTIMATED);
    assert_int_equal(reading.enabled_ns, 400);
    assert_int_equal(reading.running_ns, 100);
    erg_set_destroy(set);
}

static void one_failure_stops_no_other_event(void **state)
{
    struct erg_set *set = erg_set_create(OPTIONS(.keep_failed = true));
    long long values[4];

    (void)state;
    assert_int_equal(erg_set_add(set, "dial:::broken", NULL), ERGON_UNAVAILABLE);
    assert_int_equal(erg_set_add(set, "dial:::cuont", NULL), ERGON_NOT_FOUND);
    OK(erg_set_add(set, "dial:::other", &error));
    OK(erg_set_add(set, "dial:::count", &error));
    dials[OTHER].sample = (struct erg_sample){.quality = ERG_UNAVAILABLE, .cause = "gone"};
    started(set);
    turn(COUNT, 3);
    assert_int_equal(erg_set_read_values(set, values), ERGON_UNAVAILABLE);
    assert_int_equal(values[3], 3);
    assert_string_equal(reading_of(set, 0).cause, "it is broken");
    assert_contains(reading_of(set, 1).cause, "did you mean");
    assert_string_equal(reading_of(set, 2).cause, "gone");
    assert_string_equal(erg_set_event(set, 1)->name, "dial:::cuont");

    dials[OTHER].sample = (struct erg_sample){.value.integer = 7000};
    assert_int_equal(reading_of(set, 2).value.integer, 0);
    turn(OTHER, 4);
    assert_int_equal(reading_of(set, 2).value.integer, 4);
    assert_int_equal(reading_of(set, 2).quality, ERG_ESTIMATED);
    erg_set_destroy(set);
}

static void a_source_that_does_not_start(void **state)
{
    struct erg_set *set = SET_OF(NULL, "dial:::count");

    (void)state;
    fails_to_start = true;
    REFUSED(erg_set_start(set, &error), ERGON_SYSTEM, "jammed");
    assert_false(erg_set_is_running(set));
    OK(erg_set_configure(set, OPTIONS(.keep_failed = true), &error));
    assert_string_equal(reading_of(started(set), 0).cause, "it jammed");
    erg_set_destroy(set);
}

static void an_event_may_appear_late(void **state)
{
    struct erg_set *set = STARTED(NULL, "dial:::late");

    (void)state;
    assert_string_equal(reading_of(set, 0).cause, "not yet");
    has_appeared = true;
    turn(LATE, 42);
    assert_int_equal(count_of(set, 0), 42);
    assert_false(erg_set_event(set, 0)->is_pending);
    OK(erg_set_stop(set, &error));
    REFUSED(erg_set_configure(set, OPTIONS(.target = ERG_TARGET_PROCESS, .id = getppid()), &error),
            ERGON_UNAVAILABLE, "process itself");
    erg_set_destroy(set);
}

static void derived_events_share_counters(void **state)
{
    struct erg_set *set = STARTED(NULL, "sum", "ratio", "dial:::other");

    (void)state;
    assert_int_equal(open_counters, 2);
    turn(COUNT, 30);
    assert_int_equal(reading_of(set, 1).quality, ERG_UNAVAILABLE);
    turn(OTHER, 4);
    assert_int_equal(count_of(set, 0), 34);
    assert_true(reading_of(set, 1).value.real == 7.5);
    dials[OTHER].sample.quality = ERG_ESTIMATED;
    assert_int_equal(reading_of(set, 0).quality, ERG_ESTIMATED);
    OK(erg_set_stop(set, &error));
    REFUSED(erg_set_add(set, "half_broken", &error), ERGON_UNAVAILABLE, "broken");
    assert_int_equal(open_counters, 2);
    erg_set_destroy(set);
    assert_int_equal(open_counters, 0);
}

static void sources_mix_in_one_set(void **state)
{
    (void)state;
    if (erg_event_check("page-faults", NULL, &error) != ERGON_OK)
        skip();
    struct erg_set *set = STARTED(NULL, "dial:::count", "page-faults");
    turn(COUNT, 6);
    touch_pages(300);
    assert_int_equal(count_of(set, 0), 6);
    assert_in_range(count_of(set, 1), 300, 340);
    erg_set_destroy(set);
}

static void wrapping_counters_are_polled_unasked(void **state)
{
    struct erg_set *set = STARTED(NULL, "dial:::wrapping");
    int before = ERG_LOAD(reads);

    (void)state;
    for (int i = 0; i < 10000 && ERG_LOAD(reads) < before + 3; i++)
        erg_sleep_ms(1);
    assert_true(ERG_LOAD(reads) >= before + 3);
    OK(erg_set_stop(set, &error));
    OK(erg_set_configure(set, OPTIONS(.caller_polls = true), &error));
    assert_int_equal(erg_set_poll_ms(started(set)), 1);
    before = reads;
    erg_sleep_ms(10);
    assert_int_equal(reads, before);
    erg_set_destroy(set);
}

static void count_call(struct erg_set *set, unsigned index, void *address, void *ucontext,
                       void *calls)
{
    (void)set;
    (void)ucontext;
    *(volatile int *)calls += index == 0 && address;
}

static void a_derived_event_overflows_by_polling(void **state)
{
    static volatile int calls;
    struct erg_set *set = SET_OF(NULL, "sum");

    (void)state;
    OK(erg_set_overflow(set, 0, &(struct erg_overflow){100, count_call, (int *)&calls, false},
                        &error));
    started(set);
    turn(COUNT, 99);
    spin_ms(30);
    assert_int_equal(calls, 0);
    turn(OTHER, 251);
    for (int i = 0; i < 5000 && !calls; i++)
        spin_ms(1);
    turn(OTHER, 49);
    spin_ms(30);
    assert_int_equal(calls, 1);
    erg_set_destroy(set);
}

int main(void)
{
    static const char metrics[] = "sum = dial:::count + dial:::other\n"
                                  "ratio = dial:::count / dial:::other\n"
                                  "half_broken = dial:::joules + dial:::broken\n";
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(names_resolve_or_say_why, set_up),
        cmocka_unit_test_setup(lists_split_outside_slashes, set_up),
        cmocka_unit_test_setup(each_kind_of_value_accumulates_rightly, set_up),
        cmocka_unit_test_setup(partial_counts_are_scaled_and_marked, set_up),
        cmocka_unit_test_setup(one_failure_stops_no_other_event, set_up),
        cmocka_unit_test_setup(a_source_that_does_not_start, set_up),
        cmocka_unit_test_setup(an_event_may_appear_late, set_up),
        cmocka_unit_test_setup(derived_events_share_counters, set_up),
        cmocka_unit_test_setup(sources_mix_in_one_set, set_up),
        cmocka_unit_test_setup(wrapping_counters_are_polled_unasked, set_up),
        cmocka_unit_test_setup(a_derived_event_overflows_by_polling, set_up),
    };
    char path[] = "/tmp/ergon-metrics-XXXXXX";
    int fd = mkstemp(path);

    if (write(fd, metrics, strlen(metrics)) < 0 || erg_source_register(&source, NULL) != ERGON_OK)
        return EXIT_FAILURE;
    setenv("ERGON_METRICS", path, 1);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failures;
}
