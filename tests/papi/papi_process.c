/* Threads, locks, timers, and what the library tells of the process and the machine. */
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "fixture.h"

enum {
    THREADS = 4,
    ROUNDS = 20000
};

static long shared_count;

static unsigned long identify(void)
{
    return (unsigned long)pthread_self();
}

static void *work(void *own)
{
    int set = PAPI_NULL;
    void *back = NULL;

    PAPI_set_thr_specific(PAPI_USR2_TLS, own);
    for (int round = 0; round < ROUNDS; round++) {
        PAPI_lock(PAPI_USR1_LOCK);
        shared_count++;
        PAPI_unlock(PAPI_USR1_LOCK);
    }
    for (int round = 0; round < 100; round++) {
        if (PAPI_create_eventset(&set) || PAPI_add_named_event(set, "fake:::count") ||
            PAPI_cleanup_eventset(set) || PAPI_destroy_eventset(&set))
            return NULL;
    }
    PAPI_get_thr_specific(PAPI_USR2_TLS, &back);
    return PAPI_thread_id() == identify() ? back : NULL;
}

static void keeps_threads_apart(void **state)
{
    pthread_t threads[THREADS];
    char marks[THREADS];
    unsigned long ids[THREADS + 1];
    void *pointers[THREADS + 1], *result;
    PAPI_all_thr_spec_t all = {THREADS + 1, ids, pointers};
    int count = 0;

    (void)state;
    assert_ok(PAPI_thread_init(identify));
    assert_int_equal(PAPI_is_initialized(), PAPI_LOW_LEVEL_INITED | PAPI_THREAD_LEVEL_INITED);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, &marks[i]);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], &result);
        assert_ptr_equal(result, &marks[i]);
    }
    assert_int_equal(shared_count, THREADS * ROUNDS);
    assert_ok(PAPI_get_thr_specific(PAPI_USR2_TLS | PAPI_TLS_ALL_THREADS, (void **)&all));
    assert_true(all.num == THREADS + 1 && ids[0] == identify() && !pointers[0]);
    for (int i = 1; i <= THREADS; i++)
        assert_int_equal(ids[i], threads[(char *)pointers[i] - marks]);
    int set = set_of("fake:::count", NULL);
    assert_ok(PAPI_unregister_thread());
    assert_int_equal(PAPI_num_events(set), PAPI_ENOEVST);
    assert_ok(PAPI_list_threads(NULL, &count));
    assert_int_equal(count, THREADS);
    assert_int_equal(PAPI_lock(PAPI_NUM_LOCK), PAPI_EINVAL);
    assert_int_equal(PAPI_set_thr_specific(PAPI_NUM_TLS, NULL), PAPI_EINVAL);
}

static void timers_agree_with_the_systems(void **state)
{
    long long real_ns = PAPI_get_real_nsec(), cycles = PAPI_get_real_cyc();
    long long cpu_us = PAPI_get_virt_usec(), cpu_cycles = PAPI_get_virt_cyc();

    (void)state;
    assert_in_range(PAPI_get_real_usec() / 1000000, time(NULL) - 30, time(NULL) + 30);
    spin_ms(20);
    assert_true(PAPI_get_real_nsec() - real_ns >= 19000000 && PAPI_get_real_cyc() > cycles);
    assert_true(PAPI_get_virt_usec() - cpu_us >= 20000);
    assert_true(PAPI_get_virt_cyc() - cpu_cycles >= 20000LL * PAPI_get_opt(PAPI_CLOCKRATE, NULL));
}

static bool holds(vptr_t start, vptr_t end, const void *address)
{
    return (uintptr_t)start <= (uintptr_t)address && (uintptr_t)address < (uintptr_t)end;
}

static void describes_the_process(void **state)
{
    static int initialised = 1;
    const PAPI_address_map_t *own = &PAPI_get_executable_info()->address_info;
    const PAPI_shlib_info_t *libraries = PAPI_get_shared_lib_info();
    PAPI_dmem_info_t before, after;
    int holders = 0;

    (void)state;
    assert_string_equal(own->name, "papi_process");
    assert_true(holds(own->text_start, own->text_end, work));
    assert_true(holds(own->data_start, own->data_end, &initialised));
    assert_true(holds(own->bss_start, own->bss_end, &shared_count));
    for (const PAPI_address_map_t *map = libraries->map; map < libraries->map + libraries->count;
         map++)
        holders += strstr(map->name, "libpapi") &&
                   holds(map->text_start, map->text_end, dlsym(RTLD_NEXT, "PAPI_read"));
    assert_int_equal(holders, 1);
    assert_ok(PAPI_get_dmem_info(&before));
    int pages = (int)(before.high_water_mark * 1024 / before.pagesize) + 4096;
    touch_pages(pages);
    assert_ok(PAPI_get_dmem_info(&after));
    assert_true(after.high_water_mark >= before.high_water_mark + 8192 && after.peak >= after.size);
}

static void describes_the_machine(void **state)
{
    const PAPI_hw_info_t *machine = PAPI_get_hardware_info();

    (void)state;
    assert_int_equal(machine->totalcpus, sysconf(_SC_NPROCESSORS_ONLN));
    assert_true(machine->vendor_string[0] && machine->model_string[0] && machine->cpu_max_mhz > 0);
    assert_true(machine->sockets * machine->cores * machine->threads >= machine->totalcpus);
}

static int reported;

static int on_error(int code)
{
    return reported = code;
}

static void reports_errors_when_asked(void **state)
{
    (void)state;
    assert_failure(PAPI_library_init(PAPI_VERSION_NUMBER(7, 0, 0, 0)), PAPI_EINVAL, "PAPI 7.0");
    assert_int_equal(PAPI_library_init(PAPI_VERSION_NUMBER(7, 2, 0, 0)), 0x07020000);
    assert_int_equal(PAPI_set_debug(3), PAPI_EINVAL);
    assert_ok(PAPI_set_opt(PAPI_DEBUG, &(PAPI_option_t){.debug = {PAPI_VERB_ESTOP, on_error}}));
    assert_int_equal(PAPI_start(PAPI_NULL), PAPI_ENOEVST);
    assert_int_equal(reported, PAPI_ENOEVST);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PAPI_TEST(keeps_threads_apart),       PAPI_TEST(timers_agree_with_the_systems),
        PAPI_TEST(describes_the_process),     PAPI_TEST(describes_the_machine),
        PAPI_TEST(reports_errors_when_asked),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
