#include "compat/papi/names.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static struct erg_papi_name **bucket_of(const struct erg_papi_names *names, const char *text)
{
    return &names->buckets[erg_hash(text) & (names->room - 1)];
}

struct erg_papi_name *erg_papi_names_find(const struct erg_papi_names *names, const char *text)
{
    struct erg_papi_name *name = names->room ? *bucket_of(names, text) : NULL;

    while (name && strcmp(name->text, text) != 0)
        name = name->next_in_bucket;
    return name;
}

static void file(struct erg_papi_names *names, struct erg_papi_name *name)
{
    struct erg_papi_name **bucket = bucket_of(names, name->text);

    names->by_index[name->index] = name;
    name->next_in_bucket = *bucket;
    *bucket = name;
}

static bool grow(struct erg_papi_names *names)
{
    uint32_t room = names->room ? 2 * names->room : 16;
    struct erg_papi_name **old = names->by_index, **both = calloc(2 * (size_t)room, sizeof *both);

    if (!both)
        return false;
    names->by_index = both;
    names->buckets = both + room;
    names->room = room;
    for (uint32_t i = 0; i < names->count; i++)
        file(names, old[i]);
    free(old);
    return true;
}

struct erg_papi_name *erg_papi_names_add(struct erg_papi_names *names, const char *text,
                                         size_t size)
{
    if (names->count == names->room && !grow(names))
        return NULL;
    size_t text_size = strlen(text) + 1;
    struct erg_papi_name *name = erg_arena_alloc(&names->arena, size + text_size);
    if (!name)
        return NULL;
    name->text = memcpy((char *)name + size, text, text_size);
    name->index = names->count++;
    file(names, name);
    return name;
}

void erg_papi_names_free(struct erg_papi_names *names)
{
    free(names->by_index);
    erg_arena_free(&names->arena);
    *names = (struct erg_papi_names){0};
}
