/*
 * Shows what the metric and event files come to, as lines of fields that tabs separate.
 *
 *     metrics_probe show NAME...        metrics_probe list all|groups|user
 *     metrics_probe group NAME          metrics_probe value NAME TERM=INTEGER...
 *     metrics_probe json [NAME]         metrics_probe reread VARIABLE VALUE NAME
 *     metrics_probe resolve NAME...
 *
 * TEST_CPU stands in for libpfm4's name of the CPU, which on this architecture it may not know.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "counters/metrics/metrics.h"

const char *__real_erg_cpu_model(size_t index);

const char *__wrap_erg_cpu_model(size_t index)
{
    const char *model = getenv("TEST_CPU");

    return !model ? __real_erg_cpu_model(index) : index == 0 ? model : NULL;
}

static void field(const char *text)
{
    char safe[8192];

    erg_printable(safe, sizeof safe, text ? text : "");
    printf("\t%s", safe);
}

static void show(const char *name)
{
    const struct erg_metric *metric;
    struct erg_error error;
    char text[8192];
    ergon_status_t status = erg_metric_find(name, &metric, &error);

    printf("%d", status);
    if (status != ERGON_OK) {
        field(error.text);
        puts("");
        return;
    }
    field(erg_formula_print(metric->formula, text, sizeof text) ? text : "?");
    field(erg_formula_print(metric->over_counts, text, sizeof text) ? text : "?");
    const char *texts[] = {metric->papi_derived, metric->papi_postfix, metric->label,
                           metric->description,  metric->note,         metric->unit,
                           metric->origin};
    for (size_t i = 0; i < ERG_COUNT(texts); i++)
        field(texts[i]);
    for (unsigned i = 0; i < metric->derivation.term_count; i++) {
        field(metric->derivation.terms[i]);
        printf("\t%" PRId64, metric->formula->weights ? metric->formula->weights[i] : 0);
    }
    puts("");
}

static void resolve(const char *name)
{
    struct erg_event event;
    struct erg_error error;

    field(erg_event_resolve(name, &event, &error) == ERGON_OK ? name : error.text);
    puts("");
}

static int64_t value_given(const char *term, char **words)
{
    for (; *words; words++) {
        if (erg_starts_with(*words, term) && strrchr(*words, '=') == *words + strlen(term))
            return strtoll(*words + strlen(term) + 1, NULL, 10);
    }
    fprintf(stderr, "no value for %s\n", term);
    exit(1);
}

/* Two seconds have passed. */
static int value(const char *name, char **words)
{
    struct erg_reading readings[ERG_MOST_TERMS] = {0};
    const struct erg_metric *metric;
    struct erg_error error;
    const char *cause = NULL;

    if (erg_metric_find(name, &metric, &error) != ERGON_OK) {
        fprintf(stderr, "no %s: %s\n", name, error.text);
        return 1;
    }
    const struct erg_derivation *derivation = &metric->derivation;
    for (unsigned i = 0; i < derivation->term_count; i++)
        readings[i].value.integer = value_given(derivation->terms[i], words);
    union erg_number result = readings[0].value;
    if (derivation->evaluate)
        cause = derivation->evaluate(derivation, readings, 2, &result);
    if (cause)
        printf("\"%s\"\n", cause);
    else if (!metric->formula->is_integer || derivation->term_count < metric->formula->term_count)
        printf("%.17e\n", result.real);
    else
        printf("%" PRId64 "\n", result.integer);
    return 0;
}

static bool show_file_event(const struct erg_file_event *event, void *context)
{
    (void)context;
    printf("%g", event->scale);
    field(event->name);
    field(event->pmu);
    field(event->terms);
    field(event->description);
    field(event->unit);
    puts("");
    return true;
}

static void list(const char *which)
{
    enum erg_metric_list kind = *which == 'a'   ? ERG_METRICS_ALL
                                : *which == 'g' ? ERG_METRICS_GROUPS
                                                : ERG_METRICS_PAPI_USER;
    const char *name;

    for (size_t i = 0; (name = erg_metric_name(kind, i)); i++) {
        field(name);
        puts("");
    }
}

int main(int count, char **words)
{
    const char *command = count > 1 ? words[1] : "";

    if (strcmp(command, "show") == 0) {
        for (int i = 2; i < count; i++)
            show(words[i]);
    } else if (strcmp(command, "resolve") == 0) {
        for (int i = 2; i < count; i++)
            resolve(words[i]);
    } else if (strcmp(command, "json") == 0) {
        erg_file_events_visit(words[2], show_file_event, NULL);
    } else if (strcmp(command, "list") == 0 && count == 3) {
        list(words[2]);
    } else if (strcmp(command, "group") == 0 && count == 3) {
        const char *members = erg_metric_group(words[2]);

        puts(members ? members : "");
    } else if (strcmp(command, "value") == 0 && count >= 3) {
        return value(words[2], words + 3);
    } else if (strcmp(command, "reread") == 0 && count == 5) {
        show(words[4]);
        setenv(words[2], words[3], 1);
        erg_metrics_forget();
        show(words[4]);
    } else {
        return 2;
    }
    return 0;
}
