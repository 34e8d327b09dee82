#include "compat/papi/regions/log.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"

enum {
    BLOCK_BYTES = 64 << 10,
    WHOLE_PAGES = 512,   /* this many records of any size fill pages, which are quicker to write */
    KEPT_BYTES = 4 << 10 /* an ended thread's records stay in memory up to this size */
};

struct erg_papi_block {
    char *memory; /* if the file would not take it */
    off_t offset;
    size_t size;
};

static struct scratch {
    pthread_mutex_t lock;
    const char *folder;
    bool was_opened, has_warned;
    int fd;
    struct stat identity;
    off_t size;
} scratch = {.lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1};

void erg_papi_log_use_folder(const char *folder)
{
    scratch.folder = folder;
}

/* The program may have closed our descriptor, and opened a file of its own under that number. */
static bool scratch_is_ours(void)
{
    struct stat now;

    return scratch.fd >= 0 && fstat(scratch.fd, &now) == 0 &&
           now.st_dev == scratch.identity.st_dev && now.st_ino == scratch.identity.st_ino &&
           now.st_nlink == 0;
}

void erg_papi_log_forked(void)
{
    if (scratch_is_ours())
        erg_close(scratch.fd);
    scratch = (struct scratch){.lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1};
}

static void open_scratch(void)
{
    char path[PATH_MAX];

    erg_path_join(path, scratch.folder, ".papi_hl_scratch.XXXXXX");
    scratch.fd = mkostemp(path, O_CLOEXEC);
    if (scratch.fd >= 0) {
        unlink(path);
        fstat(scratch.fd, &scratch.identity);
    }
    scratch.was_opened = true;
}

/* Writing past the limit on file size would raise a signal that ends the program. */
static bool write_at(const void *data, size_t size, off_t offset)
{
    struct rlimit limit;

    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)offset + size <= limit.rlim_cur &&
           scratch_is_ours() && pwrite(scratch.fd, data, size, offset) == (ssize_t)size;
}

static bool write_block(const char *bytes, struct erg_papi_block *block)
{
    pthread_mutex_lock(&scratch.lock);
    if (!scratch.was_opened)
        open_scratch();
    block->offset = scratch.size;
    scratch.size += (off_t)block->size;
    pthread_mutex_unlock(&scratch.lock);
    if (write_at(bytes, block->size, block->offset))
        return true;
    if (!__atomic_exchange_n(&scratch.has_warned, true, __ATOMIC_RELAXED))
        erg_say("cannot write a scratch file in %s, so PAPI's regions stay in memory",
                scratch.folder);
    return false;
}

void erg_papi_log_init(struct erg_papi_log *log, unsigned value_count)
{
    size_t size = sizeof(struct erg_papi_record) + value_count * sizeof(long long);

    *log = (struct erg_papi_log){.record_size = size,
                                 .per_block =
                                     ERG_MAX(BLOCK_BYTES / size / WHOLE_PAGES, 1) * WHOLE_PAGES,
                                 .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
}

/* Leaves the newest block's memory for the next one, unless the file would not take it. */
static bool retire_newest(struct erg_papi_log *log)
{
    size_t index = log->first / log->per_block;
    struct erg_papi_block *blocks = realloc(log->blocks, (index + 1) * sizeof *blocks);

    if (!blocks)
        return false;
    log->blocks = blocks;
    blocks[index] = (struct erg_papi_block){.size = (log->count - log->first) * log->record_size};
    if (!write_block(log->newest, &blocks[index])) {
        blocks[index].memory = log->newest;
        log->newest = NULL;
    }
    log->first = log->limit = log->count;
    return true;
}

bool erg_papi_log_turn_block(struct erg_papi_log *log)
{
    int saved = errno, cancel;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
    pthread_mutex_lock(&log->lock);
    bool has_room = log->count == log->first || retire_newest(log);
    if (has_room && !log->newest)
        has_room = (log->newest = malloc(log->per_block * log->record_size));
    if (has_room)
        log->limit = log->first + log->per_block;
    pthread_mutex_unlock(&log->lock);
    pthread_setcancelstate(cancel, NULL);
    errno = saved;
    return has_room;
}

void erg_papi_log_rewrite(struct erg_papi_log *log, uint64_t index,
                          const struct erg_papi_record *record)
{
    const struct erg_papi_block *block = &log->blocks[index / log->per_block];
    size_t within = index % log->per_block * log->record_size;
    int saved = errno, cancel;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
    pthread_mutex_lock(&log->lock);
    if (block->memory)
        memcpy(block->memory + within, record, log->record_size);
    else
        write_at(record, log->record_size, block->offset + (off_t)within);
    pthread_mutex_unlock(&log->lock);
    pthread_setcancelstate(cancel, NULL);
    errno = saved;
}

void erg_papi_log_finish(struct erg_papi_log *log)
{
    size_t used = (log->count - log->first) * log->record_size;

    pthread_mutex_lock(&log->lock);
    if (used > KEPT_BYTES && retire_newest(log))
        used = 0;
    char *kept = malloc(ERG_MAX(used, 1));
    if (kept && log->newest) {
        memcpy(kept, log->newest, used);
        free(log->newest);
        log->newest = kept;
    } else {
        free(kept);
    }
    pthread_mutex_unlock(&log->lock);
}

const struct erg_papi_record *erg_papi_window_at(struct erg_papi_window *window, uint64_t index)
{
    const struct erg_papi_log *log = window->log;

    if (index >= log->first)
        return erg_papi_log_at(log, index);
    uint64_t number = index / log->per_block;
    const struct erg_papi_block *block = &log->blocks[number];
    size_t within = index % log->per_block * log->record_size;
    if (block->memory)
        return (const struct erg_papi_record *)(block->memory + within);
    if (window->block_plus_1 != number + 1) {
        window->block_plus_1 = 0;
        if (!window->bytes)
            window->bytes = malloc(log->per_block * log->record_size);
        if (!window->bytes || !scratch_is_ours() ||
            pread(scratch.fd, window->bytes, block->size, block->offset) != (ssize_t)block->size)
            return NULL;
        window->block_plus_1 = number + 1;
    }
    return (const struct erg_papi_record *)(window->bytes + within);
}
