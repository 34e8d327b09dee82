/* Reading the events that are numbers in text files. */
#include "sources/files/values.h"

#include <string.h>
#include <unistd.h>

#include "base/own_reads.h"
#include "base/text.h"
#include "sources/files/live_file.h"
#include "sources/files/table.h"
#include "sources/files/tally.h"

enum {
    SMALL_TEXT = 1024, /* for a file without rows */
    LARGE_TEXT = 64 << 10,
    LARGEST_TEXT = 64 << 20,
    REWRITE_MS = 250,     /* the longest wait for a program to finish rewriting a file */
    FIRST_REWRITE_MS = 20 /* the same before it is known whether its text ends in a newline */
};

struct slot {
    struct slot *next; /* in the same file */
    struct erg_counter *counter;
    const char *row;  /* or NULL */
    const char *word; /* where the last read looked for the number, or NULL */
    ssize_t newline;  /* the offset of the one before its row, when that was last found */
    uint64_t number;
    bool has_number, is_level;
    struct erg_value_rule rule;
    struct erg_tally tally;
    struct erg_error *why;
    const char *told_doubt; /* the one that `why` holds, or NULL */
};

struct erg_value_file {
    struct erg_value_file *next;
    struct slot *slots;
    struct erg_live_file live;
    char *text;
    size_t size;
    ssize_t length; /* of the last read, or -1 */
    int failure;    /* then its errno */
    bool was_read, had_newline;
    bool is_ours;             /* it describes this very process, so it counts our own reads */
    struct erg_own_reads own; /* just before the last read */
    char path[];              /* without the root */
};

static bool starts_with_row(const char *text)
{
    const char *word = erg_table_word(text, 1, true);

    return word && *word >= '0' && *word <= '9';
}

/* A row mostly stays where it was. */
static const char *find_row(const struct erg_value_file *file, struct slot *slot)
{
    const char *text = file->text, *row = NULL;

    if (slot->newline < file->length && text[slot->newline] == '\n')
        row = erg_table_row(text + slot->newline + 1, slot->row);
    if (!row && (row = erg_table_row(text, slot->row))) {
        const char *newline = memrchr(text, '\n', row - text);

        slot->newline = newline ? newline - text : 0;
    }
    return row;
}

ERG_INLINE void parse(const struct erg_value_file *file, struct slot *slot)
{
    const char *text = file->length > 0 ? file->text : NULL;

    if (text && slot->row) {
        text = find_row(file, slot);
        if (!text && slot->rule.absent_row_is_zero) {
            /* Only in what is a table at all: its first row has a number. */
            slot->word = file->text;
            slot->number = 0;
            slot->has_number = starts_with_row(file->text);
            return;
        }
    }
    slot->word = text ? erg_table_word(text, slot->rule.column, slot->row) : NULL;
    slot->has_number = slot->word && erg_table_number(slot->word, slot->is_level, &slot->number);
}

ERG_INLINE void fetch_inline(struct erg_value_file *file)
{
    if (file->is_ours) {
        file->own.calls = ERG_LOAD(erg_own_reads.calls);
        file->own.bytes = ERG_LOAD(erg_own_reads.bytes);
    }
    file->length = erg_live_file_read_text(&file->live, file->text, file->size);
    if (file->length < 0)
        file->failure = errno;
    for (struct slot *slot = file->slots; slot; slot = slot->next)
        parse(file, slot);
}

static ERG_NOINLINE void fetch(struct erg_value_file *file)
{
    fetch_inline(file);
}

static bool ends_in_newline(const struct erg_value_file *file)
{
    return file->length > 0 && file->text[file->length - 1] == '\n';
}

/* How long the text is given to become whole. */
static unsigned patience_ms(const struct erg_value_file *file)
{
    if (file->length < 0 || ends_in_newline(file))
        return 0;
    if (file->length == 0 || file->had_newline)
        return REWRITE_MS;
    return file->was_read ? 0 : FIRST_REWRITE_MS;
}

static bool has_fallen(const struct erg_value_file *file)
{
    for (const struct slot *slot = file->slots; slot; slot = slot->next) {
        if (slot->has_number && slot->tally.has_begun && slot->number < slot->tally.last)
            return true;
    }
    return false;
}

/* An ordinary file may be caught while it is rewritten. Half a number would pass for a wrap. */
static ERG_NOINLINE void settle(struct erg_value_file *file)
{
    if (has_fallen(file)) {
        erg_sleep_ms(1);
        fetch(file);
    }
    for (unsigned waited = 0;
         waited < patience_ms(file) && erg_live_file_is_fresh(&file->live, patience_ms(file));
         waited++) {
        erg_sleep_ms(1);
        fetch(file);
    }
    if (file->length > 0) {
        file->was_read = true;
        file->had_newline = ends_in_newline(file);
    }
}

static ergon_status_t explain_errno(const struct erg_value_file *file, int number,
                                    struct erg_error *error)
{
    const char *path = file->live.path;

    if (number == EACCES || number == EPERM) {
        if (erg_starts_with(file->path, "/proc/"))
            return erg_fail(error, ERGON_DENIED, "this user has no permission to read %s", path);
        return erg_fail(error, ERGON_DENIED,
                        "this user has no permission to read %s; to allow it: sudo chmod a+r %s",
                        path, path);
    }
    if (number == ENOENT || number == ENODEV || number == ESRCH)
        return erg_fail(error, ERGON_UNAVAILABLE, "%s is gone", path);
    errno = number;
    erg_error_set_errno(error, "cannot read %s", path);
    return number == ENOMEM ? ERGON_NO_MEMORY : ERGON_UNAVAILABLE;
}

static ergon_status_t explain_missing_number(const struct erg_value_file *file,
                                             const struct slot *slot, struct erg_error *error)
{
    const char *path = file->live.path;
    char line[40], shown[48];

    if (file->length < 0)
        return explain_errno(file, file->failure, error);
    if (!erg_table_word(file->text, 0, false))
        return erg_fail(error, ERGON_UNAVAILABLE, "%s is empty", path);
    if (!slot->word && slot->row)
        return erg_fail(error, ERGON_UNAVAILABLE, "%s has no value for '%s'", path, slot->row);
    if (!slot->word)
        return erg_fail(error, ERGON_UNAVAILABLE, "%s has fewer than %d values", path,
                        slot->rule.column + 1);
    erg_format(line, sizeof line, "%.*s", (int)strcspn(slot->word, "\n"), slot->word);
    erg_printable(shown, sizeof shown, line);
    return erg_fail(error, ERGON_UNAVAILABLE, "%s holds '%s' instead of a %s", path, shown,
                    slot->is_level ? "number" : "count");
}

static bool is_saturated(const struct slot *slot)
{
    return slot->rule.saturates && slot->number == (UINT64_C(1) << slot->rule.saturates) - 1;
}

static ERG_NOINLINE void give_cause(const struct erg_value_file *file, struct slot *slot)
{
    enum erg_quality quality = ERG_UNAVAILABLE;
    const char *told_doubt = slot->told_doubt;

    slot->told_doubt = NULL;
    if (slot->tally.is_lost || (slot->has_number && slot->tally.quality != ERG_MEASURED)) {
        quality = slot->tally.quality;
        slot->told_doubt = slot->tally.doubt;
        /* An idle counter is in doubt at every read, and wording that costs half a pread. */
        if (told_doubt != slot->tally.doubt)
            erg_error_set(slot->why, ERGON_UNAVAILABLE, "the counter in %s %s", file->live.path,
                          slot->tally.doubt);
    } else if (slot->has_number) {
        erg_error_set(slot->why, ERGON_UNAVAILABLE,
                      "the %d-bit counter in %s is saturated and counts no further; "
                      "to clear it: sudo perfquery -R",
                      slot->rule.saturates, file->live.path);
    } else {
        explain_missing_number(file, slot, slot->why);
    }
    slot->counter->sample = (struct erg_sample){.quality = quality, .cause = slot->why->text};
}

/* Another thread's read may be counted by the kernel and not yet by us, so this can seem to fall.
 */
static uint64_t without_own_reads(const struct erg_value_file *file, const struct slot *slot)
{
    uint64_t own = slot->rule.less == ERG_LESS_OWN_CALLS ? file->own.calls : file->own.bytes;
    uint64_t rest = slot->number - own;

    return slot->tally.has_begun && (int64_t)(rest - slot->tally.last) < 0 ? slot->tally.last
                                                                           : rest;
}

ERG_INLINE void deliver(const struct erg_value_file *file, struct slot *slot)
{
    uint64_t number = slot->number;

    if (slot->has_number && !slot->is_level) {
        if (slot->rule.less && file->is_ours)
            number = without_own_reads(file, slot);
        erg_tally_take(&slot->tally, number, erg_tally_now(&slot->tally));
        number = slot->tally.total;
    }
    if (ERG_UNLIKELY(!slot->has_number || slot->tally.quality != ERG_MEASURED ||
                     is_saturated(slot))) {
        give_cause(file, slot);
        return;
    }
    if (slot->rule.taken_from)
        number = slot->rule.taken_from - number;
    slot->counter->sample.value.integer = (int64_t)(number * slot->rule.factor);
}

void erg_values_read(struct erg_batch *batch)
{
    const struct erg_values *values = batch->state;

    for (struct erg_value_file *file = values->files; file; file = file->next) {
        fetch_inline(file);
        if (ERG_UNLIKELY(file->live.is_ordinary))
            settle(file);
        for (struct slot *slot = file->slots; slot; slot = slot->next)
            deliver(file, slot);
    }
}

/* A path in /proc/self means the set's target. */
static const char *target_path(char *buffer, size_t size, const struct erg_batch *batch,
                               const struct erg_event *event)
{
    const struct erg_set_options *options = batch->options;
    bool has_id = options->target == ERG_TARGET_PROCESS || options->target == ERG_TARGET_THREAD;

    if (event->scope != ERG_SCOPE_PROCESS || !has_id || options->id == 0 || options->id == getpid())
        return event->path;
    return erg_text_in(buffer, size, "/proc/%d%s", options->id, event->path + strlen("/proc/self"));
}

/* A table gets room to grow in, since reads never allocate. */
static bool make_room(struct erg_value_file *file, struct erg_arena *arena, bool is_table)
{
    for (file->size = is_table ? LARGE_TEXT : SMALL_TEXT;; file->size *= 4) {
        file->text = erg_arena_alloc(arena, file->size);
        if (!file->text)
            return false;
        if (!is_table || file->size >= LARGEST_TEXT)
            return true;
        ssize_t length = erg_live_file_read_text(&file->live, file->text, file->size);
        if (length < 0 ? errno != EFBIG : (size_t)length < file->size / 2)
            return true;
    }
}

static ergon_status_t open_file(struct erg_batch *batch, const char *path, bool is_table,
                                struct erg_value_file **opened, struct erg_error *error)
{
    struct erg_value_file *file = erg_arena_alloc(batch->arena, sizeof *file + strlen(path) + 1);

    if (!file)
        return erg_fail(error, ERGON_NO_MEMORY, "out of memory");
    memcpy(file->path, path, strlen(path) + 1);
    if (!erg_live_file_open(&file->live, batch, path)) {
        if (errno == ENOENT)
            return erg_fail(error, ERGON_UNAVAILABLE, "there is no %s", file->live.path);
        return explain_errno(file, errno, error);
    }
    if (!make_room(file, batch->arena, is_table)) {
        erg_live_file_close(&file->live);
        return erg_fail(error, ERGON_NO_MEMORY, "out of memory");
    }
    file->is_ours = !file->live.is_ordinary && erg_starts_with(path, "/proc/self/");
    *opened = file;
    return ERGON_OK;
}

static struct slot *new_slot(struct erg_arena *arena, struct erg_counter *counter)
{
    struct slot *slot = erg_arena_alloc(arena, sizeof *slot);
    struct erg_error *why = erg_arena_alloc(arena, sizeof *why);
    const char *row = counter->event.path + strlen(counter->event.path) + 1;

    if (!slot || !why)
        return NULL;
    *slot = (struct slot){.counter = counter,
                          .row = *row ? row : NULL,
                          .is_level = counter->event.is_level,
                          .why = why};
    memcpy(&slot->rule, counter->event.code, sizeof slot->rule);
    slot->rule.factor = ERG_MAX(slot->rule.factor, 1);
    slot->tally = (struct erg_tally){.range = slot->rule.range,
                                     .most_rate = slot->rule.most_rate,
                                     .standstill = slot->rule.standstill};
    return slot;
}

/* An event is added only if its number can be read now. */
static ergon_status_t join(struct erg_value_file *file, struct slot *slot, struct erg_error *error)
{
    slot->next = file->slots;
    file->slots = slot;
    slot->tally.is_replayed = file->live.is_ordinary;
    if (slot->rule.less && file->is_ours)
        ERG_STORE(erg_own_reads.are_wanted, true);
    fetch(file);
    if (file->live.is_ordinary)
        settle(file);
    if (slot->has_number)
        return ERGON_OK;
    file->slots = slot->next;
    return explain_missing_number(file, slot, error);
}

ergon_status_t erg_values_add(struct erg_batch *batch, struct erg_counter *counter,
                              struct erg_error *error)
{
    struct erg_values *values = batch->state;
    struct erg_value_file **place = &values->files;
    struct slot *slot = new_slot(batch->arena, counter);
    char buffer[sizeof counter->event.path + 16];
    const char *path = target_path(buffer, sizeof buffer, batch, &counter->event);

    if (!slot)
        return erg_fail(error, ERGON_NO_MEMORY, "out of memory");
    while (*place && strcmp((*place)->path, path) != 0)
        place = &(*place)->next;
    ergon_status_t status = *place ? ERGON_OK : open_file(batch, path, slot->row, place, error);
    if (!*place)
        return status;
    status = join(*place, slot, error);
    if (status == ERGON_OK) {
        erg_tally_demand_polls(&slot->tally, &batch->poll_ms);
    } else if (!(*place)->slots) {
        erg_live_file_close(&(*place)->live);
        *place = NULL;
    }
    return status;
}

ergon_status_t erg_values_start(struct erg_batch *batch, struct erg_error *error)
{
    const struct erg_values *values = batch->state;

    (void)error;
    for (struct erg_value_file *file = values->files; file; file = file->next) {
        for (struct slot *slot = file->slots; slot; slot = slot->next)
            erg_tally_begin_again(&slot->tally);
    }
    return ERGON_OK;
}

void erg_values_close(struct erg_batch *batch)
{
    struct erg_values *values = batch->state;

    for (struct erg_value_file *file = values->files; file; file = file->next)
        erg_live_file_close(&file->live);
    values->files = NULL;
}
