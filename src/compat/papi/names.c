#include "compat/papi/names.h"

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

struct erg_papi_name *erg_papi_names_at(const struct erg_papi_names *names, uint32_t index)
{
    return index < ERG_ACQUIRE(names->count) ? ERG_ACQUIRE(names->by_index)[index] : NULL;
}

static void file(struct erg_papi_names *names, struct erg_papi_name *name)
{
    struct erg_papi_name **bucket = bucket_of(names, name->text);

    name->next_in_bucket = *bucket;
    *bucket = name;
}

/* The old arrays stay in the arena, since a reader may still be in one. */
static bool grow(struct erg_papi_names *names)
{
    uint32_t room = names->room ? 2 * names->room : 16;
    struct erg_papi_name **both = erg_arena_alloc(&names->arena, 2 * sizeof *both * room);

    if (!both)
        return false;
    names->buckets = both + room;
    names->room = room;
    for (uint32_t i = 0; i < names->count; i++)
        file(names, both[i] = names->by_index[i]);
    ERG_PUBLISH(names->by_index, both);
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
    name->index = names->count;
    file(names, names->by_index[name->index] = name);
    ERG_PUBLISH(names->count, name->index + 1);
    return name;
}

void erg_papi_names_free(struct erg_papi_names *names)
{
    erg_arena_free(&names->arena);
    *names = (struct erg_papi_names){0};
}
