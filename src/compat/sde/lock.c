#include "lock.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/memory.h"
#include "listeners.h"

/* Prefers readers, so that reading nests. */
static pthread_rwlock_t registry_lock = PTHREAD_RWLOCK_INITIALIZER;
static sigset_t writer_signals;
static struct erg_sde_mutex *mutexes;
static pid_t forking_process;

static pthread_mutex_t arena_lock = PTHREAD_MUTEX_INITIALIZER;
static struct erg_arena arena;

static ERG_THREAD_LOCAL struct {
    volatile unsigned short reads;
    bool is_writer, is_forking;
} self;

static void after_fork_in_child(void);

/* A tool's fork handler, which opens its events anew, may run before ours. */
static void catch_up_with_fork(void)
{
    if (ERG_UNLIKELY(self.is_forking) && getpid() != forking_process)
        after_fork_in_child();
}

void erg_sde_lock_read(void)
{
    catch_up_with_fork();
    self.reads++;
    if (!self.is_writer)
        pthread_rwlock_rdlock(&registry_lock);
}

void erg_sde_unlock_read(void)
{
    if (!self.is_writer)
        pthread_rwlock_unlock(&registry_lock);
    self.reads--;
}

/* Overflow handlers read events, and must not find their own thread halfway through a change. */
static void block_signals(sigset_t *before)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;

    sigfillset(&blocked);
    for (size_t i = 0; i < ERG_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, before);
}

bool erg_sde_lock_write(void)
{
    sigset_t before;

    catch_up_with_fork();
    if (self.reads || self.is_writer)
        return false;
    block_signals(&before);
    pthread_rwlock_wrlock(&registry_lock);
    writer_signals = before;
    self.is_writer = true;
    return true;
}

void erg_sde_unlock_write(void)
{
    sigset_t before = writer_signals;

    self.is_writer = false;
    pthread_rwlock_unlock(&registry_lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void *erg_sde_alloc(size_t size, size_t align)
{
    enum {
        ARENA_ALIGN = 16
    };
    sigset_t before;

    block_signals(&before);
    pthread_mutex_lock(&arena_lock);
    char *memory = erg_arena_alloc(&arena, size + (align > ARENA_ALIGN ? align - ARENA_ALIGN : 0));
    pthread_mutex_unlock(&arena_lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return memory ? memory + (-(uintptr_t)memory & (align - 1)) : NULL;
}

void erg_sde_prefault(void *pages, size_t size)
{
    const int populate_write = 23; /* Linux 5.14; earlier ones refuse it, and fault as usual */
    int saved = errno;

    madvise(pages, size, populate_write);
    errno = saved;
}

void erg_sde_mutex_init(struct erg_sde_mutex *mutex)
{
    pthread_mutex_init(&mutex->mutex, NULL);
    mutex->next = mutexes;
    mutexes = mutex;
}

static void before_fork(void)
{
    self.is_forking = erg_sde_lock_write();
    if (!self.is_forking)
        return;
    forking_process = getpid();
    for (struct erg_sde_mutex *each = mutexes; each; each = each->next)
        pthread_mutex_lock(&each->mutex);
    pthread_mutex_lock(&arena_lock);
}

static void after_fork(void)
{
    if (!self.is_forking)
        return;
    self.is_forking = false;
    pthread_mutex_unlock(&arena_lock);
    for (struct erg_sde_mutex *each = mutexes; each; each = each->next)
        pthread_mutex_unlock(&each->mutex);
    erg_sde_unlock_write();
}

static void after_fork_in_child(void)
{
    if (self.is_forking) {
        /* The lock knows its writer by thread id, and counts waiters that are not in the child. */
        pthread_rwlock_unlock(&registry_lock);
        pthread_rwlock_init(&registry_lock, NULL);
        pthread_rwlock_wrlock(&registry_lock);
        erg_sde_forget_listeners();
    }
    after_fork();
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}
