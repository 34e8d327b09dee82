/* Totals under threads. Also built with ThreadSanitizer. */
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sde/watch.h"

enum {
    THREADS = 4,
    WAVES = 3,
    STEPS = 20000,
    KEYS = 1000,
    TOTAL = THREADS * WAVES * STEPS
};

static struct {
    void *counter, *recorder, *set;
    unsigned started, running, failures;
} work;

static void *produce(void *unused)
{
    long long first = __atomic_fetch_add(&work.started, 1, __ATOMIC_RELAXED) * (long long)STEPS;
    int failures = 0;

    for (long long i = first; i < first + STEPS; i++) {
        long long key = i % KEYS;

        failures |= papi_sde_inc_counter(work.counter, 3);
        failures |= papi_sde_record(work.recorder, sizeof i, &i);
        failures |= papi_sde_counting_set_insert(work.set, sizeof key, sizeof key, &key, 0);
    }
    __atomic_add_fetch(&work.failures, failures != 0, __ATOMIC_RELAXED);
    __atomic_sub_fetch(&work.running, 1, __ATOMIC_RELAXED);
    return unused;
}

static papi_handle_t start_library(const char *name)
{
    papi_handle_t library = papi_sde_init(name);

    work.started = work.failures = 0;
    assert_ok(papi_sde_create_counter(library, "n", PAPI_SDE_DELTA, &work.counter));
    assert_ok(papi_sde_create_recorder(library, "r", sizeof(long long), papi_sde_compare_long_long,
                                       &work.recorder));
    assert_ok(papi_sde_create_counting_set(library, "s", &work.set));
    return library;
}

/* Each wave's threads take over the shares of the last one's. */
static void run_waves(void (*meanwhile)(void *), void *context)
{
    pthread_t threads[THREADS];

    for (int wave = 0; wave < WAVES; wave++) {
        work.running = THREADS;
        for (int i = 0; i < THREADS; i++)
            assert_int_equal(pthread_create(&threads[i], NULL, produce, NULL), 0);
        do {
            meanwhile(context);
            sched_yield();
        } while (ERG_LOAD(work.running));
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }
}

static void read_and_register(void *watched)
{
    static int64_t before;
    int64_t now = number_of(watched, false).integer;

    assert_true(now >= before);
    before = now;
    free(copy_of("Exact::r"));
    free(copy_of("Exact::r:MED"));
    free_set(copy_of("Exact::s"));
    assert_ok(papi_sde_create_counter(papi_sde_init("Other"), "n", 0, NULL));
    assert_ok(papi_sde_shutdown(papi_sde_init("Other")));
}

static void totals_are_exact(void **state)
{
    long long next[THREADS * WAVES] = {0};

    (void)state;
    start_library("Exact");
    struct erg_sde_watch *counter = watch("Exact::n");

    run_waves(read_and_register, counter);
    assert_int_equal(work.failures, 0);
    assert_count(counter, 3 * TOTAL);
    assert_count(watch("Exact::r:CNT"), TOTAL);
    assert_count(watch("Exact::r:MED"), TOTAL / 2);
    assert_count(watch("Exact::s"), KEYS);
    long long *series = copy_of("Exact::r");
    cset_list_object_t *list = copy_of("Exact::s");

    for (int i = 0; i < TOTAL; i++)
        assert_int_equal(series[i] % STEPS, next[series[i] / STEPS]++);
    for (const cset_list_object_t *node = list; node; node = node->next)
        assert_int_equal(node->count, TOTAL / KEYS);
    free(series);
    free_set(list);
}

static void *record_one(void *value)
{
    papi_sde_record(work.recorder, sizeof(long long), value);
    return NULL;
}

static void threads_that_take_turns_keep_the_order(void **state)
{
    pthread_t thread;

    (void)state;
    start_library("Turns");
    for (long long i = 0; i < 20; i++) {
        if (i % 2) {
            assert_int_equal(pthread_create(&thread, NULL, record_one, &i), 0);
            pthread_join(thread, NULL);
        } else {
            record_one(&i);
        }
    }
    long long *series = copy_of("Turns::r");

    for (int i = 0; i < 20; i++)
        assert_int_equal(series[i], i);
    free(series);
}

static void hear(void *sum, enum erg_sde_news news, union erg_number number)
{
    __atomic_add_fetch((int64_t *)sum, news == ERG_SDE_REAL_ELEMENT ? 0 : number.integer,
                       __ATOMIC_RELAXED);
}

static void reset_and_listen_briefly(void *watched)
{
    int64_t *sum = calloc(1, sizeof *sum);

    assert_true(ERG_SDE_READER.listen(watched, false, hear, sum));
    assert_ok(papi_sde_reset_recorder(work.recorder));
    assert_ok(papi_sde_reset_counter(work.counter));
    free(copy_of("Heard::r:Q1"));
    assert_true(ERG_SDE_READER.listen(watched, false, NULL, NULL));
    free(sum);
}

static void listeners_hear_everything_despite_resets(void **state)
{
    static int64_t increments, elements;

    (void)state;
    start_library("Heard");
    struct erg_sde_watch *counter = watch("Heard::n");

    assert_true(ERG_SDE_READER.listen(counter, false, hear, &increments));
    assert_true(ERG_SDE_READER.listen(watch("Heard::r"), true, hear, &elements));
    run_waves(reset_and_listen_briefly, watch("Heard::n"));
    assert_int_equal(work.failures, 0);
    assert_count(counter, 3 * TOTAL);
    assert_int_equal(increments, 3 * TOTAL);
    assert_int_equal(elements, (int64_t)TOTAL * (TOTAL - 1) / 2);
}

static void fork_and_publish(void *library)
{
    int status = -1;
    pid_t child = fork();

    if (child == 0) {
        alarm(60);
        produce(NULL);
        _exit(work.failures || papi_sde_shutdown(library) != SDE_OK);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void a_forked_child_finds_no_lock_held(void **state)
{
    (void)state;
#ifdef __SANITIZE_THREAD__
    skip(); /* it takes a lock that is made anew in the child for one still held */
#endif
    run_waves(fork_and_publish, start_library("Fork"));
}

static void shut_down(void *library)
{
    papi_sde_shutdown(library);
}

static void shutting_down_under_producers_is_safe(void **state)
{
    (void)state;
    run_waves(shut_down, start_library("Gone"));
    assert_true(work.failures >= THREADS * (WAVES - 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_are_exact),
        cmocka_unit_test(threads_that_take_turns_keep_the_order),
        cmocka_unit_test(listeners_hear_everything_despite_resets),
        cmocka_unit_test(a_forked_child_finds_no_lock_held),
        cmocka_unit_test(shutting_down_under_producers_is_safe),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
