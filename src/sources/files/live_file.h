/*
 * A file that is kept open and read again and again. The kernel's files cost one system call a
 * read. An ordinary file, as in a replayed tree, is also followed when it is replaced or removed.
 * Failure is -1 or false, with errno.
 */
#ifndef ERG_SOURCES_FILES_LIVE_FILE_H
#define ERG_SOURCES_FILES_LIVE_FILE_H

#include <stdbool.h>
#include <sys/types.h>

#include "counters/source.h"

struct erg_live_file {
    int fd;
    bool is_ordinary;   /* not the kernel's, so another program may be rewriting it */
    bool is_distrusted; /* the measured program may have closed fd, or reused its number */
    const char *path;   /* with the root; NULL for a descriptor that was adopted */
    dev_t device;
    ino_t inode;
};

/* path is under ERGON_SYSROOT. After a failure, only file->path is of use. */
bool erg_live_file_open(struct erg_live_file *file, struct erg_batch *batch, const char *path);

/* Takes over a descriptor that has no path and no offsets, such as perf's. */
void erg_live_file_adopt(struct erg_live_file *file, struct erg_batch *batch, int fd);

void erg_live_file_close(struct erg_live_file *file);

ssize_t erg_live_file_read(struct erg_live_file *file, void *data, size_t size, off_t offset);

/* The whole text, terminated. errno is EFBIG if it does not fit. */
ssize_t erg_live_file_read_text(struct erg_live_file *file, char *text, size_t size);

/* Whether it was written to within that time. */
bool erg_live_file_is_fresh(const struct erg_live_file *file, unsigned ms);

#endif
