#include "analysis/map.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare_keys(const void *first, const void *second)
{
    const struct erg_key *a = first, *b = second;

    return a->number != b->number ? (a->number > b->number) - (a->number < b->number)
                                  : strcmp(a->text, b->text);
}

void *erg_map_find(const struct erg_map *map, int64_t number, const char *text)
{
    void **found = tfind(&(struct erg_key){number, text}, &map->tree, compare_keys);

    return found ? *found : NULL;
}

void *erg_map_get(struct erg_map *map, int64_t number, const char *text, size_t size, bool *is_new)
{
    struct erg_key *item = erg_map_find(map, number, text);

    if (is_new)
        *is_new = !item;
    if (item)
        return item;
    size_t text_size = strlen(text) + 1;
    item = erg_heap_zeroed(1, size + text_size);
    *item = (struct erg_key){number, memcpy((char *)item + size, text, text_size)};
    erg_must(tsearch(item, &map->tree, compare_keys));
    *(void **)erg_array_add(&map->items, sizeof item) = item;
    return item;
}

int erg_compare_numbers(const void *first, const void *second)
{
    return compare_keys(*(void *const *)first, *(void *const *)second);
}

void erg_map_sort(struct erg_map *map, int (*compare)(const void *, const void *))
{
    if (map->items.count > 1)
        qsort(map->items.items, map->items.count, sizeof(void *), compare);
}

void erg_map_free(struct erg_map *map)
{
    tdestroy(map->tree, free);
    free(map->items.items);
    *map = (struct erg_map){0};
}
