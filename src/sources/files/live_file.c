#include "sources/files/live_file.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/sysroot.h"
#include "sources/files/own_reads.h"

/* The kernel hands out a long table in pieces of about a page, so a shorter piece is the last. */
enum {
    SHORT_PIECE = 2048
};

struct erg_own_reads erg_own_reads;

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

/* Makes fd the file that the path names now. */
static ERG_NOINLINE bool follow(struct erg_live_file *file)
{
    struct stat status;

    forget_if_taken(file);
    if (file->is_ordinary && (stat(file->path, &status) != 0 || !is_same(file, &status)))
        erg_live_file_close(file);
    return file->fd >= 0 || !file->path || open_path(file);
}

ERG_INLINE bool is_ready(struct erg_live_file *file)
{
    return ERG_LIKELY(!file->is_ordinary && !file->is_distrusted) || follow(file);
}

ssize_t erg_live_file_read(struct erg_live_file *file, void *data, size_t size, off_t offset)
{
    if (!is_ready(file))
        return -1;
    return erg_own_read(file->path ? pread(file->fd, data, size, offset)
                                   : read(file->fd, data, size));
}

ssize_t erg_live_file_read_text(struct erg_live_file *file, char *text, size_t size)
{
    size_t used = 0;
    ssize_t piece;

    if (!is_ready(file))
        return -1;
    do {
        piece = erg_own_read(pread(file->fd, text + used, size - 1 - used, (off_t)used));
        if (piece < 0)
            return -1;
        used += piece;
        if (used == size - 1) {
            errno = EFBIG;
            return -1;
        }
    } while (piece >= SHORT_PIECE);
    text[used] = '\0';
    return (ssize_t)used;
}

bool erg_live_file_is_fresh(const struct erg_live_file *file, unsigned ms)
{
    struct stat status;

    if (fstat(file->fd, &status) != 0)
        return false;
    uint64_t written = (uint64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
    return erg_clock_ns(CLOCK_REALTIME) < written + (uint64_t)ms * 1000000;
}
