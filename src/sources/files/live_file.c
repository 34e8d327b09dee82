#include "sources/files/live_file.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/own_reads.h"
#include "base/sysroot.h"

#define LOOK_UP_NS 100000000

static bool is_same(const struct erg_live_file *file, const struct stat *status)
{
    return status->st_dev == file->device && status->st_ino == file->inode;
}

static bool is_kernels(int fd)
{
    struct statfs system;

    return fstatfs(fd, &system) == 0 &&
           (system.f_type == SYSFS_MAGIC || system.f_type == PROC_SUPER_MAGIC ||
            system.f_type == DEBUGFS_MAGIC);
}

static bool hold(struct erg_live_file *file, int fd)
{
    struct stat status;

    file->fd = fd;
    if (fd < 0 || fstat(fd, &status) != 0)
        return false;
    file->device = status.st_dev;
    file->inode = status.st_ino;
    file->is_ordinary = file->path && S_ISREG(status.st_mode) && !is_kernels(fd);
    return true;
}

static bool open_path(struct erg_live_file *file)
{
    return hold(file, open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

bool erg_live_file_open(struct erg_live_file *file, struct erg_batch *batch, const char *path)
{
    char rooted[PATH_MAX];
    const char *kept = erg_arena_copy(batch->arena, erg_sys_path(rooted, "%s", path));

    *file = (struct erg_live_file){
        .fd = -1, .is_distrusted = batch->options->distrust_descriptors, .path = kept ? kept : ""};
    if (!kept)
        errno = ENOMEM;
    return kept && open_path(file);
}

void erg_live_file_adopt(struct erg_live_file *file, struct erg_batch *batch, int fd)
{
    *file = (struct erg_live_file){.is_distrusted = batch->options->distrust_descriptors};
    hold(file, fd);
}

static void forget_if_taken(struct erg_live_file *file)
{
    struct stat status;

    if (file->is_distrusted && (fstat(file->fd, &status) != 0 || !is_same(file, &status)))
        file->fd = -1;
}

void erg_live_file_close(struct erg_live_file *file)
{
    forget_if_taken(file);
    erg_close(file->fd);
    file->fd = -1;
}

static uint64_t nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* Looking up a path is dear. It is needed when the file changes, and now and then for its folders.
 */
static bool is_still_at_path(struct erg_live_file *file)
{
    uint64_t now_ns = erg_clock_ns(CLOCK_MONOTONIC_COARSE);
    struct stat status;

    if (fstat(file->fd, &status) != 0 || status.st_nlink == 0)
        return false;
    if (nanoseconds(status.st_ctim) == file->changed_ns && now_ns - file->looked_ns < LOOK_UP_NS)
        return true;
    file->changed_ns = nanoseconds(status.st_ctim);
    file->looked_ns = now_ns;
    return stat(file->path, &status) == 0 && is_same(file, &status);
}

bool erg_live_file_follow(struct erg_live_file *file)
{
    forget_if_taken(file);
    if (file->is_ordinary && !is_still_at_path(file))
        erg_live_file_close(file);
    return file->fd >= 0 || !file->path || open_path(file);
}

ssize_t erg_live_file_read(struct erg_live_file *file, void *data, size_t size, off_t offset)
{
    if (!erg_live_file_follow(file))
        return -1;
    return erg_own_read(file->path ? pread(file->fd, data, size, offset)
                                   : read(file->fd, data, size));
}

bool erg_live_file_is_fresh(const struct erg_live_file *file, unsigned ms)
{
    struct stat status;

    return fstat(file->fd, &status) == 0 &&
           erg_clock_ns(CLOCK_REALTIME) < nanoseconds(status.st_mtim) + (uint64_t)ms * 1000000;
}
