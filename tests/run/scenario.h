/* A test program that is a table of scenarios: PROGRAM NAME [NUMBER]. */
#ifndef ERG_TESTS_SCENARIO_H
#define ERG_TESTS_SCENARIO_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct scenario {
    const char *name;
    void (*run)(long number);
};

#define REQUIRE(condition) ((condition) ? (void)0 : scenario_fail(#condition))

static inline _Noreturn void scenario_fail(const char *condition)
{
    fprintf(stderr, "failed: %s\n", condition);
    _exit(99);
}

/* Tells the test that it may act now, and waits to be killed or for the end of stdin. */
static inline void scenario_wait(void)
{
    char none;

    REQUIRE(dprintf(STDOUT_FILENO, "%d\n", getpid()) > 0);
    while (read(STDIN_FILENO, &none, 1) != 0)
        ;
}

static inline int scenario_main(const struct scenario *scenario, int argc, char **argv)
{
    REQUIRE(argc > 1);
    while (scenario->name && strcmp(scenario->name, argv[1]) != 0)
        scenario++;
    REQUIRE(scenario->name);
    scenario->run(argc > 2 ? strtol(argv[2], NULL, 10) : 0);
    return 0;
}

#endif
