/*
 * A file that is kept open and read again and again. The kernel's files cost one system call a
 * read. An ordinary file, as in a replayed tree, is also followed when it is replaced or removed.
 * Failure is -1 or false, with errno.
 */
#ifndef ERG_SOURCES_FILES_LIVE_FILE_H
#define ERG_SOURCES_FILES_LIVE_FILE_H

#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/own_reads.h"
#include "counters/source.h"

struct erg_live_file {
    int fd;
    bool is_ordinary;   /* not the kernel's, so another program may be rewriting it */
    bool is_distrusted; /* the measured program may have closed fd, or reused its number */
    const char *path;   /* with the root; NULL for a descriptor that was adopted */
    dev_t device;
    ino_t inode;
    uint64_t changed_ns,
        looked_ns; /* its ctime when its path was last looked up, and when that was */
};

/* path is under ERGON_SYSROOT. After a failure, only file->path is of use. */
bool erg_live_file_open(struct erg_live_file *file, struct erg_batch *batch, const char *path);

/* Takes over a descriptor that has no path and no offsets, such as perf's. */
void erg_live_file_adopt(struct erg_live_file *file, struct erg_batch *batch, int fd);

void erg_live_file_close(struct erg_live_file *file);

/* Makes fd the file that the path names now. The reads do it themselves. */
bool erg_live_file_follow(struct erg_live_file *file);

ssize_t erg_live_file_read(struct erg_live_file *file, void *data, size_t size, off_t offset);

/*
 * pread, but past any interposed one and no cancellation point. It is inlined because the return
 * from each function that a system call was made in is mispredicted.
 */
ERG_INLINE ssize_t erg_raw_pread(int fd, char *data, size_t size, size_t offset)
{
#if defined(__x86_64__)
    register size_t fourth __asm__("r10") = offset;
    long result = SYS_pread64;

    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(fd), "S"(data), "d"(size), "r"(fourth)
                     : "rcx", "r11", "memory");
    if (ERG_LIKELY(result >= 0))
        return result;
    errno = (int)-result;
    return -1;
#else
    return syscall(SYS_pread64, fd, data, size, offset);
#endif
}

/* The whole text, terminated. errno is EFBIG if it does not fit. */
ERG_INLINE ssize_t erg_live_file_read_text(struct erg_live_file *file, char *text, size_t size)
{
    /* The kernel hands out a long table in pieces of about a page, so a shorter piece is the last.
     */
    const ssize_t short_piece = 2048;
    size_t used = 0;
    ssize_t piece;

    if (ERG_UNLIKELY(file->is_ordinary || file->is_distrusted) && !erg_live_file_follow(file))
        return -1;
    do {
        piece = erg_own_read(erg_raw_pread(file->fd, text + used, size - 1 - used, used));
        if (piece < 0)
            return -1;
        used += piece;
        if (used == size - 1) {
            errno = EFBIG;
            return -1;
        }
    } while (piece >= short_piece);
    text[used] = '\0';
    return (ssize_t)used;
}

/* Whether it was written to within that time. */
bool erg_live_file_is_fresh(const struct erg_live_file *file, unsigned ms);

#endif
