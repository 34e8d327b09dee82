#include "counters/metrics/derived.h"

#include <string.h>

#include "base/text.h"
#include "counters/metrics/presets.h"

_Static_assert((int)ERG_FORMULA_MAX_TERMS <= (int)ERG_MOST_TERMS, "a set must hold any formula");

static bool is_seconds(const char *term)
{
    return strcmp(term, ERG_FORMULA_SECONDS) == 0;
}

unsigned erg_formula_event_count(const struct erg_formula *formula)
{
    unsigned count = 0;

    for (unsigned i = 0; i < formula->term_count; i++)
        count += !is_seconds(formula->terms[i]);
    return count;
}

static bool has_real_result(const struct erg_metric *metric)
{
    return !metric->formula->is_integer ||
           metric->derivation.term_count < metric->formula->term_count;
}

static const char *evaluate(const struct erg_derivation *derivation,
                            const struct erg_reading *readings, double seconds,
                            union erg_number *value)
{
    const struct erg_metric *metric =
        (const void *)((const char *)derivation - offsetof(struct erg_metric, derivation));
    const struct erg_formula *formula = metric->formula;
    struct erg_operand terms[ERG_FORMULA_MAX_TERMS], result;
    bool is_real = has_real_result(metric);

    /* The derivation's terms are the formula's own strings, in their order, without seconds. */
    for (unsigned i = 0, event = 0; i < formula->term_count; i++) {
        if (event == derivation->term_count || derivation->terms[event] != formula->terms[i]) {
            terms[i] = (struct erg_operand){.is_real = true, .real = seconds};
            continue;
        }
        terms[i].is_real = readings[event].is_real;
        terms[i].integer = readings[event++].value.integer; /* or a real's bits */
        is_real |= terms[i].is_real;
    }
    if (!erg_formula_evaluate(formula, terms, &result))
        return "its formula divides by zero";
    if (result.is_real && !is_real)
        return "its value does not fit in 64 bits";
    if (is_real)
        value->real = erg_operand_real(result);
    else
        value->integer = result.integer;
    return NULL;
}

bool erg_metric_derive(struct erg_metric *metric, struct erg_arena *arena)
{
    const struct erg_formula *formula = metric->formula;
    const char **terms = erg_arena_alloc(arena, formula->term_count * sizeof *terms);

    metric->derivation = (struct erg_derivation){
        .terms = terms, .evaluate = formula->step_count > 1 ? evaluate : NULL};
    for (unsigned i = 0; terms && i < formula->term_count; i++) {
        if (!is_seconds(formula->terms[i]))
            terms[metric->derivation.term_count++] = formula->terms[i];
    }
    return terms;
}

static void describe(const struct erg_metric *metric, struct erg_event *event)
{
    erg_copy(event->name, sizeof event->name, metric->name);
    if (*metric->description || *metric->label)
        erg_format(event->description, sizeof event->description, "%s%s%s",
                   *metric->description ? metric->description : metric->label,
                   *metric->note ? ". " : "", metric->note);
    else
        erg_formula_print(metric->over_counts, event->description, sizeof event->description);
    erg_copy(event->unit, sizeof event->unit, metric->unit);
    event->is_real = has_real_result(metric);
    event->is_level = !metric->formula->is_additive;
    event->derivation = &metric->derivation;
}

/* In a user's file an unknown event is a typing error, which should stop a run before it starts. */
static ergon_status_t refuse_term(const struct erg_metric *metric, const char *name,
                                  struct erg_error *error)
{
    struct erg_event unused;

    if (!metric->is_users)
        return erg_fail(error, ERGON_UNAVAILABLE,
                        "it is made from '%s' (%s), which this machine does not have", name,
                        metric->origin);
    if (error)
        erg_event_find(name, &unused, error);
    return erg_fail(error, ERGON_INVALID, "%s: %s: %s", metric->origin, metric->name,
                    error ? error->text : "");
}

/* A known term that is not to be had here is the engine's to report. */
static ergon_status_t take_types_from_terms(const struct erg_metric *metric,
                                            struct erg_event *event, struct erg_error *error)
{
    const struct erg_derivation *derivation = &metric->derivation;
    struct erg_event term;

    for (unsigned i = 0; i < derivation->term_count; i++) {
        ergon_status_t status = erg_event_resolve(derivation->terms[i], &term, NULL);

        if (status == ERGON_NOT_FOUND)
            return refuse_term(metric, derivation->terms[i], error);
        if (status != ERGON_OK)
            continue;
        event->is_real |= term.is_real;
        event->is_level |= term.is_level;
        if (!derivation->evaluate && !*event->unit)
            erg_copy(event->unit, sizeof event->unit, term.unit);
    }
    return ERGON_OK;
}

ergon_status_t erg_derived_find(const char *name, struct erg_event *event, struct erg_error *error)
{
    const struct erg_metric *metric;
    struct erg_error own;
    ergon_status_t status = erg_metric_find(name, &metric, &own);

    if (status == ERGON_OK) {
        describe(metric, event);
        return take_types_from_terms(metric, event, error);
    }
    if (status != ERGON_NOT_FOUND && error)
        *error = own;
    return status;
}

bool erg_derived_list(erg_event_visitor *visit, void *context)
{
    const char *name;

    for (size_t i = 0; (name = erg_metric_name(ERG_METRICS_ALL, i)); i++) {
        const struct erg_metric *metric;
        struct erg_event event = {0};

        erg_copy(event.name, sizeof event.name, name);
        if (erg_metric_find(name, &metric, NULL) == ERGON_OK)
            describe(metric, &event);
        else if (i < ERG_PRESET_COUNT)
            erg_copy(event.description, sizeof event.description, erg_presets[i].description);
        if (!visit(&event, context))
            return false;
    }
    return true;
}
