/* Takes a known number of page faults in each of two regions; "many" runs on two threads. */
#include <ergon.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void fault(const char *region, size_t pages)
{
    size_t page = sysconf(_SC_PAGESIZE);
    volatile char *memory =
        mmap(NULL, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        abort();
    madvise((void *)memory, pages * page, MADV_NOHUGEPAGE);
    ergon_begin(region);
    for (size_t i = 0; i < pages; i++)
        memory[i * page] = 1;
    ergon_end(region);
}

static void *work(void *unused)
{
    fault("many", 2000);
    return unused;
}

int main(void)
{
    pthread_t thread;

    fault("few", 500);
    if (pthread_create(&thread, NULL, work, NULL) != 0)
        return 1;
    work(NULL);
    return pthread_join(thread, NULL);
}
