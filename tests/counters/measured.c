/* A program for ergon run -e. Its arguments are steps, done in order. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "workload.h"

#ifdef WITHOUT_ERGON
#define ergon_begin(name) (void)(name)
#define ergon_end(name) (void)(name)
#else
#include <ergon.h>
#endif

static void touch_in(const char *region, long pages)
{
    ergon_begin(region);
    touch_pages(pages);
    ergon_end(region);
}

static void *nap_and_touch(void *unused)
{
    ergon_begin("nap");
    for (int i = 0; i < 20; i++)
        usleep(2000);
    ergon_end("nap");
    touch_in("thread", 1000);
    return unused;
}

static void run_threads(void)
{
    pthread_t threads[3];

    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, nap_and_touch, NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

static void run_child(void)
{
    if (fork() == 0) {
        touch_in("child", 4000);
        exit(0);
    }
    wait(NULL);
}

/* Every descriptor becomes one pipe, whose bytes must all still be there afterwards. */
static void take_descriptors(void)
{
    char text[256] = "";
    int ends[2];

    for (int fd = 3; fd < 1024; fd++)
        close(fd);
    if (pipe2(ends, O_NONBLOCK) != 0 || write(ends[1], text, sizeof text) != sizeof text)
        exit(3);
    for (int fd = ends[1]; fd < 64; fd++)
        dup2(ends[0], fd);
    touch_in("after closing", 1000);
    if (read(ends[0], text, sizeof text) != sizeof text)
        exit(4);
}

int main(int argc, char **argv)
{
    touch_in("warm-up", 1);
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "threads") == 0)
            run_threads();
        else if (strcmp(argv[i], "fork") == 0)
            run_child();
        else if (strcmp(argv[i], "close") == 0)
            take_descriptors();
        else if (strcmp(argv[i], "kill") == 0)
            raise(SIGKILL);
        else if (strcmp(argv[i], "exec") == 0)
            execv("/proc/self/exe", argv + i);
        else
            touch_in(argv[i], strtol(argv[i], NULL, 10));
    }
    return 0;
}
