/* Splitting a region by a parameter or phase. Each part is a child that ends with its region. */
#include <ergon.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "record/tree.h"

/* Ends the current region's part with this key, and the parts by other keys inside it. */
static void end_part(struct erg_thread *thread, const char *key, size_t length)
{
    const struct erg_seg_region *part = thread->top;

    while (part->key_length &&
           (part->key_length != length + 1 || memcmp(part->name, key, length) != 0))
        part = part->parent;
    while (part->key_length && thread->top != part->parent)
        erg_tree_close(thread);
}

static void split(const char *key, const char *value)
{
    struct erg_thread *thread = erg_thread_get();
    char small[256];

    if (!thread || thread->folded_depth)
        return;
    end_part(thread, key, strlen(key));
    if (!value)
        return;

    size_t size = strlen(key) + strlen(value) + sizeof "=";
    char *name = size <= sizeof small ? small : erg_pages_alloc(size);
    if (!name)
        return;
    erg_format(name, size, "%s=%s", key, value);
    struct erg_seg_region *part = erg_tree_child(thread, name, erg_hash(name), strlen(key) + 1);
    /* Without room the time stays the region's own: a folded part would take the region's end. */
    if (part)
        erg_tree_open(thread, part);
    if (name != small)
        erg_pages_free(name, size);
}

void ergon_split(const char *key, long long value)
{
    char text[24];

    if (!erg_thread_get())
        return;
    erg_format(text, sizeof text, "%lld", value);
    split(key ? key : "", text);
}

void ergon_phase(const char *name)
{
    split("phase", name);
}
