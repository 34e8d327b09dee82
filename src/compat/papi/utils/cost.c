#include "compat/papi/utils/cost.h"

#include <math.h>
#include <stdlib.h>

static int start_and_stop(int set, long long *values)
{
    int result = PAPI_start(set);

    return result == PAPI_OK ? PAPI_stop(set, values) : result;
}

static int read_with_time(int set, long long *values)
{
    long long cycles;

    return PAPI_read_ts(set, values, &cycles);
}

static int reset(int set, long long *values)
{
    (void)values;
    return PAPI_reset(set);
}

const struct operation operations[OPERATION_COUNT] = {
    [START_STOP] = {"PAPI_start/stop", "start/stop", "papi_startstop.dat", start_and_stop, false},
    [READ] = {"PAPI_read", "read", "papi_read.dat", PAPI_read, true},
    [READ_TS] = {"PAPI_read_ts", "read with timestamp", "papi_read_ts.dat", read_with_time, true},
    [ACCUM] = {"PAPI_accum", "accum", "papi_accum.dat", PAPI_accum, true},
    [RESET] = {"PAPI_reset", "reset", "papi_reset.dat", reset, true},
};

void time_operation(const struct operation *operation, int set, long long *samples, int count)
{
    long long *values = allocate(ERG_MAX(PAPI_num_events(set), 1), sizeof *values);
    bool is_running = operation && operation->needs_running_set;

    if (is_running)
        require(PAPI_start(set), "start counting");
    /* One call more than is kept, as the first one pays for page faults and lazy binding. */
    for (int i = -1; i < count; i++) {
        long long before = PAPI_get_real_cyc();
        int result = operation ? operation->call(set, values) : PAPI_OK;

        samples[ERG_MAX(i, 0)] = PAPI_get_real_cyc() - before;
        if (result != PAPI_OK)
            require(result, "time %s", operation->name);
    }
    if (is_running)
        require(PAPI_stop(set, values), "stop counting");
    free(values);
}

struct summary summarize(const long long *samples, int count)
{
    struct summary summary = {.min = samples[0], .max = samples[0]};
    double sum = 0, squares = 0;

    for (int i = 0; i < count; i++) {
        summary.min = ERG_MIN(summary.min, samples[i]);
        summary.max = ERG_MAX(summary.max, samples[i]);
        sum += (double)samples[i];
    }
    summary.mean = sum / count;
    for (int i = 0; i < count; i++)
        squares += pow((double)samples[i] - summary.mean, 2);
    summary.deviation = count > 1 ? sqrt(squares / (count - 1)) : 0;
    return summary;
}
