/* Finding system files by pattern, under ERGON_SYSROOT and without malloc. */
#ifndef ERG_SOURCES_FILES_GLOB_H
#define ERG_SOURCES_FILES_GLOB_H

#include <stdbool.h>

/*
 * path is without the root. names are its components that were matched by a wildcard, in order.
 * Both last for the call. Returns false to end the search.
 */
typedef bool erg_match_visitor(const char *path, const char *const *names, void *context);

/*
 * Each component of the pattern may hold one '*' (any text) or one '#' (a decimal number). Matches
 * come in natural order, cpu2 before cpu10. Returns false as soon as visit does.
 */
bool erg_sys_glob(const char *pattern, erg_match_visitor *visit, void *context);

bool erg_sys_exists(const char *pattern);

#endif
