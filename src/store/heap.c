#include "store/heap.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

void *erg_must(void *memory)
{
    if (!memory) {
        erg_say("out of memory");
        _exit(1);
    }
    return memory;
}

void *erg_heap_zeroed(size_t count, size_t size)
{
    return erg_must(calloc(count ? count : 1, size));
}

char *erg_heap_format(const char *format, ...)
{
    char *text;
    va_list arguments;

    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return erg_must(length < 0 ? NULL : text);
}

void *erg_array_add(struct erg_array *array, size_t item_size)
{
    if (array->count == array->capacity) {
        array->capacity = array->capacity ? 2 * array->capacity : 4;
        array->items = erg_must(reallocarray(array->items, array->capacity, item_size));
    }
    return memset((char *)array->items + array->count++ * item_size, 0, item_size);
}
