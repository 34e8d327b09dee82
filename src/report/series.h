/* The text report's lines about the series that libraries recorded. */
#ifndef ERG_REPORT_SERIES_H
#define ERG_REPORT_SERIES_H

#include <stdio.h>

#include "analysis/job.h"

/* Adds the process's series to a map that starts zeroed. The caller frees the map. */
void erg_summarize_series(struct erg_map *summaries, const struct erg_process *process,
                          const struct erg_node *node);

void erg_put_series(FILE *out, const struct erg_map *summaries, size_t most);

#endif
