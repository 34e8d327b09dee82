#include "compat/papi/utils/events.h"

#define INDENT "                                "

static void print_name(const PAPI_component_info_t *component)
{
    printf("Name:   %-23s %s\n", component->name, component->description);
}

static void print_built(const PAPI_component_info_t *component, bool detailed)
{
    print_name(component);
    if (!is_active(component))
        printf("   \\-> Disabled: %s\n", shown(component->disabled_reason));
    if (detailed)
        printf(INDENT "Version:\t\t\t%s\n" INDENT "Number of native events:\t%d\n" INDENT
                      "Number of preset events:\t%d\n\n",
               component->version, component->num_native_events, component->num_preset_events);
}

static void print_active(const PAPI_component_info_t *component, bool detailed)
{
    int pmus = 0;

    print_name(component);
    printf(INDENT "Native: %d, Preset: %d, Counters: %d\n", component->num_native_events,
           component->num_preset_events, component->num_cntrs);
    for (; pmus < PAPI_PMU_MAX && component->pmu_names[pmus]; pmus++)
        printf("%s%s", pmus ? ", " : INDENT "PMUs supported: ", shown(component->pmu_names[pmus]));
    printf("%s\n", pmus ? "\n" : "");
    if (detailed)
        printf(INDENT "Version:\t\t\t%s\n" INDENT "Fast counter read:\t\t%d\n\n",
               component->version, component->fast_counter_read);
}

/* A component may put off finding out whether it works until its events are asked for. */
static const PAPI_component_info_t *awake(int index)
{
    struct walk walk = {.mask = PAPI_NATIVE_MASK, .component = index};

    next_event(&walk);
    return PAPI_get_component_info(index);
}

int main(int argc, char **argv)
{
    const char *detailed = NULL;

    parse_flags(argc, argv, "List the components, and why any of them is off.", NULL,
                (const struct flag[]){{'d', NULL, NULL, "show more of each", &detailed}, {0}});
    start_papi();
    print_header("Components on this machine.");
    puts("Compiled-in components:");
    for (int index = 0; index < PAPI_num_components(); index++)
        print_built(awake(index), detailed);
    puts("\nActive components:");
    for (int index = 0; index < PAPI_num_components(); index++) {
        if (is_active(PAPI_get_component_info(index)))
            print_active(PAPI_get_component_info(index), detailed);
    }
    putchar('\n');
    print_rule('-', 80);
    return finish(0);
}
