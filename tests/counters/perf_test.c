/* perf events on the real kernel. Page faults and breakpoints count exactly without a PMU. */
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/file.h"
#include "sets.h"
#include "workload.h"

/* Page faults that the test's own code may add, as it first runs or under a sanitizer. */
enum {
    STRAY = 40
};

static void need_breakpoints(void)
{
#if !defined(__x86_64__)
    print_message("breakpoints are known to count exactly only on x86-64\n");
    skip();
#endif
    if (erg_event_check(writes_to(0), NULL, &error) != ERGON_OK) {
        print_message("no breakpoints: %s\n", error.text);
        skip();
    }
}

static bool count_entry(const char *name, void *count)
{
    (void)name;
    return ++*(int *)count;
}

static int open_descriptors(void)
{
    int count = 0;

    erg_list_folder("/proc/self/fd", count_entry, &count);
    return count;
}

/* Runs the check in a child, which may give up privileges or descriptors. */
static void in_child(bool (*check)(struct erg_set *set), struct erg_set *set)
{
    int status;
    pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0); /* no atfork handler runs */

    if (child == 0)
        _exit(check(set) ? 0 : 1);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void page_faults_count_exactly(void **state)
{
    struct erg_set *set = STARTED(NULL, "page-faults", "PERF::Task-Clock", "minor-faults:u");
    long long before[3], after[3];

    (void)state;
    for (int pages = 1; pages <= 1000; pages *= 10) {
        erg_set_read_values(set, before);
        touch_pages(pages);
        assert_int_equal(erg_set_read_values(set, after), ERGON_OK);
        if (pages > 1) {
            assert_int_equal(after[0] - before[0], pages);
            assert_int_equal(after[2] - before[2], pages);
        }
    }
    struct erg_reading clock = reading_of(set, 1);
    assert_true(clock.value.integer >= after[1] && after[1] > 0);
    assert_true(clock.enabled_ns > 0 && clock.enabled_ns == clock.running_ns);
    assert_string_equal(erg_set_event(set, 1)->unit, "ns");
    erg_set_destroy(set);
}

/* Random calls on a set, against a model of what each should give. */
static void follow_model(struct erg_set *set, unsigned seed)
{
    long long expected = 0, values[2] = {0};
    bool runs = true;

    for (int step = 0; step < 400; step++) {
        int writes = rand_r(&seed) % 3, choice = rand_r(&seed) % 12;

        write_watched(0, writes);
        expected += runs ? writes : 0;
        if (choice == 0) {
            OK(runs ? erg_set_stop(set, &error) : erg_set_start(set, &error));
            runs = !runs;
            expected = runs ? 0 : expected;
        } else if (choice == 1) {
            OK(erg_set_reset(set));
            expected = 0;
        } else if (choice == 2) {
            expected = rand_r(&seed);
            OK(erg_set_write(set, 0, (union erg_number){.integer = expected}, &error));
        } else if (choice < 6) {
            values[0] = 7;
            OK(erg_set_accumulate(set, values));
            assert_int_equal(values[0], expected + 7);
            expected = 0;
        } else if (choice < 9) {
            OK(erg_set_read_values(set, values));
            assert_int_equal(values[0], expected);
        } else {
            assert_int_equal(count_of(set, 0), expected);
        }
    }
    erg_set_destroy(set);
}

static void every_call_agrees_with_a_model(void **state)
{
    (void)state;
    need_breakpoints();
    follow_model(STARTED(NULL, writes_to(0)), 1);
    follow_model(STARTED(NULL, writes_to(0), "task-clock"), 2);
    follow_model(STARTED(OPTIONS(.distrust_descriptors = true), writes_to(0), "faults"), 3);
    follow_model(STARTED(OPTIONS(.inherit = true), writes_to(0), "faults"), 4);
}

static void sets_run_side_by_side(void **state)
{
    (void)state;
    need_breakpoints();
    struct erg_set *outer = STARTED(NULL, writes_to(0));
    write_watched(0, 5);
    struct erg_set *inner = STARTED(NULL, writes_to(1), writes_to(0));
    write_watched(0, 7);
    write_watched(1, 3);
    OK(erg_set_stop(inner, &error));
    write_watched(0, 11);
    assert_int_equal(count_of(outer, 0), 23);
    assert_int_equal(count_of(inner, 0), 3);
    assert_int_equal(count_of(inner, 1), 7);
    erg_set_destroy(outer);
    erg_set_destroy(inner);
}

static void failures_leave_the_set_as_it_was(void **state)
{
    int descriptors = open_descriptors(), added = 0;
    long long values[1];

    (void)state;
    need_breakpoints();
    struct erg_set *set = erg_set_create(NULL);
    while (added < 8 && erg_set_add(set, writes_to(added), &error) == ERGON_OK)
        added++;
    assert_true(added == 8 || error.status == ERGON_CONFLICT);
    REFUSED(erg_set_add(set, "page-fault", &error), ERGON_NOT_FOUND, "mean 'page-faults'");
    REFUSED(erg_set_configure(set, OPTIONS(.target = ERG_TARGET_PROCESS, .id = INT32_MAX), &error),
            ERGON_INVALID, "no process");
    assert_int_equal(erg_set_read_values(set, values), ERGON_BAD_STATE);
    REFUSED(erg_set_stop(set, &error), ERGON_BAD_STATE, "not running");
    REFUSED(erg_set_remove(set, added, &error), ERGON_INVALID, "index");
    OK(erg_set_remove(set, 0, &error));
    assert_int_equal(erg_set_size(started(set)), added - 1);
    REFUSED(erg_set_add(set, "faults", &error), ERGON_BAD_STATE, "running");
    write_watched(1, 9);
    assert_int_equal(count_of(set, 0), 9);
    erg_set_destroy(set);
    assert_int_equal(open_descriptors(), descriptors);
}

static void a_large_set_counts(void **state)
{
    struct erg_set *set = erg_set_create(NULL);
    char name[64];

    (void)state;
    for (int i = 0; i < 100; i++) {
        snprintf(name, sizeof name, "software/config=2,name=n%d/", i);
        OK(erg_set_add(set, name, &error));
    }
    started(set);
    touch_pages(500);
    for (int i = 0; i < 100; i += 33)
        assert_in_range(count_of(set, i), 500, 500 + STRAY);
    erg_set_destroy(set);
}

static bool finds_the_set_dead(struct erg_set *set)
{
    long long value;
    bool is_refused = erg_set_read_values(set, &value) == ERGON_BAD_STATE &&
                      erg_set_accumulate(set, &value) == ERGON_BAD_STATE &&
                      erg_set_reset(set) == ERGON_BAD_STATE &&
                      erg_set_stop(set, NULL) == ERGON_BAD_STATE;
    struct erg_set *own = STARTED(NULL, writes_to(0));

    is_refused &= erg_set_read_values(set, &value) == ERGON_BAD_STATE;
    erg_set_destroy(set);
    write_watched(0, 100);
    return is_refused && count_of(own, 0) == 100;
}

static void a_child_leaves_its_parents_counters_alone(void **state)
{
    (void)state;
    need_breakpoints();
    struct erg_set *set = STARTED(NULL, writes_to(0));
    write_watched(0, 3);
    in_child(finds_the_set_dead, set);
    write_watched(0, 4);
    assert_int_equal(count_of(set, 0), 7);
    erg_set_destroy(set);
}

static bool survives_closed_descriptors(struct erg_set *set)
{
    char text[64] = "the program's own data, which nobody else may take";
    int ends[2];

    set = STARTED(OPTIONS(.distrust_descriptors = true), "page-faults", "task-clock");
    for (int fd = 3; fd < 64; fd++)
        close(fd);
    if (pipe2(ends, O_NONBLOCK) != 0 || write(ends[1], text, sizeof text) != sizeof text)
        return false;
    for (int fd = ends[1]; fd < 64; fd++)
        dup2(ends[0], fd);
    struct erg_reading reading = reading_of(set, 1);
    int descriptors = open_descriptors();
    erg_set_destroy(set);
    return reading.quality == ERG_UNAVAILABLE && strstr(reading.cause, "closed") &&
           open_descriptors() == descriptors && read(ends[0], text, sizeof text) == sizeof text;
}

static bool leaves_standard_streams_free(struct erg_set *set)
{
    close(STDIN_FILENO);
    set = STARTED(NULL, "page-faults");
    return open("/dev/null", O_RDONLY) == STDIN_FILENO && count_of(set, 0) >= 0;
}

static bool leaves_half_the_limit(struct erg_set *set)
{
    int opened = 0;

    setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64});
    do
        set = erg_set_create(OPTIONS(.distrust_descriptors = true));
    while (erg_set_add(set, "page-faults", &error) == ERGON_OK);
    while (open("/dev/null", O_RDONLY) >= 0)
        opened++;
    return opened == 32 && strstr(error.text, "ulimit -n");
}

static void reused_descriptors_are_the_programs(void **state)
{
    (void)state;
    in_child(survives_closed_descriptors, NULL);
    in_child(leaves_standard_streams_free, NULL);
    in_child(leaves_half_the_limit, NULL);
}

static bool counts_switches(struct erg_set *set)
{
    set = STARTED(OPTIONS(.domains = ERG_DOMAIN_USER), "perf::CONTEXT-SWITCHES");
    for (int i = 0; i < 5; i++)
        erg_sleep_ms(2);
    return count_of(set, 0) >= 3;
}

static bool behaves_without_privileges(struct erg_set *set)
{
    char level[16];

    erg_read_file("/proc/sys/kernel/perf_event_paranoid", level, sizeof level);
    if (level[0] != '2' || (geteuid() == 0 && setuid(65534) != 0))
        return true;
    return counts_switches(set) && erg_event_check("page-faults", NULL, &error) == ERGON_OK &&
           erg_event_check("cpu-migrations", NULL, &error) == ERGON_DENIED &&
           strstr(error.text, "paranoid is 2") && strstr(error.text, "paranoid=1");
}

static void kernel_events_never_read_a_false_zero(void **state)
{
    (void)state;
    assert_true(counts_switches(NULL));
    REFUSED(erg_event_check("context-switches:u", NULL, &error), ERGON_INVALID, "always read 0");
    in_child(behaves_without_privileges, NULL);
}

static bool names_the_filter(struct erg_set *set)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    (void)set;
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                 &(struct sock_fprog){ERG_COUNT(rules), rules}) == 0 &&
           erg_event_check("faults", NULL, &error) == ERGON_DENIED && strstr(error.text, "seccomp");
}

static void a_container_is_told_why(void **state)
{
    (void)state;
    in_child(names_the_filter, NULL);
}

static void *write_hundred(void *gate)
{
    char go;

    if (!gate || read(*(int *)gate, &go, 1) == 1)
        write_watched(0, 100);
    return NULL;
}

/* 100 writes each by an old thread, a new one and the first; and by a child process. */
static _Noreturn void be_watched(int ready, int gate)
{
    pthread_t old, new;

    pthread_create(&old, NULL, write_hundred, &gate);
    erg_write_all(ready, "r", 1);
    write_hundred(&gate);
    pthread_create(&new, NULL, write_hundred, NULL);
    pthread_join(old, NULL);
    pthread_join(new, NULL);
    if (fork() == 0)
        _exit(write_hundred(NULL) != NULL);
    wait(NULL);
    raise(SIGKILL);
    _exit(1);
}

static struct erg_reading watch_process(struct erg_set_options options)
{
    int ready[2], gate[2];
    char byte;

    assert_int_equal(pipe(ready) | pipe(gate), 0);
    options.id = fork();
    if (options.id == 0)
        be_watched(ready[1], gate[0]);
    assert_int_equal(read(ready[0], &byte, 1), 1);
    struct erg_set *set = STARTED(&options, "task-clock", writes_to(0));
    erg_write_all(gate[1], "gg", 2);
    waitpid(options.id, NULL, 0);
    struct erg_reading reading = reading_of(set, 1);
    erg_set_destroy(set);
    for (int i = 0; i < 2; i++) {
        close(ready[i]);
        close(gate[i]);
    }
    return reading;
}

static void another_process_is_counted_past_its_death(void **state)
{
    (void)state;
    need_breakpoints();
    struct erg_reading threads = watch_process(*OPTIONS(.target = ERG_TARGET_PROCESS));
    assert_int_equal(threads.value.integer, threads.quality == ERG_MEASURED ? 300 : 400);
    assert_int_equal(
        watch_process(*OPTIONS(.target = ERG_TARGET_PROCESS, .inherit = true)).value.integer, 400);
    assert_int_equal(watch_process(*OPTIONS(.target = ERG_TARGET_THREAD)).value.integer, 100);
}

static void counting_can_wait_for_exec(void **state)
{
    int gate[2];
    char go;

    (void)state;
    assert_int_equal(pipe(gate), 0);
    pid_t child = fork();
    if (child == 0) {
        if (read(gate[0], &go, 1) == 1)
            touch_pages(5000);
        execlp("true", "true", NULL);
        _exit(1);
    }
    struct erg_set *set = STARTED(
        OPTIONS(.target = ERG_TARGET_PROCESS, .id = child, .start_on_exec = true), "page-faults");
    erg_write_all(gate[1], "g", 1);
    waitpid(child, NULL, 0);
    assert_in_range(count_of(set, 0), 10, 2000);
    erg_set_destroy(set);
}

static void *start_and_write(void *set)
{
    erg_set_start(set, NULL);
    return write_hundred(NULL);
}

static void a_set_counts_the_thread_that_starts_it(void **state)
{
    pthread_t thread;

    (void)state;
    need_breakpoints();
    struct erg_set *set = SET_OF(NULL, writes_to(0));
    pthread_create(&thread, NULL, start_and_write, set);
    pthread_join(thread, NULL);
    write_watched(0, 5);
    assert_int_equal(count_of(set, 0), 100);
    erg_set_destroy(set);
}

static void the_node_sees_every_process(void **state)
{
    struct erg_set *set = erg_set_create(OPTIONS(.target = ERG_TARGET_NODE));

    (void)state;
    if (erg_set_add(set, "page-faults", &error) == ERGON_DENIED) {
        assert_contains(error.text, "whole CPU");
    } else {
        started(set);
        touch_pages(2000);
        assert_true(count_of(set, 0) >= 2000);
        OK(erg_set_stop(set, &error));
        REFUSED(erg_set_configure(set, OPTIONS(.target = ERG_TARGET_CPU, .id = 99999), &error),
                ERGON_INVALID, "CPU 99999");
    }
    erg_set_destroy(set);
}

struct calls {
    int count;
    int64_t last_seen;
    void *address;
};

static void note_overflow(struct erg_set *set, unsigned index, void *address, void *ucontext,
                          void *context)
{
    struct calls *calls = context;
    struct erg_reading readings[2];

    (void)ucontext;
    calls->count++;
    calls->address = address;
    if (erg_set_read(set, readings) == ERGON_OK)
        calls->last_seen = readings[index].value.integer;
}

static void overflow_comes_at_each_threshold(void **state)
{
    static struct calls calls;

    (void)state;
    need_breakpoints();
    struct erg_set *set = SET_OF(NULL, "task-clock", writes_to(0));
    OK(erg_set_overflow(set, 1, &(struct erg_overflow){10, note_overflow, &calls, false}, &error));
    assert_false(erg_set_overflow_is_polled(set, 1));
    for (int run = 0; run < 3; run++) {
        calls = (struct calls){0};
        started(set);
        write_watched(0, 257);
        OK(erg_set_stop(set, &error));
        write_watched(0, 50);
        assert_int_equal(calls.count, 25);
        assert_int_equal(calls.last_seen, 250);
        assert_in_range((char *)calls.address - (char *)write_watched, 0, 200);
        assert_int_equal(count_of(set, 1), 257);
    }
    erg_set_destroy(set);
}

static void overflow_can_be_polled(void **state)
{
    static struct calls calls;
    struct erg_set *set = SET_OF(NULL, "task-clock");

    (void)state;
    OK(erg_set_overflow(set, 0, &(struct erg_overflow){20000000, note_overflow, &calls, true},
                        &error));
    assert_true(erg_set_overflow_is_polled(started(set), 0));
    while (calls.count < 3 && count_of(set, 0) < 5000000000)
        spin_ms(1);
    OK(erg_set_stop(set, &error));
    assert_in_range(calls.count, 3, count_of(set, 0) / 20000000);
    erg_set_destroy(set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(page_faults_count_exactly),
        cmocka_unit_test(every_call_agrees_with_a_model),
        cmocka_unit_test(sets_run_side_by_side),
        cmocka_unit_test(failures_leave_the_set_as_it_was),
        cmocka_unit_test(a_large_set_counts),
        cmocka_unit_test(a_child_leaves_its_parents_counters_alone),
        cmocka_unit_test(reused_descriptors_are_the_programs),
        cmocka_unit_test(kernel_events_never_read_a_false_zero),
        cmocka_unit_test(a_container_is_told_why),
        cmocka_unit_test(another_process_is_counted_past_its_death),
        cmocka_unit_test(counting_can_wait_for_exec),
        cmocka_unit_test(a_set_counts_the_thread_that_starts_it),
        cmocka_unit_test(the_node_sees_every_process),
        cmocka_unit_test(overflow_comes_at_each_threshold),
        cmocka_unit_test(overflow_can_be_polled),
    };

    if (erg_event_check("page-faults", NULL, &error) != ERGON_OK) {
        printf("skipped: %s\n", error.text);
        return TEST_SKIPPED;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
