/* Ratios and rates in the text reports. */
#ifndef ERG_REPORT_TEXT_FIGURES_H
#define ERG_REPORT_TEXT_FIGURES_H

#include <stdio.h>

#include "analysis/job.h"

void erg_put_figures_of_job(FILE *out, const struct erg_job *job, size_t most);
void erg_put_figures_of_region(FILE *out, const struct erg_figures *figures,
                               const struct erg_region_sum *region);

/* "ipc 1.52, gflops 12.5 GFLOP/s", or "" if none has a value. The caller frees it. */
char *erg_figures_in_a_line(const struct erg_process *process, const struct erg_node *node);

#endif
