#include "session/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

/*
 * Both children share the caller's memory while it waits, as after vfork, which costs the same in
 * a program of any size. They use bare system calls, since libc's may be interposed.
 */
#define IN_CHILD __attribute__((no_sanitize("address", "thread")))

enum {
    STACK_SIZE = 64 << 10
};

struct spawn {
    const char *const *arguments;
    char **environment;
    int descriptors[2];
    char *stack;
    int error;
};

IN_CHILD static int become_program(void *context)
{
    struct spawn *spawn = context;
    long first = syscall(SYS_fcntl, spawn->descriptors[0], F_DUPFD_CLOEXEC, 5);
    long second = syscall(SYS_fcntl, spawn->descriptors[1], F_DUPFD_CLOEXEC, 5);
    long opened = syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR | O_CLOEXEC);
    long null = syscall(SYS_fcntl, opened, F_DUPFD_CLOEXEC, 5);
    long sources[] = {null, null, null, first, second};
    bool ready = true;

    for (int fd = 0; fd < 5; fd++)
        ready = ready && syscall(SYS_dup3, sources[fd], fd, 0) == fd;
    if (ready)
        syscall(SYS_execve, spawn->arguments[0], spawn->arguments, spawn->environment);
    spawn->error = errno;
    return 1;
}

IN_CHILD static int detach(void *context)
{
    struct spawn *spawn = context;

    syscall(SYS_setsid);
    if (clone(become_program, spawn->stack + STACK_SIZE, CLONE_VM | CLONE_VFORK | SIGCHLD, spawn) <
        0)
        spawn->error = errno;
    return 0;
}

bool erg_spawn_detached(const char *const *arguments, int third, int fourth)
{
    size_t count = 0;

    while (environ && environ[count])
        count++;
    size_t size = 2 * STACK_SIZE + (count + 1) * sizeof(char *);
    char *memory = erg_pages_alloc(size);
    if (!memory) {
        errno = ENOMEM;
        return false;
    }
    struct spawn spawn = {
        arguments, (char **)(memory + 2 * STACK_SIZE), {third, fourth}, memory, 0};
    for (size_t i = 0, kept = 0; i < count; i++) {
        if (!erg_starts_with(environ[i], "LD_PRELOAD="))
            spawn.environment[kept++] = environ[i];
    }

    /* The program's handlers must not run in a child. The collector unblocks what it wants. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t middle = clone(detach, memory + 2 * STACK_SIZE, CLONE_VM | CLONE_VFORK, &spawn);
    if (middle < 0)
        spawn.error = errno;
    else
        waitpid(middle, NULL, __WCLONE);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    erg_pages_free(memory, size);
    errno = spawn.error;
    return spawn.error == 0;
}
