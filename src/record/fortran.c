/*
 * The procedures that ergon.F90 declares. Fortran compilers on Linux append an underscore, and pass
 * each string's length after the other arguments: as an int or a size_t, of which we take the int.
 */
#include <ergon.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"
#include "record/process.h"

struct name {
    char *text;
    size_t size;
    char small[256];
};

static const char *terminate(struct name *name, const char *text, int length)
{
    while (length > 0 && text[length - 1] == ' ')
        length--;
    name->size = ERG_MAX(length, 0) + 1;
    name->text = name->size <= sizeof name->small ? NULL : erg_pages_alloc(name->size);
    if (!name->text) {
        name->text = name->small;
        name->size = ERG_MIN(name->size, sizeof name->small);
    }
    memcpy(name->text, text, name->size - 1);
    name->text[name->size - 1] = '\0';
    return name->text;
}

static void release(struct name *name)
{
    if (name->text != name->small)
        erg_pages_free(name->text, name->size);
}

static void call_with(void (*call)(const char *), const char *text, int length)
{
    struct name name;

    if (!erg_recording)
        return;
    call(terminate(&name, text, length));
    release(&name);
}

static void phase_or_none(const char *name)
{
    ergon_phase(*name ? name : NULL);
}

void ergon_begin_(const char *text, int length)
{
    call_with(ergon_begin, text, length);
}

void ergon_end_(const char *text, int length)
{
    call_with(ergon_end, text, length);
}

void ergon_phase_(const char *text, int length)
{
    call_with(phase_or_none, text, length);
}

ergon_region_t ergon_region_(const char *text, int length)
{
    struct name name;
    ergon_region_t region = ergon_region(terminate(&name, text, length));

    release(&name);
    return region;
}

void ergon_enter_(const ergon_region_t *region)
{
    ergon_enter(*region);
}

void ergon_leave_(const ergon_region_t *region)
{
    ergon_leave(*region);
}

void ergon_work_(const double *amount, const char *text, int length)
{
    struct name unit;

    ergon_work(*amount, terminate(&unit, text, length));
    release(&unit);
}

void ergon_value_(const char *text, const double *value, int length)
{
    struct name name;

    ergon_value(terminate(&name, text, length), *value);
    release(&name);
}

void ergon_split_(const char *text, const int32_t *value, int length)
{
    struct name key;

    ergon_split(terminate(&key, text, length), *value);
    release(&key);
}
