/* The run's folder: its saved settings, its removal, and the folders that dead runs have left. */
#ifndef ERG_COLLECT_HOUSEKEEPING_H
#define ERG_COLLECT_HOUSEKEEPING_H

#include <stdbool.h>

#include "store/heap.h"

/*
 * Makes the ERGON_* variables those of the folder's first collector, or saves ours if we are it.
 * Returns the result's path: the one given, else the saved one, else "".
 */
const char *erg_adopt_settings(const char *folder, const char *result);

void erg_remove_folder(const char *folder, bool with_segments);

/* Notes that the result could not be written. True once that has been so for a week. */
bool erg_is_time_to_give_up(const char *folder);

/* Starts a collector for each folder that has none, which writes its result and removes it. */
struct erg_array erg_sweep_start(const char *own_folder);

/* Waits briefly for them, so that a finished run leaves a clean store. */
void erg_sweep_finish(struct erg_array *connections);

#endif
