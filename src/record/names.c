/* Handles, in a trie over their hashes: it never moves a node, so readers need no lock. */
#include <string.h>

#include "base/memory.h"
#include "base/settings.h"
#include "base/text.h"
#include "record/space.h"
#include "record/tree.h"

static struct ergon_region_name *root;
static struct erg_arena arena;

/* The link that holds this text's handle, or the empty one where it belongs. */
static struct ergon_region_name **find_link(const char *text, uint64_t hash,
                                            struct ergon_region_name **name)
{
    struct ergon_region_name **link = &root;

    for (uint64_t path = hash; (*name = ERG_ACQUIRE(*link)); path >>= 2) {
        if ((*name)->hash == hash && strcmp((*name)->text, text) == 0)
            break;
        link = &(*name)->below[path & 3];
    }
    return link;
}

static struct ergon_region_name *make_name(const char *text, uint64_t hash)
{
    static double limit;
    size_t size = strlen(text) + 1;

    if (limit == 0)
        limit = erg_setting_number(ERG_SETTING_MEMORY_LIMIT) * (1 << 20);
    struct ergon_region_name *name =
        (double)arena.total < limit ? erg_arena_alloc(&arena, sizeof *name + size) : NULL;
    if (name)
        *name = (struct ergon_region_name){.hash = hash, .text = memcpy(name + 1, text, size)};
    return name;
}

const struct ergon_region_name *erg_name_handle(const char *text)
{
    uint64_t hash = erg_hash(text);
    struct ergon_region_name *name;

    find_link(text, hash, &name);
    if (name || !erg_record_lock())
        return name;
    struct ergon_region_name **link = find_link(text, hash, &name);
    if (!name) {
        name = make_name(text, hash);
        ERG_PUBLISH(*link, name);
    }
    erg_record_unlock();
    return name;
}
