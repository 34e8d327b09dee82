/* The shared objects of this process. All of this takes the loader's lock: keep it off hot paths.
 */
#ifndef ERG_BASE_LOADED_H
#define ERG_BASE_LOADED_H

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct erg_loaded {
    const char *path; /* "" for the program */
    uintptr_t base, start, end;
    const ElfW(Phdr) * headers;
    unsigned header_count;
};

/* Both return false if there is no such object. Number 0 is the program. */
bool erg_loaded_by_number(unsigned number, struct erg_loaded *object);
bool erg_loaded_by_address(const void *address, struct erg_loaded *object);

static inline bool erg_loaded_holds(const struct erg_loaded *object, const void *address)
{
    return (uintptr_t)address >= object->start && (uintptr_t)address < object->end;
}

/* dlsym, but a failure leaves nothing for the program's dlerror. */
void *erg_loaded_symbol(void *handle, const char *name);

/*
 * A handle of an object other than the program, if it or a dependency defines name; else NULL.
 * The loader runs the constructors of an object that has not had them, or has had its destructors.
 */
void *erg_loaded_open_defining(const struct erg_loaded *object, const char *name);

/*
 * Whether name is defined globally, or by an object that has path_part in its path. *handle is then
 * one to look it up in: RTLD_DEFAULT, or a handle that is never closed.
 */
bool erg_loaded_find(const char *name, const char *path_part, void **handle);

#endif
