#include "compat/papi/regions/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "compat/papi/abi.h"
#include "compat/papi/clocks.h"
#include "compat/papi/regions/columns.h"
#include "compat/papi/regions/session.h"
#include "hardware/processor.h"

/* Before the events come two columns of elapsed time. */
enum {
    CYCLES = -2,
    NANOSECONDS = -1,
    VALUE_SIZE = 32
};

struct writer {
    FILE *file;
    int depth;
    bool is_first; /* in the innermost object */
    double ns_per_tick, cycles_per_tick;
};

/* A pass over one thread's records. */
struct walk {
    const struct erg_papi_regions *thread;
    struct erg_papi_window window, ahead;
    uint64_t count, index;
    long long id, *open_ids; /* by depth */
    uint32_t room;
    bool has_left_open, has_lost;
};

static void write_string(FILE *file, const char *text)
{
    putc_unlocked('"', file);
    while (*text) {
        size_t length = erg_utf8_length(text);
        unsigned char byte = *text;

        /* A byte that is not UTF-8 is read as Latin-1, so that different names stay different. */
        if (length == 0 || byte < ' ')
            fprintf(file, "\\u%04x", byte);
        else if (byte == '"' || byte == '\\')
            fprintf(file, "\\%c", byte);
        else if (length == 1)
            putc_unlocked(byte, file);
        else
            fwrite_unlocked(text, 1, length, file);
        text += ERG_MAX(length, 1);
    }
    putc_unlocked('"', file);
}

static void new_line(const struct writer *writer)
{
    fwrite_unlocked("\n                ", 1, 1 + 2 * writer->depth, writer->file);
}

static void write_key(struct writer *writer, const char *key)
{
    if (!writer->is_first)
        putc_unlocked(',', writer->file);
    writer->is_first = false;
    new_line(writer);
    write_string(writer->file, key);
    putc_unlocked(':', writer->file);
}

static void write_pair(struct writer *writer, const char *key, const char *value)
{
    write_key(writer, key);
    write_string(writer->file, value);
}

static void open_object(struct writer *writer, const char *key)
{
    if (key)
        write_key(writer, key);
    putc_unlocked('{', writer->file);
    writer->depth++;
    writer->is_first = true;
}

static void close_object(struct writer *writer)
{
    writer->depth--;
    writer->is_first = false;
    new_line(writer);
    putc_unlocked('}', writer->file);
}

static const char *decimal(char *text, long long number)
{
    snprintf(text, VALUE_SIZE, "%lld", number);
    return text;
}

/* NULL if there is no value. */
static const char *value_text(char *text, const struct writer *writer,
                              const struct erg_papi_record *record, int column)
{
    if (column < 0) {
        double per_tick = column == CYCLES ? writer->cycles_per_tick : writer->ns_per_tick;

        return decimal(text, (long long)((double)(int64_t)record->ticks * per_tick + 0.5));
    }
    union erg_number value = {.integer = record->values[column]};
    if (value.integer == ERG_PAPI_NO_VALUE)
        return NULL;
    if (!erg_papi_columns.counted[column].is_real)
        return decimal(text, value.integer);
    snprintf(text, VALUE_SIZE, "%.15g", value.real);
    char *comma = strchr(text, ','); /* the program's locale */
    if (comma)
        *comma = '.';
    return isfinite(value.real) ? text : NULL;
}

static uint32_t depth_of(uint32_t state)
{
    return state >> ERG_PAPI_DEPTH_SHIFT;
}

/* A region's reads lie among the records of the regions inside it. */
static void write_reads(struct writer *writer, struct walk *walk, uint32_t depth, int column)
{
    char key[VALUE_SIZE], text[VALUE_SIZE];
    long long reads = 0;

    for (uint64_t index = walk->index + 1; index < walk->count; index++) {
        const struct erg_papi_record *record = erg_papi_window_at(&walk->ahead, index);
        uint32_t state = record ? ERG_ACQUIRE(record->state) : 0;

        if (!record || (!(state & ERG_PAPI_READ) && depth_of(state) <= depth))
            break;
        if (depth_of(state) != depth)
            continue;
        erg_format(key, sizeof key, "read_%lld", ++reads);
        if (value_text(text, writer, record, column))
            write_pair(writer, key, text);
    }
}

/* papi_hl_output_writer takes a fraction only as a region_value. */
static void write_column(struct writer *writer, struct walk *walk,
                         const struct erg_papi_record *record, int column)
{
    const char *name = column == CYCLES        ? "cycles"
                       : column == NANOSECONDS ? "real_time_nsec"
                                               : erg_papi_columns.counted[column].name;
    bool has_reads = record->state & ERG_PAPI_HAS_READS;
    char text[VALUE_SIZE];

    if (!value_text(text, writer, record, column))
        return;
    if (!has_reads && (column < 0 || !erg_papi_columns.counted[column].is_real)) {
        write_pair(writer, name, text);
        return;
    }
    open_object(writer, name);
    write_pair(writer, "region_value", text);
    if (has_reads)
        write_reads(writer, walk, depth_of(record->state), column);
    close_object(writer);
}

static bool note_id(struct walk *walk, uint32_t depth)
{
    if (depth >= walk->room) {
        uint32_t room = 2 * depth + 16;
        long long *ids = realloc(walk->open_ids, room * sizeof *ids);

        if (!ids)
            return false;
        memset(ids + walk->room, -1, (room - walk->room) * sizeof *ids);
        walk->open_ids = ids;
        walk->room = room;
    }
    walk->open_ids[depth] = ++walk->id;
    return true;
}

/* Either the regions that have values, or just the names of those that never ended. */
static void write_regions(struct writer *writer, struct walk *walk, bool only_left_open)
{
    char text[VALUE_SIZE];

    open_object(writer, only_left_open ? "open_regions" : "regions");
    for (walk->index = 0, walk->id = -1; walk->index < walk->count; walk->index++) {
        const struct erg_papi_record *record = erg_papi_window_at(&walk->window, walk->index);
        uint32_t state = record ? ERG_ACQUIRE(record->state) : 0, depth = depth_of(state);

        if (state & ERG_PAPI_READ)
            continue;
        if (!record || !note_id(walk, depth)) {
            walk->has_lost = true;
            continue;
        }
        bool is_left_open = (state & (ERG_PAPI_FILLED | ERG_PAPI_LEFT_OPEN)) != ERG_PAPI_FILLED;
        walk->has_left_open |= is_left_open;
        if (only_left_open ? !is_left_open : !(state & ERG_PAPI_FILLED))
            continue;
        open_object(writer, decimal(text, walk->id));
        write_pair(writer, "name", erg_papi_names_at(&walk->thread->names, record->name)->text);
        write_pair(writer, "parent_region_id",
                   decimal(text, depth ? walk->open_ids[depth - 1] : -1));
        for (int i = CYCLES; !only_left_open && i < (int)erg_papi_columns.count; i++)
            write_column(writer, walk, record, i);
        close_object(writer);
    }
    close_object(writer);
}

static void write_thread(struct writer *writer, struct erg_papi_regions *thread, int number)
{
    struct walk walk = {.thread = thread, .window.log = &thread->log, .ahead.log = &thread->log};
    char text[VALUE_SIZE];

    pthread_mutex_lock(&thread->log.lock);
    walk.count = ERG_ACQUIRE(thread->log.count);
    open_object(writer, decimal(text, number));
    write_regions(writer, &walk, false);
    if (walk.has_left_open)
        write_regions(writer, &walk, true);
    if (walk.has_lost) {
        write_pair(writer, "incomplete", "the scratch file could not be read back");
        erg_say("some of PAPI's regions are lost: the program closed the file that held them");
    }
    close_object(writer);
    pthread_mutex_unlock(&thread->log.lock);
    free(walk.window.bytes);
    free(walk.ahead.bytes);
    free(walk.open_ids);
}

static void write_events(struct writer *writer)
{
    const struct erg_papi_columns *all = &erg_papi_columns;

    open_object(writer, "event_definitions");
    for (unsigned i = 0; i < all->count; i++) {
        open_object(writer, all->counted[i].name);
        write_pair(writer, "component", all->counted[i].component);
        write_pair(writer, "type", all->counted[i].is_instant ? "instant" : "delta");
        if (all->is_multiplexed && strcmp(all->counted[i].component, "perf_event") == 0)
            write_pair(writer, "estimated", "true");
        close_object(writer);
    }
    close_object(writer);
    if (all->left_out_count == 0)
        return;
    open_object(writer, "unavailable");
    for (unsigned i = 0; i < all->left_out_count; i++)
        write_pair(writer, all->left_out[i].name, all->left_out[i].cause);
    close_object(writer);
}

static void write_machine(struct writer *writer)
{
    struct erg_processor processor;
    char text[VALUE_SIZE];

    erg_processor_read(&processor);
    erg_format(text, sizeof text, "%d.%d.0.0", PAPI_VERSION_MAJOR(erg_papi_version),
               PAPI_VERSION_MINOR(erg_papi_version));
    write_pair(writer, "papi_version", text);
    write_pair(writer, "cpu_info", processor.model);
    write_pair(writer, "max_cpu_rate_mhz", decimal(text, erg_papi_mhz()));
    write_pair(writer, "min_cpu_rate_mhz",
               decimal(text, processor.min_mhz > 0 ? processor.min_mhz : erg_papi_mhz()));
}

void erg_papi_write_json(FILE *file, struct erg_papi_regions *threads, double seconds_per_tick)
{
    struct writer writer = {.file = file,
                            .ns_per_tick = 1e9 * seconds_per_tick,
                            .cycles_per_tick = 1e6 * seconds_per_tick * erg_papi_mhz()};

#if defined(__x86_64__)
    if (erg_papi_clock_is_counter)
        writer.cycles_per_tick = 1; /* those of PAPI_get_real_cyc */
#endif
    flockfile(file);
    open_object(&writer, NULL);
    write_machine(&writer);
    write_events(&writer);
    open_object(&writer, "threads");
    for (int number = 0; threads; threads = threads->next)
        write_thread(&writer, threads, number++);
    close_object(&writer);
    close_object(&writer);
    putc_unlocked('\n', file);
    funlockfile(file);
}
