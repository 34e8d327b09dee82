/* One perf descriptor, in a process that may close it behind our back and reuse its number. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "base/file.h"
#include "sources/perf/batch.h"

int erg_perf_open(struct perf_event_attr *attr, int pid, int cpu, int leader)
{
    attr->size = sizeof *attr;
    int fd = (int)syscall(SYS_perf_event_open, attr, pid, cpu, leader, PERF_FLAG_FD_CLOEXEC);

    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    /* A program that closed a standard stream expects its next open to take that number. */
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    erg_close(fd);
    return moved;
}

void erg_perf_adapt_to_arm(struct perf_event_attr *attr, bool wants_user_reads)
{
#if defined(__aarch64__)
    attr->config1 |= wants_user_reads ? 2 : 0;
    /*
     * Otherwise the driver overlooks a disabled leader when it checks that a group fits. If an exec
     * does enable it, no reading changes: each counts from the set's start to its stop.
     */
    attr->enable_on_exec |= attr->disabled;
#else
    (void)attr;
    (void)wants_user_reads;
#endif
}

bool erg_perf_part_is_ours(struct erg_perf_part *part)
{
    uint64_t id = 0;

    /* The request's number is perf's alone, so any other file just refuses it. */
    if (ioctl(part->fd, PERF_EVENT_IOC_ID, &id) == 0 && id == part->id)
        return true;
    part->group->is_lost = true;
    return false;
}

bool erg_perf_part_control(struct erg_perf_part *part, unsigned long request, const void *argument)
{
    return erg_perf_part_is_ours(part) && ioctl(part->fd, request, argument) == 0;
}

void erg_perf_part_map(struct erg_perf_part *part)
{
    void *page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, part->fd, 0);

    part->page = page == MAP_FAILED ? NULL : page;
    if (part->page && !part->page->cap_user_rdpmc)
        erg_perf_part_unmap(part);
}

void erg_perf_part_unmap(struct erg_perf_part *part)
{
    erg_pages_free((void *)part->page, getpagesize());
    part->page = NULL;
}

void erg_perf_part_close(struct erg_perf_part *part, bool is_forked)
{
    erg_unlisten(&part->listener);
    /* A child never got the page, and may have something else at its address. */
    if (!is_forked)
        erg_perf_part_unmap(part);
    if (erg_perf_part_is_ours(part))
        erg_close(part->fd);
}
