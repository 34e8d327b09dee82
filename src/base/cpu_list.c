#include "base/cpu_list.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

enum {
    HIGHEST_CPU = 1 << 20
};

static bool take_number(const char **text, int *number)
{
    const char *start = *text;

    for (*number = 0; **text >= '0' && **text <= '9' && *number <= HIGHEST_CPU; (*text)++)
        *number = *number * 10 + (**text - '0');
    return *text > start && *number <= HIGHEST_CPU;
}

bool erg_cpu_list_next(const char **list, int *first, int *last)
{
    if (!take_number(list, first))
        return false;
    *last = *first;
    if (**list == '-') {
        (*list)++;
        if (!take_number(list, last) || *last < *first)
            return false;
    }
    *list += **list == ',';
    return true;
}

bool erg_cpu_list_has(const char *list, int cpu)
{
    int first, last;

    while (erg_cpu_list_next(&list, &first, &last)) {
        if (cpu >= first && cpu <= last)
            return true;
    }
    return false;
}

struct erg_list_writer erg_list_start(char *text, size_t size)
{
    text[0] = '\0';
    return (struct erg_list_writer){.text = text, .size = size};
}

void erg_list_add(struct erg_list_writer *list, int64_t number)
{
    static const char cut[] = "...";

    if (erg_ends_with(list->text, cut))
        return;
    if (!*list->text || number - 1 != list->last) {
        list->range_at += strlen(list->text + list->range_at);
        list->first = number;
    }
    list->last = number;
    char *range = list->text + list->range_at;
    if (!erg_format(range, list->size - list->range_at - strlen(cut),
                    list->first == number ? "%s%" PRId64 : "%s%" PRId64 "-%" PRId64,
                    list->range_at ? "," : "", list->first, number))
        memcpy(range, cut, sizeof cut);
}
