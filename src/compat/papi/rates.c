#include "compat/papi/rates.h"

#include "compat/papi/catalog.h"
#include "compat/papi/components.h"
#include "compat/papi/library.h"
#include "compat/papi/options.h"
#include "compat/papi/threads.h"

/* The kind is also the number of events: the counted one, then cycles, then reference cycles. */
enum kind {
    PER_SECOND = 1,
    PER_CYCLE,
    PER_CYCLE_WITH_REFERENCE
};

struct interval {
    double real_s, cpu_s;
    long long counts[PER_CYCLE_WITH_REFERENCE];
};

void erg_papi_rate_end(struct erg_papi_rate *rate)
{
    if (rate->engine)
        erg_set_destroy(rate->engine);
    rate->engine = NULL;
}

static ergon_status_t start_events(struct erg_set *engine, enum kind kind, const char *name,
                                   struct erg_error *error)
{
    ergon_status_t status = erg_set_add(engine, name, error);

    if (status == ERGON_OK && kind >= PER_CYCLE)
        status = erg_set_add(engine, "PAPI_TOT_CYC", error);
    if (status == ERGON_OK && kind == PER_CYCLE_WITH_REFERENCE)
        erg_set_add(engine, "PAPI_REF_CYC", NULL); /* many CPUs lack it, and PAPI then gives 0 */
    return status == ERGON_OK ? erg_set_start(engine, error) : status;
}

static int begin(struct erg_papi_rate *rate, enum kind kind, int code)
{
    struct erg_error error;
    const char *name;
    int result = erg_papi_name_of(code, &name);

    if (result != PAPI_OK ||
        (result = erg_papi_check_enabled(PAPI_get_event_component(code))) != PAPI_OK)
        return result;
    erg_papi_rate_end(rate);
    struct erg_set_options options = erg_papi_options_without_handle();
    *rate = (struct erg_papi_rate){erg_set_create(&options), kind, code, 0, 0};
    if (!rate->engine)
        return erg_papi_plain_failure(PAPI_ENOMEM);
    result = erg_papi_result(start_events(rate->engine, kind, name, &error), &error);
    if (result != PAPI_OK)
        erg_papi_rate_end(rate);
    rate->real_ns = PAPI_get_real_nsec();
    rate->cpu_ns = PAPI_get_virt_nsec();
    return result;
}

static int measure(enum kind kind, int code, struct interval *interval)
{
    struct erg_reading readings[PER_CYCLE_WITH_REFERENCE];

    *interval = (struct interval){0};
    erg_papi_init_implicitly();
    if (!erg_papi_self)
        return PAPI_ENOMEM;
    struct erg_papi_rate *rate = &erg_papi_self->rate;
    if (!rate->engine || rate->kind != (int)kind || rate->code != code ||
        erg_set_read_and_reset(rate->engine, readings) != ERGON_OK)
        return begin(rate, kind, code);
    long long real_ns = PAPI_get_real_nsec(), cpu_ns = PAPI_get_virt_nsec();
    interval->real_s = 1e-9 * (double)(real_ns - rate->real_ns);
    interval->cpu_s = 1e-9 * (double)(cpu_ns - rate->cpu_ns);
    rate->real_ns = real_ns;
    rate->cpu_ns = cpu_ns;
    for (unsigned i = 0; i < erg_set_size(rate->engine); i++) {
        const struct erg_reading *reading = &readings[i];

        if (reading->quality == ERG_UNAVAILABLE)
            return erg_papi_fail(PAPI_ECMP, "%s has no value: %s",
                                 erg_set_event(rate->engine, i)->name, reading->cause);
        interval->counts[i] =
            reading->is_real ? (long long)reading->value.real : reading->value.integer;
    }
    return PAPI_OK;
}

static int report(enum kind kind, int code, float *real_s, float *cpu_s, long long *count,
                  float *rate, struct interval *interval)
{
    if (!real_s || !cpu_s || !count || !rate)
        return erg_papi_null_argument("a place for a result");
    int result = measure(kind, code, interval);
    if (result != PAPI_OK)
        return result;
    double divisor = kind == PER_SECOND ? 1e6 * interval->cpu_s : (double)interval->counts[1];
    *real_s = (float)interval->real_s;
    *cpu_s = (float)interval->cpu_s;
    *count = interval->counts[0];
    *rate = divisor > 0 ? (float)((double)*count / divisor) : 0;
    return PAPI_OK;
}

int PAPI_flips_rate(int code, float *real_s, float *cpu_s, long long *count, float *per_us)
{
    if (code != PAPI_FP_INS && code != PAPI_VEC_SP && code != PAPI_VEC_DP)
        return erg_papi_fail(PAPI_ENOEVNT, "choose PAPI_FP_INS, PAPI_VEC_SP or PAPI_VEC_DP");
    return report(PER_SECOND, code, real_s, cpu_s, count, per_us, &(struct interval){0});
}

int PAPI_flops_rate(int code, float *real_s, float *cpu_s, long long *count, float *per_us)
{
    if (code != PAPI_FP_OPS && code != PAPI_SP_OPS && code != PAPI_DP_OPS)
        return erg_papi_fail(PAPI_ENOEVNT, "choose PAPI_FP_OPS, PAPI_SP_OPS or PAPI_DP_OPS");
    return report(PER_SECOND, code, real_s, cpu_s, count, per_us, &(struct interval){0});
}

int PAPI_ipc(float *real_s, float *cpu_s, long long *instructions, float *per_cycle)
{
    return report(PER_CYCLE, PAPI_TOT_INS, real_s, cpu_s, instructions, per_cycle,
                  &(struct interval){0});
}

int PAPI_epc(int code, float *real_s, float *cpu_s, long long *reference_cycles, long long *cycles,
             long long *count, float *per_cycle)
{
    struct interval interval;

    if (!reference_cycles || !cycles)
        return erg_papi_null_argument("a place for a result");
    int result = report(PER_CYCLE_WITH_REFERENCE, code ? code : PAPI_TOT_INS, real_s, cpu_s, count,
                        per_cycle, &interval);
    if (result == PAPI_OK) {
        *cycles = interval.counts[1];
        *reference_cycles = interval.counts[2];
    }
    return result;
}

int PAPI_rate_stop(void)
{
    if (!erg_papi_self || !erg_papi_self->rate.engine)
        return erg_papi_fail(PAPI_ENOEVNT, "this thread measures no rate");
    erg_papi_rate_end(&erg_papi_self->rate);
    return PAPI_OK;
}
