/* Timing PAPI's own calls, in the cycles of PAPI_get_real_cyc. */
#ifndef ERG_COMPAT_PAPI_UTILS_COST_H
#define ERG_COMPAT_PAPI_UTILS_COST_H

#include "compat/papi/utils/utility.h"

enum {
    MOST_ITERATIONS = 100000000
};

struct operation {
    const char *name;  /* as in "PAPI_read" */
    const char *brief; /* as in "read" */
    const char *file;  /* that papi_multiplex_cost writes */
    int (*call)(int set, long long *values);
    bool needs_running_set;
};

enum {
    START_STOP,
    READ,
    READ_TS,
    ACCUM,
    RESET,
    OPERATION_COUNT
};

extern const struct operation operations[OPERATION_COUNT];

/* Fills samples. The set is stopped before and after. With operation NULL, it times nothing. */
void time_operation(const struct operation *operation, int set, long long *samples, int count);

struct summary {
    long long min, max;
    double mean, deviation;
};

struct summary summarize(const long long *samples, int count);

#endif
