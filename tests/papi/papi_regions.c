/*
 * Runs a script of high-level calls for test_regions.py, and prints each call's result.
 *
 *   +NAME -NAME ?NAME   begin, end, read        stop     PAPI_hl_stop
 *   N                   the fake events advance by N     gone     fake:::flaky fails
 *   pairs N             N empty regions         deep N   N regions inside one another
 *   thread ... ;        the words up to ; run on a thread, which is joined; with "stay" it is not
 *   fork ... ;          the same in a child     memory   prints the resident high-water mark in KiB
 *   cd PATH   closeall   kill   alarm (exits from a signal handler in 20 ms)
 */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

static sem_t arrived;

static void *run(void *script);

static char **run_aside(char **words)
{
    bool is_thread = strcmp(*words, "thread") == 0;
    pthread_t thread;
    pid_t child;

    fflush(stdout);
    if (is_thread) {
        pthread_create(&thread, NULL, run, words + 1);
    } else if ((child = fork()) == 0) {
        run(words + 1);
        exit(0);
    } else {
        waitpid(child, NULL, 0);
    }

    while (strcmp(*words, ";") != 0)
        words++;
    if (is_thread && strcmp(words[-1], "stay") == 0)
        sem_wait(&arrived);
    else if (is_thread)
        pthread_join(thread, NULL);
    return words;
}

static void repeat(bool is_nested, long count)
{
    for (long i = 0; i < count; i++) {
        PAPI_hl_region_begin("many");
        fake.count += i % 7;
        if (!is_nested)
            PAPI_hl_region_end("many");
    }
    for (long i = 0; is_nested && i < count; i++)
        PAPI_hl_region_end("many");
}

static void run_word(const char *word)
{
    PAPI_dmem_info_t memory;
    static char name[4096]; /* one address for all names, as from Fortran */

    snprintf(name, sizeof name, "%s", word + 1);
    if (strchr("+-?", *word)) {
        printf("%d\n", (*word == '+'   ? PAPI_hl_region_begin
                        : *word == '-' ? PAPI_hl_region_end
                                       : PAPI_hl_read)(name));
    } else if (strcmp(word, "stop") == 0) {
        printf("%d\n", PAPI_hl_stop());
    } else if (strcmp(word, "gone") == 0) {
        fake.is_flaky_gone = true;
    } else if (strcmp(word, "memory") == 0 && PAPI_get_dmem_info(&memory) == PAPI_OK) {
        printf("%lld\n", memory.high_water_mark);
    } else if (strcmp(word, "closeall") == 0) {
        for (int fd = 3; fd < 100; fd++)
            close(fd);
        for (int fd = 3; fd < 10; fd++)
            open("own-file", O_RDWR | O_CREAT, 0600);
    } else if (strcmp(word, "kill") == 0) {
        raise(SIGKILL);
    } else if (strcmp(word, "alarm") == 0) {
        signal(SIGALRM, exit); /* NOLINT(bugprone-signal-handler): programs do it */
        ualarm(20000, 0);
    } else if (strcmp(word, "stay") == 0) {
        sem_post(&arrived);
        pause();
    } else {
        fake.level = strtol(word, NULL, 10);
        fake.count += fake.level;
        fake.real += (double)fake.level / 4;
    }
}

static void *run(void *script)
{
    for (char **words = script; *words && strcmp(*words, ";") != 0; words++) {
        bool is_nested = strcmp(*words, "deep") == 0;

        if (strcmp(*words, "thread") == 0 || strcmp(*words, "fork") == 0)
            words = run_aside(words);
        else if (is_nested || strcmp(*words, "pairs") == 0)
            repeat(is_nested, strtol(*++words, NULL, 10));
        else if (strcmp(*words, "cd") != 0)
            run_word(*words);
        else if (chdir(*++words) != 0)
            exit(1);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    (void)argc;
    sem_init(&arrived, 0, 0);
    register_fake();
    run(argv + 1);
    return 0;
}
