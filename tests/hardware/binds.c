/*
 * binds MAIN THREAD [killed]: starts a thread on CPU THREAD (-1 leaves it unbound), and then moves
 * the main thread to CPU MAIN.
 */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void *rest(void *unused)
{
    pause();
    return unused;
}

static int bind_to(pthread_t thread, const char *number)
{
    long cpu = strtol(number, NULL, 10);
    cpu_set_t cpus;

    if (cpu < 0)
        return 0;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    return pthread_setaffinity_np(thread, sizeof cpus, &cpus);
}

int main(int argc, char **argv)
{
    pthread_t thread;

    if (argc < 3 || pthread_create(&thread, NULL, rest, NULL) != 0 || bind_to(thread, argv[2]) ||
        bind_to(pthread_self(), argv[1]))
        return 1;
    if (argc > 3) {
        sleep(1);
        raise(SIGKILL);
    }
    return 0;
}
