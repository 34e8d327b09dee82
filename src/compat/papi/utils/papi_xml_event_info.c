#include <string.h>

#include "compat/papi/utils/events.h"

/* shown() has removed the control characters and invalid UTF-8 that XML forbids. */
static void print_attribute(const char *name, const char *text)
{
    printf(" %s=\"", name);
    for (text = shown(text); *text; text++) {
        if (strchr("<>&\"'", *text))
            printf("&%s;", *text == '<'   ? "lt"
                           : *text == '>' ? "gt"
                           : *text == '&' ? "amp"
                           : *text == '"' ? "quot"
                                          : "apos");
        else
            putchar(*text);
    }
    putchar('"');
}

static void print_number(const char *indented_tag, int value)
{
    printf("%s value=\"%d\"/>\n", indented_tag, value);
}

static void print_hardware(const PAPI_hw_info_t *info)
{
    printf("<hardware>\n  <vendor");
    print_attribute("string", info->vendor_string);
    print_number("/>\n  <vendorCode", info->vendor);
    printf("  <model");
    print_attribute("string", info->model_string);
    print_number("/>\n  <modelCode", info->model);
    printf("  <cpuRevision value=\"%f\"/>\n  <cpuID>\n", info->revision);
    print_number("    <family", info->cpuid_family);
    print_number("    <model", info->cpuid_model);
    print_number("    <stepping", info->cpuid_stepping);
    puts("  </cpuID>");
    print_number("  <cpuMaxMegahertz", info->cpu_max_mhz);
    print_number("  <cpuMinMegahertz", info->cpu_min_mhz);
    print_number("  <threads", info->threads);
    print_number("  <cores", info->cores);
    print_number("  <sockets", info->sockets);
    print_number("  <nodes", info->nnodes);
    print_number("  <cpuPerNode", info->ncpu);
    print_number("  <totalCPUs", info->totalcpus);
    puts("</hardware>");
}

static void print_event(int index, const PAPI_event_info_t *info, int set)
{
    struct qualifier qualifier = {.code = (int)info->event_code};

    printf("    <event index=\"%d\"", index);
    print_attribute("name", info->symbol);
    print_attribute("desc", info->long_descr);
    puts(">");
    while (IS_NATIVE(info->event_code) && next_qualifier(&qualifier)) {
        if (try_adding(set, qualifier.code) != PAPI_OK)
            continue;
        printf("        <modifier");
        print_attribute("name", qualifier.name + 1);
        print_attribute("desc", qualifier.description);
        puts("> </modifier>");
    }
    puts("    </event>");
}

/* Only the events that can join the set. */
static void print_events(unsigned mask, int component, int set)
{
    struct walk walk = {.mask = mask, .component = component};
    bool native = mask == PAPI_NATIVE_MASK;
    bool has_some = native ? is_active(PAPI_get_component_info(component)) : component == 0;

    printf("  <eventset type=\"%s\">\n", native ? "NATIVE" : "PRESET");
    for (int index = 0; has_some && next_event(&walk); index++) {
        if (native ? can_be_counted(set, walk.code) : try_adding(set, walk.code) == PAPI_OK)
            print_event(index, &walk.info, set);
    }
    puts("  </eventset>");
}

int main(int argc, char **argv)
{
    const char *presets = NULL, *natives = NULL, *chosen = NULL;
    const struct flag flags[] = {
        {'p', NULL, NULL, "only presets", &presets},
        {'n', NULL, NULL, "only native events", &natives},
        {'c', NULL, "INDEX", "only the component with this index", &chosen},
        {0},
    };
    char **names = parse_flags(argc, argv,
                               "List as XML the events that can be counted, beside any named ones.",
                               "[EVENT...]", flags);

    start_papi();
    int last = PAPI_num_components() - 1, first = flag_number('c', chosen, 0, 0, last);
    int set = make_set(names);
    puts("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<eventinfo>");
    print_hardware(hardware_info());
    for (int index = first; index <= (chosen ? first : last); index++) {
        printf("<component index=\"%d\" type=\"%s\"", index, index == 0 ? "CPU" : "Unknown");
        print_attribute("id", PAPI_get_component_info(index)->name);
        puts(">");
        if (natives || !presets)
            print_events(PAPI_NATIVE_MASK, index, set);
        if (presets || !natives)
            print_events(PAPI_PRESET_MASK, index, set);
        puts("</component>");
    }
    puts("</eventinfo>");
    return finish(0);
}
