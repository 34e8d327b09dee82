/* Linux before 5.13, made from the running kernel by refusing inherit_thread. */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "sets.h"
#include "workload.h"

enum {
    INHERIT_THREAD_BIT = 35 /* of the flags, which precede wakeup_events */
};

static bool asks_for_inherit_thread(const struct perf_event_attr *attr)
{
    uint64_t flags;

    memcpy(&flags,
           (const char *)attr + offsetof(struct perf_event_attr, wakeup_events) - sizeof flags,
           sizeof flags);
    return flags >> INHERIT_THREAD_BIT & 1;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's is reserved
long syscall(long number, ...)
{
    long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
    void *words[6];
    va_list list;

    va_start(list, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(list, void *);
    va_end(list);
    if (number == SYS_perf_event_open && asks_for_inherit_thread(words[0])) {
        errno = EINVAL;
        return -1;
    }
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

static void a_process_includes_its_children_and_says_so(void **state)
{
    struct erg_set *set =
        STARTED(OPTIONS(.target = ERG_TARGET_PROCESS, .id = getpid()), "page-faults");

    (void)state;
    if (fork() == 0) {
        touch_pages(5000);
        _exit(0);
    }
    wait(NULL);
    touch_pages(3000);
    struct erg_reading reading = reading_of(set, 0);
    assert_in_range(reading.value.integer, 8000, 9000);
    assert_int_equal(reading.quality, ERG_ESTIMATED);
    assert_contains(reading.cause, "5.13");
    erg_set_destroy(set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_process_includes_its_children_and_says_so),
    };

    if (erg_event_check("page-faults", NULL, &error) != ERGON_OK) {
        printf("skipped: %s\n", error.text);
        return TEST_SKIPPED;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
