#include "registry.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "listeners.h"
#include "lock.h"

enum {
    PAGE_ENTRIES = 1 << ERG_SDE_PAGE_BITS,
    LAST_INDEX = (1 << ERG_SDE_INDEX_BITS) - 1,
    FIRST_BUCKETS = 512
};

int _sde_be_verbose;
int _sde_debug;

struct erg_sde_entry **erg_sde_pages[1 << (ERG_SDE_INDEX_BITS - ERG_SDE_PAGE_BITS)];

static uint32_t event_count, library_count;
static uint64_t last_birth;
static bool all_disabled;
static unsigned disabled_libraries;
static struct erg_sde_entry **buckets;
static size_t bucket_count;

void erg_sde_complain(const char *format, ...)
{
    char text[512], printable[sizeof text];
    va_list arguments;

    if (!ERG_LOAD(_sde_be_verbose))
        return;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    erg_printable(printable, sizeof printable, text);
    erg_say("libsde: %s", printable);
}

uint64_t erg_sde_next_moment(void)
{
    static uint64_t moment;

    return __atomic_add_fetch(&moment, 1, __ATOMIC_RELAXED);
}

uint32_t erg_sde_event_count(void)
{
    return event_count;
}

struct erg_sde_entry *erg_sde_entry_of(const void *handle, enum erg_sde_kind kind)
{
    if (!erg_sde_handle_is(handle, kind))
        return NULL;
    struct erg_sde_entry *entry = erg_sde_entry_at(erg_sde_handle_index(handle));

    return entry && ERG_ACQUIRE(entry->handle) == (uintptr_t)handle ? entry : NULL;
}

static bool is_disabled(const struct erg_sde_entry *entry)
{
    return ERG_LOAD(all_disabled) || ERG_LOAD(ERG_LOAD(entry->library)->is_disabled);
}

struct erg_sde_entry *erg_sde_target(const void *handle, enum erg_sde_kind kind, int *result)
{
    static const char *const nouns[] = {[ERG_SDE_LIBRARY] = "library",
                                        [ERG_SDE_CREATED] = "created counter",
                                        [ERG_SDE_RECORDER] = "recorder",
                                        [ERG_SDE_COUNTING_SET] = "counting set"};
    struct erg_sde_entry *entry = erg_sde_entry_of(handle, kind);

    *result = SDE_OK;
    if (entry)
        return is_disabled(entry) ? NULL : entry;
    /* NULL is the handle of whatever was made while disabled. */
    if (handle || !(ERG_LOAD(all_disabled) || ERG_LOAD(disabled_libraries)))
        *result = erg_sde_fail(SDE_EINVAL, "%p is not the handle of a registered %s", handle,
                               nouns[kind]);
    return NULL;
}

/* A name in pieces, so that no buffer limits its length. */
struct name {
    const char *parts[3];
    bool is_library;
};

static size_t hash_of(const struct name *name)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < ERG_COUNT(name->parts); i++) {
        for (const char *at = name->parts[i]; *at; at++)
            hash = (hash + (unsigned char)*at) * 0x9e3779b97f4a7c15;
    }
    return hash >> 32;
}

static bool has_name(const struct erg_sde_entry *entry, const struct name *name)
{
    const char *rest = entry->name;

    for (size_t i = 0; i < ERG_COUNT(name->parts); i++) {
        if (!erg_starts_with(rest, name->parts[i]))
            return false;
        rest += strlen(name->parts[i]);
    }
    return !*rest && (entry->kind == ERG_SDE_LIBRARY) == name->is_library;
}

static struct erg_sde_entry *find(struct name name)
{
    struct erg_sde_entry *entry = buckets ? buckets[hash_of(&name) % bucket_count] : NULL;

    while (entry && !has_name(entry, &name))
        entry = entry->same_hash;
    return entry;
}

static void add_to_bucket(struct erg_sde_entry *entry)
{
    struct name name = {.parts = {entry->name, "", ""}};
    struct erg_sde_entry **bucket = &buckets[hash_of(&name) % bucket_count];

    entry->same_hash = *bucket;
    *bucket = entry;
}

static bool grow_buckets(void)
{
    struct erg_sde_entry **old = buckets;
    size_t old_count = bucket_count, count = ERG_MAX(2 * old_count, FIRST_BUCKETS);
    struct erg_sde_entry **more = erg_pages_alloc(count * sizeof *more);

    if (!more)
        return false;
    buckets = more;
    bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (struct erg_sde_entry *entry = old[i], *next; entry; entry = next) {
            next = entry->same_hash;
            add_to_bucket(entry);
        }
    }
    erg_pages_free(old, old_count * sizeof *old);
    return true;
}

static bool make_room(uint32_t index)
{
    uint32_t count = event_count + library_count;

    if (count > LAST_INDEX || (count == bucket_count && !grow_buckets()))
        return false;
    struct erg_sde_entry ***page = &erg_sde_pages[index / PAGE_ENTRIES];

    if (!*page)
        ERG_PUBLISH(*page, erg_pages_alloc(PAGE_ENTRIES * sizeof **page));
    return *page != NULL;
}

static struct erg_sde_entry *intern(struct name name)
{
    struct erg_sde_entry *entry = find(name);
    uint32_t index = name.is_library ? LAST_INDEX - library_count : event_count;

    if (entry || !make_room(index))
        return entry;
    size_t length = strlen(name.parts[0]) + strlen(name.parts[1]) + strlen(name.parts[2]);

    entry = erg_sde_alloc(sizeof *entry + length + 1, _Alignof(struct erg_sde_entry));
    if (!entry)
        return NULL;
    char *text = (char *)(entry + 1);

    stpcpy(stpcpy(stpcpy(text, name.parts[0]), name.parts[1]), name.parts[2]);
    entry->name = text;
    entry->kind = name.is_library ? ERG_SDE_LIBRARY : ERG_SDE_UNREGISTERED;
    entry->library = entry;
    entry->index = index;
    ++*(name.is_library ? &library_count : &event_count);
    add_to_bucket(entry);
    ERG_PUBLISH(erg_sde_pages[index / PAGE_ENTRIES][index % PAGE_ENTRIES], entry);
    return entry;
}

struct erg_sde_entry *erg_sde_find(const char *start, const char *middle, const char *end)
{
    return find((struct name){{start, middle, end}, false});
}

struct erg_sde_entry *erg_sde_intern(const char *start, const char *middle, const char *end)
{
    return intern((struct name){{start, middle, end}, false});
}

struct erg_sde_entry *erg_sde_intern_library(const char *name)
{
    return intern((struct name){{name, "", ""}, true});
}

void erg_sde_update_gate(struct erg_sde_entry *entry)
{
    bool is_open = !is_disabled(entry) && !erg_sde_has_listener(entry);

    ERG_PUBLISH(entry->open_handle, is_open ? entry->handle : 0);
}

uint64_t erg_sde_last_birth(void)
{
    return last_birth;
}

void erg_sde_publish(struct erg_sde_entry *entry)
{
    uintptr_t life = ++entry->life & ((1U << (ERG_SDE_KIND_SHIFT - ERG_SDE_INDEX_BITS)) - 1);

    entry->born = last_birth = erg_sde_next_moment();
    if (entry->description)
        entry->description[0] = '\0';
    ERG_PUBLISH(entry->handle, erg_sde_handle_top(entry->kind) << ERG_SDE_KIND_SHIFT |
                                   life << ERG_SDE_INDEX_BITS | entry->index);
    erg_sde_update_gate(entry);
}

void erg_sde_withdraw(struct erg_sde_entry *entry, uint64_t moment)
{
    ERG_PUBLISH(entry->handle, 0);
    ERG_PUBLISH(entry->open_handle, 0);
    entry->ended = moment;
}

bool erg_sde_is_all_disabled(void)
{
    return all_disabled;
}

void erg_sde_set_disabled(struct erg_sde_entry *library, bool is_disabled)
{
    bool *flag = library ? &library->is_disabled : &all_disabled;

    if (*flag == is_disabled)
        return;
    ERG_STORE(*flag, is_disabled);
    if (library)
        ERG_STORE(disabled_libraries, disabled_libraries + (is_disabled ? 1 : -1));
    for (uint32_t i = 0; i < event_count; i++)
        erg_sde_update_gate(erg_sde_entry_at(i));
}
