/*
 * Checks that need a PMU: in the emulated guest, and on any machine that has one. Prints what it
 * measured as "NAME VALUE" lines, for test_pmu.py to judge. With event names as
 * arguments it only tries to open them; --exact only counts loops.
 */
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/file.h"
#include "sources/perf/perf.h"
#include "workload.h"

static struct erg_error error;

/* Two instructions a turn. */
static ERG_NOINLINE void loop(long turns)
{
#if defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc");
#elif defined(__x86_64__)
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#else
    (void)turns;
#endif
}

static void say(const char *name, long long value)
{
    printf("%s %lld\n", name, value);
}

static void must(ergon_status_t status)
{
    if (status == ERGON_OK)
        return;
    fprintf(stderr, "status %d: %s\n", status, error.text);
    exit(EXIT_FAILURE);
}

static struct erg_set *set_of(struct erg_set_options options, const char *names)
{
    struct erg_set *set = erg_set_create(&options);
    char name[ERG_EVENT_NAME_MAX];

    while (erg_event_next_name(&names, name, &error) == ERGON_OK)
        must(erg_set_add(set, name, &error));
    return set;
}

static struct erg_set *started(const char *names)
{
    struct erg_set *set = set_of((struct erg_set_options){0}, names);

    must(erg_set_start(set, &error));
    return set;
}

/* The least that the first event counts over a loop and one read. */
static ERG_NOINLINE long long count_loop(struct erg_set *set, long turns)
{
    long long before[8], after[8], least = INT64_MAX;

    for (int i = 0; i < 5; i++) {
        ergon_status_t first = erg_set_read_values(set, before);
        loop(turns);
        must(erg_set_read_values(set, after) | first);
        least = ERG_MIN(least, after[0] - before[0]);
    }
    return least;
}

static long long read_calls(void)
{
    char text[512];

    erg_read_file("/proc/thread-self/io", text, sizeof text);
    const char *line = strstr(text, "syscr:");
    return line ? strtoll(line + strlen("syscr:"), NULL, 10) : 0;
}

static void count_exactly(const char *label, const char *names)
{
    struct erg_set *set = started(names);
    struct erg_reading readings[8];

    printf("%s_loop %lld\n", label, count_loop(set, 1001000) - count_loop(set, 1000));
    printf("%s_read_instructions %lld\n", label, count_loop(set, 1) - 2);
    long long calls = read_calls(), values[8];
    for (int i = 0; i < 1000; i++)
        erg_set_read_values(set, values);
    printf("%s_lean_calls %lld\n", label, read_calls() - calls);
    calls = read_calls();
    for (int i = 0; i < 1000; i++)
        erg_set_read(set, readings);
    printf("%s_general_calls %lld\n", label, read_calls() - calls);
    printf("%s_quality %d\n", label, readings[0].quality);
    erg_set_destroy(set);
}

static void *read_from_afar(void *set)
{
    static long long value;

    return erg_set_read_values(set, &value) == ERGON_OK ? &value : NULL;
}

static void read_in_other_ways(void)
{
    struct erg_set *set = started("instructions");
    struct erg_reading reading;
    long long own, *seen;
    pthread_t thread;
    int status;

    loop(1000000);
    pthread_create(&thread, NULL, read_from_afar, set);
    pthread_join(thread, (void **)&seen);
    say("seen_by_another_thread", seen ? *seen : -1);
    pid_t child = fork();
    if (child == 0)
        _exit(erg_set_read_values(set, &own));
    waitpid(child, &status, 0);
    say("status_in_child", WIFEXITED(status) ? WEXITSTATUS(status) : -1);
    erg_set_reset(set);
    uint64_t start_ns = erg_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    loop(5000000);
    erg_set_read(set, &reading);
    say("cpu_ns", (long long)(erg_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns));
    say("enabled_ns", (long long)reading.enabled_ns);
    erg_set_destroy(set);
}

static void fill_and_multiplex(void)
{
    enum {
        EVENTS = 24
    };
    struct erg_set *set = erg_set_create(NULL);
    struct erg_reading readings[EVENTS];
    char name[64];
    int count = 0;

    do
        snprintf(name, sizeof name, "cpu/instructions,name=n%d/", count);
    while (erg_set_add(set, name, &error) == ERGON_OK && ++count < EVENTS);
    say("fit", count);
    say("status_when_full", error.status);
    must(erg_set_configure(set, &(struct erg_set_options){.multiplex = true}, &error));
    for (; count < EVENTS; count++) {
        snprintf(name, sizeof name, "cpu/instructions,name=n%d/", count);
        must(erg_set_add(set, name, &error));
    }
    must(erg_set_start(set, &error));
    loop(10000000);
    erg_set_reset(set);
    loop(100000000);
    erg_set_read(set, readings);
    for (int i = 0; i < EVENTS; i++) {
        printf("multiplexed_%d %" PRId64 "\nquality_%d %d\n", i, readings[i].value.integer, i,
               readings[i].quality);
    }
    erg_set_destroy(set);
}

/* Sets that each fit, but not together, take turns; the lean read must notice. */
static void crowd_out(void)
{
    struct erg_set *sets[24];
    long long value;

    for (size_t i = 0; i < ERG_COUNT(sets); i++)
        sets[i] = started("instructions");
    loop(50000000);
    long long worst = 0;
    for (size_t i = 0; i < ERG_COUNT(sets); i++) {
        must(erg_set_read_values(sets[i], &value));
        worst = ERG_MAX(worst, llabs(value - 100000000));
    }
    for (size_t i = 0; i < ERG_COUNT(sets); i++)
        erg_set_destroy(sets[i]);
    say("crowded_error", worst);
}

static void count_call(struct erg_set *set, unsigned index, void *address, void *ucontext,
                       void *calls)
{
    (void)set;
    (void)index;
    (void)ucontext;
    ((volatile int *)calls)[(size_t)((char *)address - (char *)loop) < 64]++;
}

static void overflow(void)
{
    struct erg_set *set = set_of((struct erg_set_options){0}, "instructions,cycles");
    static int calls[2];
    long long values[2];

    must(erg_set_overflow(set, 1, &(struct erg_overflow){1000000, count_call, calls, false},
                          &error));
    must(erg_set_start(set, &error));
    loop(20000000);
    must(erg_set_stop(set, &error));
    must(erg_set_read_values(set, values));
    say("overflow_cycles", values[1]);
    say("overflows_in_loop", calls[1]);
    say("overflows_elsewhere", calls[0]);
    erg_set_destroy(set);
}

int main(int argc, char **argv)
{
    struct erg_perf_description pmu;

    if (argc == 2 && strcmp(argv[1], "--exact") == 0) {
        count_exactly("one", "instructions");
        count_exactly("two", "instructions,cycles");
        return EXIT_SUCCESS;
    }
    for (int i = 1; i < argc; i++) {
        ergon_status_t status = erg_event_check(argv[i], NULL, &error);

        printf("%s %d %s\n", argv[i], status, status == ERGON_OK ? "" : error.text);
    }
    if (argc > 1)
        return EXIT_SUCCESS;
    erg_perf_describe(&pmu);
    say("counters", pmu.counters);
    say("user_reads", pmu.has_user_reads);
    if (pmu.counters == 0)
        return EXIT_SUCCESS;
    count_exactly("one", "instructions");
    count_exactly("two", "instructions,cycles");
    count_exactly("mixed", "instructions,page-faults,cycles");
    read_in_other_ways();
    fill_and_multiplex();
    crowd_out();
    overflow();
    return EXIT_SUCCESS;
}
