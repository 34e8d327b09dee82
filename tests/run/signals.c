/* A program that knows nothing of Ergon. */
#include <signal.h>
#include <sys/mman.h>
#include <time.h>

#include "scenario.h"

/* Counts a signal that queues, so that a second delivery cannot hide behind the first. */
static void count_signals(long unused)
{
    sigset_t wanted;
    int count = 0;

    (void)unused;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGRTMIN + 1);
    sigprocmask(SIG_BLOCK, &wanted, NULL);
    REQUIRE(dprintf(STDOUT_FILENO, "%d\n", getpid()) > 0);
    while (sigtimedwait(&wanted, NULL, &(struct timespec){count ? 0 : 30, 400000000}) > 0)
        count++;
    printf("%d\n", count);
}

static void use_memory_and_time(long mebibytes)
{
    size_t size = (size_t)mebibytes << 20;
    char *memory = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    REQUIRE(memory != MAP_FAILED);
    memset(memory, 1, size);
    while (clock() < CLOCKS_PER_SEC / 5)
        ;
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"count", count_signals}, {"use", use_memory_and_time}, {0}};

    return scenario_main(scenarios, argc, argv);
}
