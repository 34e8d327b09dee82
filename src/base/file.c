#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/own_reads.h"
#include "base/text.h"

ssize_t erg_read_file(const char *path, char *text, size_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    size_t used = 0;
    ssize_t count = 0;

    text[0] = '\0';
    if (fd < 0)
        return -1;
    while (used < size - 1) {
        count = erg_own_setup_read(read(fd, text + used, size - 1 - used));
        if (count > 0)
            used += count;
        else if (count == 0 || errno != EINTR)
            break;
    }
    text[used] = '\0';
    erg_close(fd);
    return count < 0 ? -1 : (ssize_t)used;
}

bool erg_write_all(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(fd, (const char *)data + done, size - done);

        if (count >= 0)
            done += count;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

void erg_close(int fd)
{
    int saved = errno;

    if (fd >= 0)
        close(fd);
    errno = saved;
}

bool erg_list_folder(const char *path, erg_entry_visitor *visit, void *context)
{
    _Alignas(struct dirent64) char entries[4096];
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool more = true;
    long size = 0;

    if (fd < 0)
        return false;
    while (more && (size = syscall(SYS_getdents64, fd, entries, sizeof entries)) > 0) {
        for (long at = 0; more && at < size;) {
            unsigned short length;
            const char *name = entries + at + offsetof(struct dirent64, d_name);

            memcpy(&length, entries + at + offsetof(struct dirent64, d_reclen), sizeof length);
            if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
                more = visit(name, context);
            at += length;
        }
    }
    erg_close(fd);
    return size >= 0;
}

static bool close_if_inherited(const char *name, void *context)
{
    const int *first_and_kept = context;
    int fd = (int)strtol(name, NULL, 10);

    /* Ergon opens all its own, the listing's too, to be closed on exec. */
    if (fd >= first_and_kept[0] && fd != first_and_kept[1] && fcntl(fd, F_GETFD) == 0)
        close(fd);
    return true;
}

void erg_close_inherited(int first, int kept)
{
    erg_list_folder("/proc/self/fd", close_if_inherited, (int[]){first, kept});
}

const char *erg_path_join(char *path, const char *folder, const char *name)
{
    if (!erg_format(path, PATH_MAX, "%s/%s", folder, name))
        path[0] = '\0';
    return path;
}
