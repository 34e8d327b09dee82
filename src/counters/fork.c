#include "counters/fork.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

#include "base/memory.h"

#ifndef MADV_WIPEONFORK
#define MADV_WIPEONFORK 18
#endif

unsigned *erg_fork_epoch_word;
static unsigned word_of_old_kernels, latest_epoch;

void *erg_pages_alloc_wiped_on_fork(size_t size)
{
    int saved = errno;
    void *pages = erg_pages_alloc(size);

    if (pages && madvise(pages, size, MADV_WIPEONFORK) != 0) {
        erg_pages_free(pages, size);
        pages = NULL;
    }
    errno = saved;
    return pages;
}

static void wipe(void)
{
    word_of_old_kernels = 0;
}

static void place_word(void)
{
    unsigned *word = erg_pages_alloc_wiped_on_fork(sizeof *word);

    if (!word)
        pthread_atfork(NULL, NULL, wipe);
    ERG_PUBLISH(erg_fork_epoch_word, word ? word : &word_of_old_kernels);
}

unsigned erg_fork_epoch(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, place_word);
    unsigned epoch = ERG_LOAD(*erg_fork_epoch_word);
    if (epoch != 0)
        return epoch;
    unsigned next = __atomic_add_fetch(&latest_epoch, 1, __ATOMIC_RELAXED);
    bool won = __atomic_compare_exchange_n(erg_fork_epoch_word, &epoch, next, false,
                                           __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return won ? next : epoch;
}
