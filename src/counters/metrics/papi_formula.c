#include "counters/metrics/papi_formula.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/formula_syntax.h"
#include "counters/metrics/metrics.h"

const char *const erg_papi_kind_names[ERG_PAPI_KIND_COUNT] = {
    [ERG_PAPI_NOT_DERIVED] = "NOT_DERIVED", [ERG_PAPI_ADD] = "DERIVED_ADD",
    [ERG_PAPI_SUB] = "DERIVED_SUB",         [ERG_PAPI_INFIX] = "DERIVED_INFIX",
    [ERG_PAPI_POSTFIX] = "DERIVED_POSTFIX", [ERG_PAPI_PS] = "DERIVED_PS",
    [ERG_PAPI_ADD_PS] = "DERIVED_ADD_PS",   [ERG_PAPI_CMPD] = "DERIVED_CMPD",
};

/* After the first failure, which stays in status, every text is "". */
struct translator {
    const struct erg_papi_event *event;
    struct erg_arena *arena;
    struct erg_error *error;
    ergon_status_t status;
};

ERG_PRINTF(2, 3) static const char *compose(struct translator *translator, const char *format, ...)
{
    va_list arguments;

    if (translator->status != ERGON_OK)
        return "";
    va_start(arguments, format);
    size_t size = vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = erg_arena_alloc(translator->arena, size);
    if (!text) {
        translator->status = erg_fail(translator->error, ERGON_NO_MEMORY, "no memory");
        return "";
    }
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

static const char *reject(struct translator *translator, const char *why, const char *at)
{
    if (translator->status == ERGON_OK)
        translator->status = erg_fail(translator->error, ERGON_INVALID, "%s at '%.40s'", why, at);
    return "";
}

/* The terms from `first` on, with the operator between them. */
static const char *join(struct translator *translator, unsigned first, const char *between)
{
    const struct erg_papi_event *event = translator->event;
    const char *text = compose(translator, "{%s}", event->terms[first]);

    for (unsigned i = first + 1; i < event->term_count; i++)
        text = compose(translator, "%s %s {%s}", text, between, event->terms[i]);
    return text;
}

/* Takes Nk, a number, or '#' for the clock rate. */
static const char *take_operand(struct translator *translator, const char **at)
{
    const char *start = *at;
    struct erg_operand number;

    if (*start == '#') {
        ++*at;
        return ERG_METRIC_MAX_HZ;
    }
    if ((*start == 'N' || *start == 'n') && start[1] >= '0' && start[1] <= '9') {
        char *end;
        unsigned long term = strtoul(start + 1, &end, 10);

        *at = end;
        if (term >= translator->event->term_count)
            return reject(translator, "the line lists too few events for the formula", start);
        return compose(translator, "{%s}", translator->event->terms[term]);
    }
    *at += erg_formula_scan_number(start, &number);
    if (*at == start)
        return reject(translator, "expected N0, N1, ..., a number, or one of + - * /", start);
    return compose(translator, "%.*s", (int)(*at - start), start);
}

static const char *translate_infix(struct translator *translator)
{
    const char *at = translator->event->formula, *text = "";

    while (translator->status == ERGON_OK && *(at += strspn(at, " \t"))) {
        const char *word = strchr("+-*/()", *at) ? compose(translator, "%c", *at++)
                                                 : take_operand(translator, &at);

        text = compose(translator, "%s %s", text, word);
    }
    return text;
}

struct part {
    const char *text;
    int precedence;
};

static const char *enclose(struct translator *translator, struct part part, int precedence)
{
    return part.precedence < precedence ? compose(translator, "(%s)", part.text) : part.text;
}

static const char *translate_postfix(struct translator *translator)
{
    const char *at = translator->event->formula;
    struct part stack[ERG_FORMULA_MAX_DEPTH];
    unsigned top = 0;

    while (translator->status == ERGON_OK && *(at += strspn(at, "| \t"))) {
        if (!strchr("+-*/", *at)) {
            if (top == ERG_COUNT(stack))
                return reject(translator, "too many operands wait for an operator", at);
            stack[top++] = (struct part){take_operand(translator, &at), 3};
            continue;
        }
        if (top < 2)
            return reject(translator, "an operator lacks an operand", at);
        int precedence = *at == '+' || *at == '-' ? 1 : 2;
        const char *right = enclose(translator, stack[--top], precedence + 1);
        const char *left = enclose(translator, stack[--top], precedence);
        stack[top++] =
            (struct part){compose(translator, "%s %c %s", left, *at++, right), precedence};
    }
    if (top != 1)
        return reject(translator, "the formula does not come to one value",
                      translator->event->formula);
    return stack[0].text;
}

/* The first term is cycles. Naming it first, times 0, keeps the terms in PAPI's order. */
static const char *translate_rate(struct translator *translator)
{
    const struct erg_papi_event *event = translator->event;

    if (event->term_count < 2)
        return reject(translator, "a rate needs cycles and another event", event->terms[0]);
    const char *count = event->kind == ERG_PAPI_PS ? compose(translator, "{%s}", event->terms[1])
                                                   : join(translator, 1, "+");
    return compose(translator, "(0 * {%s} + %s) * " ERG_METRIC_MAX_HZ " / {%s}", event->terms[0],
                   count, event->terms[0]);
}

static const char *translate(struct translator *translator)
{
    switch (translator->event->kind) {
    case ERG_PAPI_ADD:
        return join(translator, 0, "+");
    case ERG_PAPI_SUB:
        return join(translator, 0, "-");
    case ERG_PAPI_INFIX:
        return translate_infix(translator);
    case ERG_PAPI_POSTFIX:
        return translate_postfix(translator);
    case ERG_PAPI_PS:
    case ERG_PAPI_ADD_PS:
        return translate_rate(translator);
    default: /* all the events count, and the first gives the value */
        return join(translator, 0, "+ 0 *");
    }
}

ergon_status_t erg_papi_translate(const struct erg_papi_event *event, struct erg_arena *arena,
                                  const char **text, struct erg_error *error)
{
    struct translator translator = {event, arena, error, ERGON_OK};
    const struct erg_formula *formula;

    if (strlen(event->formula) > 1024) /* PAPI's own limit */
        return erg_fail(error, ERGON_INVALID, "the formula has more than 1024 characters");
    for (unsigned i = 0; i < event->term_count; i++) {
        if (strchr(event->terms[i], '}') || strlen(event->terms[i]) > ERG_FORMULA_MAX_NAME)
            reject(&translator, "expected an event's name", event->terms[i]);
    }
    *text = translate(&translator);
    if (translator.status != ERGON_OK)
        return translator.status;
    return erg_formula_compile(*text, NULL, NULL, arena, &formula, error);
}

enum erg_papi_kind erg_papi_kind_of(const struct erg_formula *formula)
{
    const int64_t *weights = formula->weights;

    if (!weights || weights[0] != 1)
        return ERG_PAPI_POSTFIX;
    if (formula->term_count == 1)
        return ERG_PAPI_NOT_DERIVED;
    for (unsigned i = 2; i < formula->term_count; i++) {
        if (weights[i] != weights[1])
            return ERG_PAPI_POSTFIX;
    }
    return weights[1] == 1 ? ERG_PAPI_ADD : weights[1] == -1 ? ERG_PAPI_SUB : ERG_PAPI_POSTFIX;
}
