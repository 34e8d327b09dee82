/*
 * The ways out of a program that run no destructor. With these seen, a segment that was left
 * running can only belong to a process that a signal has killed.
 */
#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/process.h"

static struct {
    void (*exit)(int);
    int (*execve)(const char *, char *const[], char *const[]);
    int (*execvpe)(const char *, char *const[], char *const[]);
    int (*fexecve)(int, char *const[], char *const[]);
    int (*daemon)(int, int);
} next;

/* At load, since these are called from signal handlers and vfork children, where dlsym is unsafe.
 */
__attribute__((constructor)) static void find_next(void)
{
    if (next.exit)
        return;
    next.execve = dlsym(RTLD_NEXT, "execve");
    next.execvpe = dlsym(RTLD_NEXT, "execvpe");
    next.fexecve = dlsym(RTLD_NEXT, "fexecve");
    next.daemon = dlsym(RTLD_NEXT, "daemon");
    next.exit = dlsym(RTLD_NEXT, "_exit");
    erg_process_sees_every_exit(true);
}

void _exit(int status)
{
    erg_process_ending(ERG_LIFE_EXITED);
    if (next.exit)
        next.exit(status);
    for (;;)
        syscall(SYS_exit_group, status);
}

void _Exit(int status)
{
    _exit(status);
}

/* Its parent leaves by libc's own _exit. Only the child, or a failure, returns. */
int daemon(int keep_folder, int keep_stdio)
{
    find_next();
    erg_process_sees_every_exit(false);
    int result = next.daemon(keep_folder, keep_stdio);
    erg_process_sees_every_exit(true);
    return result;
}

static void before_exec(void)
{
    find_next(); /* another library's constructor may get here before ours has run */
    erg_process_ending(ERG_LIFE_EXECED);
}

static int after_exec(int result)
{
    erg_process_exec_failed();
    return result;
}

int execve(const char *path, char *const argv[], char *const envp[])
{
    before_exec();
    return after_exec(next.execve(path, argv, envp));
}

int execvpe(const char *file, char *const argv[], char *const envp[])
{
    before_exec();
    return after_exec(next.execvpe(file, argv, envp));
}

int fexecve(int fd, char *const argv[], char *const envp[])
{
    before_exec();
    return after_exec(next.fexecve(fd, argv, envp));
}

int execv(const char *path, char *const argv[])
{
    return execve(path, argv, environ);
}

int execvp(const char *file, char *const argv[])
{
    return execvpe(file, argv, environ);
}

static int exec_list(int (*exec)(const char *, char *const[], char *const[]), const char *file,
                     const char *first, va_list rest, bool ends_with_environment)
{
    size_t count = 1;
    va_list counting;

    va_copy(counting, rest);
    while (va_arg(counting, char *))
        count++;
    va_end(counting);

    char **argv = alloca((count + 1) * sizeof *argv);
    argv[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        argv[i] = va_arg(rest, char *);
    return exec(file, argv, ends_with_environment ? va_arg(rest, char **) : environ);
}

#define EXEC_LIST(name, exec, ends_with_environment)                            \
    int name(const char *file, const char *first, ...)                          \
    {                                                                           \
        va_list rest;                                                           \
        va_start(rest, first);                                                  \
        int result = exec_list(exec, file, first, rest, ends_with_environment); \
        va_end(rest);                                                           \
        return result;                                                          \
    }

EXEC_LIST(execl, execve, false)
EXEC_LIST(execle, execve, true)
EXEC_LIST(execlp, execvpe, false)
