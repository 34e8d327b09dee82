/* mapfile.csv, which says what event files belong to which CPU, in Linux's form and Intel's. */
#ifndef ERG_COUNTERS_EVENT_FILES_MAPFILE_H
#define ERG_COUNTERS_EVENT_FILES_MAPFILE_H

#include "base/error.h"

/* path is a file or a folder. pmu is that of a hybrid CPU's kind of core, or NULL. */
typedef void erg_mapped_visitor(const char *path, const char *pmu, void *context);

/* Visits what FOLDER/mapfile.csv lists for the CPU; ERGON_NOT_FOUND if that is nothing. */
ergon_status_t erg_mapfile_visit(const char *folder, const char *cpu_id, erg_mapped_visitor *visit,
                                 void *context, struct erg_error *error);

#endif
