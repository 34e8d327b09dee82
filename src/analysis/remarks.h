/* What a job's processes have to say: their notes, how they ended, and where they were then. */
#ifndef ERG_ANALYSIS_REMARKS_H
#define ERG_ANALYSIS_REMARKS_H

#include "analysis/job.h"

void erg_remark(struct erg_map *remarks, const char *who, const char *name, const char *format, ...)
    ERG_PRINTF(4, 5);

void erg_remark_on_node(struct erg_job *job, const struct erg_node *node);
void erg_remark_on_process(struct erg_job *job, const struct erg_process *process,
                           const struct erg_node *node);

/* After the last node. */
void erg_remark_on_job(struct erg_job *job);

#endif
