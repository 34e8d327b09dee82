#include "base/cpu_list.h"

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
