/*
 * dlclose runs the exit handlers that were registered under the object's __dso_handle. That symbol
 * is hidden, but in a shared object it is a word that holds its own address, so it can be found.
 * An object without such a word is kept loaded instead.
 */
#include "objects.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "counter.h"
#include "lock.h"
#include "recorder.h"

enum {
    MOST_HANDLES = 4 /* an empty circular list looks the same, so the first few are all taken */
};

struct erg_sde_object {
    const void *headers; /* identifies it while it is loaded */
    bool is_loaded, stays_loaded;
    struct erg_sde_object *next;
    char path[]; /* empty for the program */
};

struct lookup {
    uintptr_t address;
    struct dl_phdr_info found;
};

extern void *__dso_handle;
int __cxa_atexit(void (*handler)(void *), void *argument, void *object);

static struct erg_sde_object *loaded;

static bool points_into(const struct erg_sde_entry *entry, const struct erg_sde_object *object)
{
    return entry->objects[0] == object || entry->objects[1] == object;
}

static void end_with_object(struct erg_sde_entry *entry)
{
    static const char loss[] = "its library was unloaded without unregistering it";

    /* Its destructors have run: a variable is still there, but a callback is no longer safe. */
    erg_sde_counter_freeze(entry, entry->kind == ERG_SDE_CALLBACK ? loss : NULL);
    if (entry->kind == ERG_SDE_RECORDER)
        erg_sde_recorder_drop_comparison(entry->recorder);
    if (erg_sde_is_live(entry))
        erg_sde_withdraw(entry, erg_sde_next_moment());
}

static void on_unload(void *argument)
{
    struct erg_sde_object *object = argument;

    if (!erg_sde_lock_write())
        return;
    if (object->is_loaded && !object->stays_loaded) {
        struct erg_sde_object **link = &loaded;

        while (*link != object)
            link = &(*link)->next;
        *link = object->next;
        object->is_loaded = false;
        for (uint32_t i = 0; i < erg_sde_event_count(); i++) {
            if (points_into(erg_sde_entry_at(i), object))
                end_with_object(erg_sde_entry_at(i));
        }
    }
    erg_sde_unlock_write();
}

static void keep_loaded(const struct erg_sde_object *object)
{
    if (object->path[0])
        dlopen(object->path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/*
 * exit would run on_unload as well, though the object stays. This comes first, and before the
 * destructors of all that the object had built when it first registered. Tools may read later.
 */
static void on_exit_of(void *argument)
{
    static const char loss[] = "it was on the stack, and still registered when the program ended";
    struct erg_sde_object *object = argument;

    if (!erg_sde_lock_write())
        return;
    bool is_loaded = object->stays_loaded = object->is_loaded;

    for (uint32_t i = 0; is_loaded && i < erg_sde_event_count(); i++) {
        struct erg_sde_entry *entry = erg_sde_entry_at(i);

        if (entry->is_on_stack)
            erg_sde_counter_freeze(entry, loss);
        else if (entry->kind == ERG_SDE_CALLBACK && entry->is_wanted && points_into(entry, object))
            erg_sde_counter_freeze(entry, NULL);
    }
    erg_sde_unlock_write();
    if (is_loaded)
        keep_loaded(object);
}

/* Reads other people's data, and the gaps between. */
__attribute__((no_sanitize("address", "thread"))) static int
watch_for_unload(struct erg_sde_object *object, const struct dl_phdr_info *info)
{
    int found = 0;

    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        if (part->p_type != PT_LOAD || !(part->p_flags & PF_W))
            continue;
        uintptr_t at = info->dlpi_addr + part->p_vaddr, end = at + part->p_filesz;

        for (at += -at % sizeof at; at + sizeof at <= end && found < MOST_HANDLES;
             at += sizeof at) {
            if (*(const volatile uintptr_t *)at == at)
                found += __cxa_atexit(on_unload, object, (void *)at) == 0;
        }
    }
    return found;
}

static int look_in(struct dl_phdr_info *info, size_t size, void *context)
{
    struct lookup *lookup = context;

    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        if (part->p_type == PT_LOAD &&
            lookup->address - (info->dlpi_addr + part->p_vaddr) < part->p_memsz) {
            memcpy(&lookup->found, info, ERG_MIN(size, sizeof *info));
            return 1;
        }
    }
    return 0;
}

/* Returns false if the object must be kept loaded. */
static bool add_object(const struct dl_phdr_info *info, struct erg_sde_object **added)
{
    size_t path_size = strlen(info->dlpi_name) + 1;
    struct erg_sde_object *object = erg_sde_alloc(sizeof *object + path_size, sizeof(void *));

    if (!object)
        return true;
    *object = (struct erg_sde_object){info->dlpi_phdr, .is_loaded = true, .next = loaded};
    memcpy(object->path, info->dlpi_name, path_size);
    *added = loaded = object;
    bool is_watched = !object->path[0] || watch_for_unload(object, info) > 0;

    __cxa_atexit(on_exit_of, object, &__dso_handle);
    return is_watched;
}

struct erg_sde_object *erg_sde_object_at(const void *address, bool stays)
{
    struct lookup lookup = {.address = (uintptr_t)address};

    /* The stack lasts as long as the program does. */
    if (erg_sde_is_on_main_stack(address))
        lookup.address = getauxval(AT_PHDR);
    if (!address || !dl_iterate_phdr(look_in, &lookup) || !erg_sde_lock_write())
        return NULL;
    struct erg_sde_object *object = loaded;

    while (object && object->headers != lookup.found.dlpi_phdr)
        object = object->next;
    bool is_watched = object || add_object(&lookup.found, &object);

    erg_sde_unlock_write();
    if (object && (stays || !is_watched))
        keep_loaded(object);
    return object;
}

bool erg_sde_is_on_main_stack(const void *address)
{
    /* The kernel puts these random bytes just above the first frame. */
    uintptr_t top = getauxval(AT_RANDOM), here = (uintptr_t)__builtin_frame_address(0);
    const uintptr_t deepest = 1 << 30; /* further away, this is a coroutine's stack */

    return (uintptr_t)address > here && (uintptr_t)address < top && top - here < deepest &&
           syscall(SYS_gettid) == getpid();
}
