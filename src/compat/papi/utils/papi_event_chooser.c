#include <string.h>

#include "compat/papi/utils/events.h"

static int print_presets(int set)
{
    struct walk walk = {.mask = PAPI_PRESET_MASK};
    const PAPI_event_info_t *info = &walk.info;
    int count = 0;

    puts("    Name        Code    Deriv Description (Note)");
    while (next_event(&walk)) {
        if (!info->count || try_adding(set, walk.code) != PAPI_OK)
            continue;
        printf("%-12s %#x  %-5s%s", info->symbol, info->event_code, is_derived(info) ? "Yes" : "No",
               shown(info->long_descr));
        printf(*info->note ? " (%s)\n" : "\n", shown(info->note));
        count++;
    }
    return count;
}

static bool print_native(int set, const PAPI_event_info_t *info)
{
    struct qualifier qualifier = {.code = (int)info->event_code};

    if (!can_be_counted(set, qualifier.code))
        return false;
    printf("%s\t%#x\n |%s|\n", shown(info->symbol), info->event_code, shown(info->long_descr));
    while (next_qualifier(&qualifier)) {
        if (try_adding(set, qualifier.code) == PAPI_OK)
            printf("    %#-10x%s  |%s|\n", (unsigned)qualifier.code,
                   shown(strchr(qualifier.info.symbol, ':')), shown(qualifier.description));
    }
    print_rule('-', 73);
    return true;
}

/* Unlike PAPI's, a set here may mix components, so all of them are offered. */
static int print_natives(int set)
{
    int count = 0;

    for (int index = 0; index < PAPI_num_components(); index++) {
        struct walk walk = {.mask = PAPI_NATIVE_MASK, .component = index};

        while (is_active(PAPI_get_component_info(index)) && next_event(&walk))
            count += print_native(set, &walk.info);
    }
    return count;
}

int main(int argc, char **argv)
{
    char **operands =
        parse_flags(argc, argv, "List the events that can be counted together with the named ones.",
                    "NATIVE|PRESET EVENT...", (const struct flag[]){{0}});
    bool native = *operands && strcmp(*operands, "NATIVE") == 0;

    if (!native && (!*operands || strcmp(*operands, "PRESET") != 0))
        fail_usage("the first word must be NATIVE or PRESET");
    start_papi();
    int set = make_set(operands + 1);
    print_header("Events that can be counted together with the named ones.");
    int count = native ? print_natives(set) : print_presets(set);
    print_rule('-', 73);
    printf("Total events reported: %d\n", count);
    return finish(0);
}
