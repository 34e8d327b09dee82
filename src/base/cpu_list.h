/* The kernel's lists of CPUs, such as "0-3,8". */
#ifndef ERG_BASE_CPU_LIST_H
#define ERG_BASE_CPU_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Takes the next range and moves *list past it. False at the end, or where the text is no list. */
bool erg_cpu_list_next(const char **list, int *first, int *last);

bool erg_cpu_list_has(const char *list, int cpu);

/* Writes rising numbers as such a list, which ends in "..." if it does not fit. */
struct erg_list_writer {
    char *text;
    size_t size, range_at; /* where the last range starts */
    int64_t first, last;
};

/* size is at least 4. */
struct erg_list_writer erg_list_start(char *text, size_t size);
void erg_list_add(struct erg_list_writer *list, int64_t number);

#endif
