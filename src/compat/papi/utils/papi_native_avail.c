#include <string.h>

#include "compat/papi/utils/events.h"
#include "compat/papi/utils/sde_hooks.h"

struct listing {
    const char *check, *include, *exclude, *no_qualifiers, *itanium;
    int empty_set;
};

/* A description fills as many lines of the box as it needs, and never splits a character. */
static void print_description(const char *text)
{
    enum {
        WIDTH = 66
    };

    text = shown(text);
    do {
        int length = (int)strnlen(text, WIDTH);

        while ((text[length] & 0xc0) == 0x80)
            length--;
        printf("|            %-*.*s|\n", WIDTH, length, text);
        text += length;
    } while (*text);
}

static void print_event(const struct listing *listing, const PAPI_event_info_t *info)
{
    struct qualifier qualifier = {.code = (int)info->event_code};
    bool refused = listing->check && !can_be_counted(listing->empty_set, qualifier.code);

    printf("| %-73s%4s|\n", shown(info->symbol), refused ? "<NA>" : "");
    print_description(info->long_descr);
    if (*info->units)
        printf("|     Units: %-66s|\n", shown(info->units));
    while (!listing->no_qualifiers && next_qualifier(&qualifier)) {
        printf("|     %-73s|\n", shown(qualifier.name));
        print_description(qualifier.description);
    }
    print_rule('-', 80);
}

static bool is_wanted(const struct listing *listing, const char *name)
{
    return !listing->itanium && (!listing->include || strstr(name, listing->include)) &&
           !(listing->exclude && strstr(name, listing->exclude));
}

static void print_all(const struct listing *listing)
{
    int count = 0;

    for (int index = 0; index < PAPI_num_components(); index++) {
        const PAPI_component_info_t *component = PAPI_get_component_info(index);
        struct walk walk = {.mask = PAPI_NATIVE_MASK, .component = index};

        for (int seen = 0; is_active(component) && next_event(&walk); seen++) {
            if (seen == 0) {
                print_rule('=', 79);
                printf(" Native Events in Component: %s\n", component->name);
                print_rule('=', 79);
            }
            if (is_wanted(listing, walk.info.symbol)) {
                print_event(listing, &walk.info);
                count++;
            }
        }
    }
    printf("\nTotal events reported: %d\n", count);
}

static void print_one(const char *name)
{
    PAPI_event_info_t info;

    find_event(name, &info);
    printf("Event name:     %s\nDescription:    %s\n", shown(info.symbol), shown(info.long_descr));
    struct qualifier qualifier = {.code = (int)info.event_code};
    for (int i = 0; IS_NATIVE(info.event_code) && next_qualifier(&qualifier); i++)
        printf("%s      Info:   %10s -- %s\n",
               i == 0 ? "\nQualifiers:         Name -- Description\n" : "", shown(qualifier.name),
               shown(qualifier.description));
}

int main(int argc, char **argv)
{
    struct listing listing = {0};
    const char *name = NULL, *file = NULL, *ignored;
    const struct flag flags[] = {
        {'c', "check", NULL, "try each event, and mark those that fail with <NA>", &listing.check},
        {'e', NULL, "EVENT", "describe one event", &name},
        {'i', NULL, "TEXT", "only names that contain TEXT", &listing.include},
        {'x', NULL, "TEXT", "no names that contain TEXT", &listing.exclude},
        {0, "noqual", NULL, "leave the qualifiers out", &listing.no_qualifiers},
        {0, "sde", "FILE", "add the software-defined events of FILE and its libraries", &file},
        {0, "darr", NULL, "only events with this feature of Itanium: none", &listing.itanium},
        {0, "dear", NULL, "the same", &listing.itanium},
        {0, "iarr", NULL, "the same", &listing.itanium},
        {0, "iear", NULL, "the same", &listing.itanium},
        {0, "opcm", NULL, "the same", &listing.itanium},
        {0, "nogroups", NULL, "changes nothing, as no event is in a fixed group", &ignored},
        {0},
    };

    parse_flags(argc, argv, "List the native events of every component.", NULL, flags);
    if (file)
        call_sde_hooks(file);
    start_papi();
    listing.empty_set = make_set(NULL);
    print_header("Native events on this machine.");
    if (name)
        print_one(name);
    else
        print_all(&listing);
    return finish(0);
}
