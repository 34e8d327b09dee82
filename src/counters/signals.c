#include "counters/signals.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "counters/fork.h"

enum {
    MOST_LISTENERS = 16384,
    NONE = -1
};

/* Slots are never freed, so a late signal finds nothing worse than an idle one. */
struct erg_listener {
    erg_signal_callback *callback; /* published last */
    void *context;
    unsigned epoch; /* 0 while free */
    int fd, timer;
};

static struct erg_listener listeners[MOST_LISTENERS];
static unsigned listeners_touched;
static int signal_number;

static void dispatch(int number, siginfo_t *info, void *ucontext)
{
    int saved = errno;
    bool is_timer = info->si_code == SI_TIMER;

    (void)number;
    for (unsigned i = 0, count = ERG_ACQUIRE(listeners_touched); i < count; i++) {
        struct erg_listener *listener = &listeners[i];
        erg_signal_callback *callback = ERG_ACQUIRE(listener->callback);

        if (!callback || erg_forked_since(listener->epoch))
            continue;
        if (is_timer ? listener->timer != NONE && info->si_value.sival_ptr == listener
                     : info->si_code > 0 && listener->fd == info->si_fd) {
            callback(listener->context, ucontext);
            break;
        }
    }
    errno = saved;
}

static bool take_if_free(int number)
{
    struct sigaction old, action = {.sa_sigaction = dispatch, .sa_flags = SA_SIGINFO | SA_RESTART};

    return sigaction(number, NULL, &old) == 0 && old.sa_handler == SIG_DFL &&
           sigaction(number, &action, NULL) == 0;
}

static void take_signal(void)
{
    /* Programs that want a real-time signal mostly take the first. */
    for (int number = SIGRTMIN + 2; number <= SIGRTMAX && !signal_number; number++) {
        if (take_if_free(number))
            signal_number = number;
    }
    /* The kernel sends SIGIO when the queue of real-time signals is full, and by default it kills.
     */
    take_if_free(SIGIO);
}

static ergon_status_t claim(struct erg_listener **claimed, struct erg_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    unsigned epoch = erg_fork_epoch();

    pthread_once(&once, take_signal);
    if (!signal_number)
        return erg_fail(error, ERGON_CONFLICT,
                        "overflow needs a real-time signal, and the program uses them all");
    for (unsigned i = 0; i < MOST_LISTENERS; i++) {
        unsigned unused = 0, touched = ERG_LOAD(listeners_touched);

        if (!__atomic_compare_exchange_n(&listeners[i].epoch, &unused, epoch, false,
                                         __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
            continue;
        while (touched <= i &&
               !__atomic_compare_exchange_n(&listeners_touched, &touched, i + 1, false,
                                            __ATOMIC_RELEASE, __ATOMIC_RELAXED))
            ;
        *claimed = &listeners[i];
        listeners[i].fd = listeners[i].timer = NONE;
        return ERGON_OK;
    }
    return erg_fail(error, ERGON_NO_MEMORY, "%d overflows are armed already", MOST_LISTENERS);
}

ergon_status_t erg_listen_to_descriptor(struct erg_listener **listener, int fd,
                                        erg_signal_callback *callback, void *context,
                                        struct erg_error *error)
{
    struct f_owner_ex owner = {F_OWNER_TID, (pid_t)syscall(SYS_gettid)};
    ergon_status_t status = claim(listener, error);

    if (status != ERGON_OK)
        return status;
    (*listener)->fd = fd;
    (*listener)->context = context;
    ERG_PUBLISH((*listener)->callback, callback);
    if (fcntl(fd, F_SETOWN_EX, &owner) == 0 && fcntl(fd, F_SETSIG, signal_number) == 0 &&
        fcntl(fd, F_SETFL, O_ASYNC) == 0)
        return ERGON_OK;
    erg_unlisten(listener);
    return erg_fail_errno(error, "cannot ask for overflow signals");
}

/* The timer calls are raw, since glibc before 2.34 keeps them in librt and allocates in them. */
ergon_status_t erg_listen_to_cpu_time(struct erg_listener **listener, erg_signal_callback *callback,
                                      void *context, struct erg_error *error)
{
    const struct itimerspec every_ms = {{0, 1000000}, {0, 1000000}};
    ergon_status_t status = claim(listener, error);

    if (status != ERGON_OK)
        return status;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = signal_number,
                             .sigev_value.sival_ptr = *listener};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    (*listener)->context = context;
    if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &(*listener)->timer) == 0) {
        ERG_PUBLISH((*listener)->callback, callback);
        if (syscall(SYS_timer_settime, (*listener)->timer, 0, &every_ms, NULL) == 0)
            return ERGON_OK;
    }
    erg_unlisten(listener);
    return erg_fail_errno(error, "cannot start the timer that polls for overflow");
}

void erg_unlisten(struct erg_listener **listener)
{
    struct erg_listener *slot = *listener;
    int saved = errno;

    if (!slot)
        return;
    ERG_PUBLISH(slot->callback, NULL);
    if (slot->timer != NONE && !erg_forked_since(slot->epoch))
        syscall(SYS_timer_delete, slot->timer);
    ERG_PUBLISH(slot->epoch, 0);
    *listener = NULL;
    errno = saved;
}

void *erg_interrupted_address(const void *ucontext)
{
    const ucontext_t *context = ucontext;

    if (!context)
        return NULL;
#if defined(__x86_64__)
    return (void *)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return (void *)context->uc_mcontext.pc;
#elif defined(__powerpc64__)
    return (void *)context->uc_mcontext.gp_regs[32];
#else
    return NULL;
#endif
}
