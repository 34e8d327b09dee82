/* producer MODE [N]: libraries' events, for `ergon run` to read. */
#include <ergon.h>
#include <math.h>
#include <pthread.h>
#include <sde_lib.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sde/plugin.h"

static void *counter, *series;
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

static void publish(void)
{
    papi_handle_t library = papi_sde_init("P");

    papi_sde_create_counter(library, "n", PAPI_SDE_DELTA, &counter);
    papi_sde_create_recorder(library, "series", sizeof(int), papi_sde_compare_int, &series);
}

static void *record(void *count)
{
    for (int i = 0; i < *(int *)count; i++) {
        papi_sde_inc_counter(counter, 1);
        papi_sde_record(series, sizeof i, &i);
    }
    return NULL;
}

static void load_twice(void)
{
    for (int steps = 3; steps <= 4; steps++) {
        ergon_begin(steps == 3 ? "first" : "second");
        void *plugin = plugin_load(PLUGIN);

        plugin_run(plugin, steps);
        dlclose(plugin);
        ergon_end(steps == 3 ? "first" : "second");
    }
}

static void record_in_threads(int count)
{
    pthread_t threads[3];

    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, record, &count);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

static void record_in_child(int count)
{
    record(&count);
    if (fork() == 0) {
        record(&(int){2});
        exit(0);
    }
    wait(NULL);
}

static long long read_under_lock(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&library_lock);
    pthread_mutex_unlock(&library_lock);
    return 42;
}

static void record_under_lock(int count)
{
    papi_sde_register_counter_cb(papi_sde_init("P"), "locked", PAPI_SDE_INSTANT, PAPI_SDE_long_long,
                                 read_under_lock, NULL);
    pthread_mutex_lock(&library_lock);
    record(&count);
    pthread_mutex_unlock(&library_lock);
}

static void diverge(void)
{
    static double residual = NAN;

    papi_sde_register_counter(papi_sde_init("P"), "residual", PAPI_SDE_INSTANT, PAPI_SDE_double,
                              &residual);
    ergon_begin("solve");
    ergon_end("solve");
}

/* Not instrumented, so that the variable is on the real stack. */
__attribute__((no_sanitize("address"))) int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    int count = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
    long long local = 5;

    publish();
    if (strcmp(mode, "plugin") == 0)
        load_twice();
    else if (strcmp(mode, "threads") == 0)
        record_in_threads(count);
    else if (strcmp(mode, "fork") == 0)
        record_in_child(count);
    else if (strcmp(mode, "locked") == 0)
        record_under_lock(count);
    else if (strcmp(mode, "nan") == 0)
        diverge();
    else if (strcmp(mode, "stack") == 0)
        papi_sde_register_counter(papi_sde_init("P"), "local", 0, PAPI_SDE_long_long, &local);
    else
        record(&count);
    if (strcmp(mode, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(mode, "shutdown") == 0)
        papi_sde_shutdown(papi_sde_init("P"));
    return 0;
}
