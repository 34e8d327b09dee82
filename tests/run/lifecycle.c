/* Processes that fork, exec, crash and wait to be killed. */
#include <ergon.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "scenario.h"

static void steps(long count)
{
    for (long i = 0; i < count; i++) {
        ergon_begin("step");
        ergon_end("step");
    }
}

static void wait_for(pid_t child)
{
    int status;

    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void forks(long unused)
{
    ergon_region_t step = ergon_region("step");

    (void)unused;
    ergon_begin("main");
    steps(3);
    pid_t child = fork();
    ergon_enter(step);
    ergon_leave(step);
    steps(child == 0 ? 10 : 1);
    if (child == 0)
        _exit(0);
    wait_for(child);
    ergon_end("main");
    /* The collector is nobody's child. */
    REQUIRE(wait(NULL) == -1 && errno == ECHILD);
}

static void *make_regions(void *stop)
{
    for (unsigned i = 0; !__atomic_load_n((int *)stop, __ATOMIC_RELAXED); i++) {
        char name[32];

        snprintf(name, sizeof name, "new %u", i % 20000);
        ergon_enter(ergon_region(name));
        ergon_end(name);
    }
    return NULL;
}

static void forks_beside_a_thread(long count)
{
    pthread_t thread;
    int stop = 0;

    REQUIRE(pthread_create(&thread, NULL, make_regions, &stop) == 0);
    for (long i = 0; i < count; i++) {
        pid_t child = fork();

        if (child == 0) {
            steps(2);
            _exit(0);
        }
        wait_for(child);
    }
    __atomic_store_n(&stop, 1, __ATOMIC_RELAXED);
    pthread_join(thread, NULL);
}

static void execs(long unused)
{
    (void)unused;
    steps(2);
    ergon_begin("before");
    execl("/no/such/program", "none", (char *)NULL);
    REQUIRE(errno == ENOENT);
    execl("/proc/self/exe", "lifecycle", "steps", "5", (char *)NULL);
    REQUIRE(!"exec returned");
}

static void closes_descriptors(long count)
{
    for (int fd = 3; fd < 1024; fd++)
        close(fd);
    for (long i = 0; i < count; i++) {
        char name[32];

        snprintf(name, sizeof name, "region %ld", i);
        ergon_begin(name);
        ergon_end(name);
    }
    REQUIRE(open("/dev/null", O_RDONLY) == 3);
}

static void *wait_in_region(void *ready)
{
    ergon_begin("helper");
    pthread_barrier_wait(ready);
    for (;;)
        pause();
    return NULL;
}

static void get_busy(void)
{
    static pthread_barrier_t ready;
    pthread_t thread;

    pthread_barrier_init(&ready, NULL, 2);
    REQUIRE(pthread_create(&thread, NULL, wait_in_region, &ready) == 0);
    pthread_barrier_wait(&ready);
    ergon_begin("main");
    steps(7);
    ergon_begin("solve");
    usleep(100000);
}

static void dies(long number)
{
    get_busy();
    signal((int)number, SIG_DFL); /* a sanitizer has handlers of its own */
    raise((int)number);
}

static void waits(long unused)
{
    (void)unused;
    get_busy();
    scenario_wait();
    ergon_end("solve");
    steps(1);
    ergon_end("main");
}

/* More steps follow each time that a byte arrives. */
static void steps_on_demand(long count)
{
    char byte;

    ergon_begin("main");
    do {
        steps(count);
        REQUIRE(dprintf(STDOUT_FILENO, "%d\n", getpid()) > 0);
    } while (read(STDIN_FILENO, &byte, 1) == 1);
    ergon_end("main");
}

/* The file "truth" holds the number of entries that were begun. */
static void spins(long unused)
{
    int fd = open("truth", O_RDWR | O_CREAT | O_TRUNC, 0600);

    (void)unused;
    REQUIRE(ftruncate(fd, sizeof(long)) == 0);
    volatile long *begun = mmap(NULL, sizeof(long), PROT_WRITE | PROT_READ, MAP_SHARED, fd, 0);
    REQUIRE(begun != MAP_FAILED && dprintf(STDOUT_FILENO, "%d\n", getpid()) > 0);
    for (;;) {
        ++*begun;
        ergon_begin("spin");
        ergon_value("three", 3);
        ergon_end("spin");
    }
}

static void exit_now(int number)
{
    (void)number;
    exit(0); /* NOLINT(bugprone-signal-handler): programs do, and must not hang */
}

static void exits_in_a_handler(long microseconds)
{
    ergon_begin("main");
    signal(SIGALRM, exit_now);
    ualarm(microseconds, 0);
    for (long i = 0;; i++) {
        char name[32];

        snprintf(name, sizeof name, "%ld", microseconds % 2 ? i : 0);
        ergon_begin(name);
        ergon_end(name);
    }
}

static void becomes_a_daemon(long unused)
{
    (void)unused;
    steps(1);
    REQUIRE(daemon(1, 1) == 0);
    steps(2);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"steps", steps},
        {"forks", forks},
        {"forks-beside-a-thread", forks_beside_a_thread},
        {"execs", execs},
        {"closes-descriptors", closes_descriptors},
        {"dies", dies},
        {"waits", waits},
        {"steps-on-demand", steps_on_demand},
        {"spins", spins},
        {"exits-in-a-handler", exits_in_a_handler},
        {"becomes-a-daemon", becomes_a_daemon},
        {0},
    };

    return scenario_main(scenarios, argc, argv);
}
