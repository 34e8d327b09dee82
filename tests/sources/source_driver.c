/*
 * Lets a test script work one event set and one energy meter. Each line of stdin is a command; each
 * answer is lines of tab-separated fields, then an empty line.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "counters/energy.h"
#include "counters/source.h"

/* A build with more sources defines this list, which ends with NULL. */
extern const struct erg_source *const extra_sources[] __attribute__((weak));

static struct erg_set *set;
static struct erg_energy_meter *meter;
static struct erg_error error;

static void answer(ergon_status_t status)
{
    printf("%d\t%s\n", status, status == ERGON_OK ? "" : error.text);
}

static bool print_event(const struct erg_event *event, void *context)
{
    static const char *const scopes[] = {"thread", "process", "node"};

    (void)context;
    printf("%s\t%s\t%s\t%d\t%s\n", event->name, event->unit, scopes[event->scope], event->is_level,
           event->description);
    return true;
}

static void print_readings(void)
{
    static const char *const qualities[] = {"measured", "estimated", "unavailable"};
    struct erg_reading *readings = calloc(erg_set_size(set) + 1, sizeof *readings);

    if (!readings || erg_set_read(set, readings) != ERGON_OK)
        abort();
    for (unsigned i = 0; i < erg_set_size(set); i++) {
        const struct erg_reading *reading = &readings[i];

        if (reading->is_real)
            printf("%.17e", reading->value.real);
        else
            printf("%lld", (long long)reading->value.integer);
        printf("\t%s\t%s\n", qualities[reading->quality], reading->cause ? reading->cause : "");
    }
    free(readings);
}

static void print_meter(void)
{
    static const char *const states[] = {"measured", "estimated", "unavailable"};
    size_t count;
    const struct erg_energy_domain *domain = erg_energy_domains(meter, &count);
    double joules = 0;
    bool estimated = false;
    bool is_whole = erg_energy_total(meter, &joules, &estimated, &error) == ERGON_OK;

    printf("total\t\ttotal\t-1\t0\t%.9f\t%s\t%s\n", joules, states[is_whole ? estimated : 2],
           is_whole ? "" : error.text);
    for (; count > 0; count--, domain++)
        printf("%s\t%s\t%s\t%d\t%d\t%.9f\t%s\t%s\n", domain->name, domain->source,
               erg_energy_kind_name(domain->kind), domain->package, domain->counted, domain->joules,
               states[domain->state], domain->cause);
}

static void obey(const char *command, const char *argument)
{
    if (strcmp(command, "probe") == 0) {
        answer(erg_source_probe(erg_source_named(argument), &error));
    } else if (strcmp(command, "list") == 0) {
        erg_event_list(erg_source_named(argument), print_event, NULL);
    } else if (strcmp(command, "new") == 0) {
        int pid = (int)strtol(argument, NULL, 10);

        if (set)
            erg_set_destroy(set);
        set = erg_set_create(&(struct erg_set_options){
            .target = pid ? ERG_TARGET_PROCESS : ERG_TARGET_SELF, .id = pid});
    } else if (strcmp(command, "add") == 0) {
        answer(erg_set_add(set, argument, &error));
    } else if (strcmp(command, "start") == 0) {
        answer(erg_set_start(set, &error));
    } else if (strcmp(command, "stop") == 0) {
        answer(erg_set_stop(set, &error));
    } else if (strcmp(command, "read") == 0) {
        print_readings();
    } else if (strcmp(command, "meter") == 0) {
        erg_energy_close(meter);
        meter = erg_energy_open();
        printf("%u\n", erg_energy_poll_ms(meter));
    } else if (strcmp(command, "poll") == 0) {
        erg_energy_poll(meter);
        print_meter();
    } else {
        abort();
    }
}

int main(void)
{
    char line[1024];

    for (const struct erg_source *const *source = extra_sources; source && *source; source++)
        erg_source_register(*source, NULL);
    while (fgets(line, sizeof line, stdin)) {
        char *argument = line;

        line[strcspn(line, "\n")] = '\0';
        strsep(&argument, " ");
        obey(line, argument ? argument : "");
        printf("\n");
        fflush(stdout);
    }
    if (set)
        erg_set_destroy(set);
    erg_energy_close(meter);
    return 0;
}
