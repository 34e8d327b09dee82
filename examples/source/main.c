/* Tries the source out: registers it, and prints each of its events. */
#include <stdio.h>

#include "counters/source.h"

extern const struct erg_source erg_source_thermal;

static bool show(const struct erg_event *event, void *context)
{
    struct erg_set *set = erg_set_create(NULL);
    struct erg_error error = {.text = "out of memory"};
    long long value;

    (void)context;
    if (set && erg_set_add(set, event->name, &error) == ERGON_OK &&
        erg_set_start(set, &error) == ERGON_OK && erg_set_read_values(set, &value) == ERGON_OK)
        printf("%s = %lld %s (%s)\n", event->name, value, event->unit, event->description);
    else
        printf("%s: %s\n", event->name, error.text);
    erg_set_destroy(set);
    return true;
}

int main(void)
{
    struct erg_error error;

    if (erg_source_register(&erg_source_thermal, &error) != ERGON_OK ||
        erg_source_probe(&erg_source_thermal, &error) != ERGON_OK) {
        fprintf(stderr, "%s\n", error.text);
        return 1;
    }
    erg_event_list(&erg_source_thermal, show, NULL);
    return 0;
}
