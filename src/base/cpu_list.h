/* The kernel's lists of CPUs, such as "0-3,8". */
#ifndef ERG_BASE_CPU_LIST_H
#define ERG_BASE_CPU_LIST_H

#include <stdbool.h>

/* Takes the next range and moves *list past it. False at the end, or where the text is no list. */
bool erg_cpu_list_next(const char **list, int *first, int *last);

bool erg_cpu_list_has(const char *list, int cpu);

#endif
