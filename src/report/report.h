/* The outputs of a result. Each writes nothing if no part of the result can be read. */
#ifndef ERG_REPORT_REPORT_H
#define ERG_REPORT_REPORT_H

#include <stdio.h>

#include "analysis/job.h"

/* Both leave the job that they have read to the caller, who frees it. */
ergon_status_t erg_report_text(FILE *out, const char *result, struct erg_job *job,
                               struct erg_error *error);
ergon_status_t erg_report_json(FILE *out, const char *result, struct erg_job *job,
                               struct erg_error *error);

/* The one screen that `ergon run` shows at exit. */
void erg_report_summary(FILE *out, const char *result, struct erg_job *job);

#endif
