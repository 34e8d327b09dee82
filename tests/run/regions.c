/* Uses of the region calls, right and wrong. */
#include <ergon.h>
#include <errno.h>
#include <math.h>
#include <pthread.h>

#include "scenario.h"

static void pair(const char *name)
{
    ergon_begin(name);
    ergon_end(name);
}

static void nested(long unused)
{
    ergon_region_t solve = ergon_region("solve");

    (void)unused;
    errno = EDOM;
    ergon_begin("main");
    for (int i = 1; i <= 3; i++) {
        ergon_enter(solve);
        REQUIRE(errno == EDOM);
        usleep(10000 * i);
        ergon_work(100, "cells");
        ergon_value("residual", 1e9 + 2 * i);
        ergon_end("solve");
    }
    ergon_begin("output");
    ergon_begin("solve");
    ergon_leave(solve);
    ergon_end("output");
    ergon_end("main");
    ergon_value("outside", NAN);
    ergon_value("outside", 4);
    REQUIRE(errno == EDOM);
}

static void splits(long unused)
{
    (void)unused;
    ergon_phase("warm");
    pair("step");
    ergon_phase("run");
    for (int i = 0; i < 6; i++) {
        ergon_begin("step");
        ergon_split("level", i % 2);
        ergon_split("colour", 7);
        if (i == 5)
            ergon_split("level", 9);
        ergon_end("step");
    }
    ergon_phase(NULL);
    pair("after");
}

static void crossed(long unused)
{
    (void)unused;
    for (int i = 0; i < 5; i++) {
        ergon_begin("first");
        ergon_begin("second");
        ergon_end("first");
        ergon_end("second");
        pair("later");
    }
}

static void unbalanced(long unused)
{
    (void)unused;
    for (int i = 0; i < 5; i++) {
        ergon_begin("step");
        ergon_begin("forgotten");
        ergon_end("step");
        ergon_end("never begun");
        pair("later");
    }
    ergon_begin("left open");
}

static void odd_names(long length)
{
    char *huge = calloc(length + 1, 1);

    REQUIRE(huge);
    pair(memset(huge, 'x', length));
    free(huge);
    pair("say \"hi\"\\");
    pair("two\nlines\x1b[31m");
    pair("bad \xff\xfe");
    pair("bad \xfe\xff");
    pair("gr\xc3\xbcn");
    pair("'); DROP TABLE regions; -- %s%n");
    pair("");
    pair(NULL);
    ergon_enter(NULL);
    ergon_leave(NULL);
    ergon_value("\x1b]0;\xc0", 1);
    ergon_end("\x1b[2J\xff");
}

static void many(long count)
{
    ergon_begin("all");
    for (int round = 0; round < 2; round++) {
        for (long i = 0; i < count; i++) {
            char name[32];

            snprintf(name, sizeof name, "region %ld", i);
            ergon_begin(name);
            pair("inner");
            ergon_end(name);
        }
    }
    ergon_end("all");
}

static void deep(long depth)
{
    for (long i = 0; i < depth; i++)
        ergon_begin("r");
    for (long i = 0; i < depth; i++)
        ergon_end("r");
    pair("after");
}

static void *work_briefly(void *leaves_open)
{
    ergon_enter(ergon_region("worker"));
    ergon_value("one", 1);
    if (!leaves_open)
        ergon_end("worker");
    return NULL;
}

static void start_threads(long count, void *leaves_open)
{
    for (long started = 0; started < count; started += 8) {
        pthread_t threads[8];

        for (int i = 0; i < 8; i++)
            REQUIRE(pthread_create(&threads[i], NULL, work_briefly, leaves_open) == 0);
        for (int i = 0; i < 8; i++)
            pthread_join(threads[i], NULL);
    }
}

static void threads(long count)
{
    ergon_begin("main");
    start_threads(count, NULL);
    ergon_end("main");
}

static void threads_left_open(long count)
{
    start_threads(count, &count);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"nested", nested},
        {"splits", splits},
        {"crossed", crossed},
        {"unbalanced", unbalanced},
        {"odd-names", odd_names},
        {"many", many},
        {"deep", deep},
        {"threads", threads},
        {"threads-left-open", threads_left_open},
        {0},
    };

    return scenario_main(scenarios, argc, argv);
}
