#include <string.h>

#include "compat/papi/utils/events.h"

static const struct {
    const char *name, *help;
    unsigned bit;
} topics[] = {
    {"br", "presets about branches; several topics add up", PAPI_PRESET_BIT_BR},
    {"cache", "about caches", PAPI_PRESET_BIT_CACH},
    {"cnd", "about conditional instructions", PAPI_PRESET_BIT_CND},
    {"fp", "about floating point", PAPI_PRESET_BIT_FP},
    {"ins", "about instructions", PAPI_PRESET_BIT_INS},
    {"idl", "about stalls and idle units", PAPI_PRESET_BIT_IDL},
    {"l1", "about the first level of cache", PAPI_PRESET_BIT_L1},
    {"l2", "about the second", PAPI_PRESET_BIT_L2},
    {"l3", "about the third", PAPI_PRESET_BIT_L3},
    {"mem", "about memory", PAPI_PRESET_BIT_MEM},
    {"msc", "about anything else", PAPI_PRESET_BIT_MSC},
    {"tlb", "about address translation", PAPI_PRESET_BIT_TLB},
};

struct listing {
    const char *only_available, *check, *detailed;
    unsigned topics; /* 0 for all */
    int empty_set;
    int possible, available, derived;
};

static void print_terms(const PAPI_event_info_t *info, bool with_descriptions)
{
    PAPI_event_info_t term;

    for (unsigned i = 0; i < info->count; i++) {
        printf(" Native Code[%u]: %#x |%s|\n", i, info->code[i], shown(info->name[i]));
        if (with_descriptions && PAPI_get_event_info((int)info->code[i], &term) == PAPI_OK)
            printf(" Number of Register Values: 0\n Native Event Description: |%s|\n\n",
                   shown(term.long_descr));
    }
}

static void print_definition(const PAPI_event_info_t *info)
{
    printf("%-30s%u\n", "Number of Native Events:", info->count);
    printf("%-29s|%s|\n", "Short Description:", shown(info->short_descr));
    printf("%-29s|%s|\n", "Long Description:", shown(info->long_descr));
    printf("%-29s|%s|\n", "Developer's Notes:", shown(info->note));
    printf("%-29s|%s|\n", "Derived Type:", info->derived);
    printf("%-29s|%s|\n", "Postfix Processing String:", shown(info->postfix));
    print_terms(info, true);
}

static void print_native(const PAPI_event_info_t *info)
{
    struct qualifier qualifier = {.code = (int)info->event_code};

    printf("%-30s0\n", "Number of Register Values:");
    printf("%-29s|%s|\n", "Description:", shown(info->long_descr));
    for (int i = 0; next_qualifier(&qualifier); i++)
        printf("%s%-29s|%s|%s|\n", i == 0 ? "\nUnit Masks:\n" : "",
               " Mask Info:", shown(qualifier.name), shown(qualifier.description));
}

static void print_one(const char *name, int empty_set)
{
    PAPI_event_info_t info;

    find_event(name, &info);
    printf("%-30s%s\n%-30s%#-10x\n", "Event name:", shown(info.symbol),
           "Event Code:", info.event_code);
    if (IS_NATIVE(info.event_code))
        print_native(&info);
    else
        print_definition(&info);
    int result = try_adding(empty_set, (int)info.event_code);
    if (result != PAPI_OK)
        printf("\n%s is NOT available here: %s\n\n", shown(name), shown(PAPI_strerror(result)));
    print_rule('-', 80);
}

static void print_heading(const struct listing *listing, const char *title)
{
    print_rule('=', 80);
    printf("  %s\n", title);
    print_rule('=', 80);
    if (listing->detailed)
        puts("Symbol       Event Code Count   |Short Description|\n |Long Description|\n"
             " |Developer's Notes|\n |Derived|\n |PostFix|\n Native Code[n]: <hex> |name|");
    else
        printf("    Name        Code    %sDeriv Description (Note)\n",
               listing->only_available ? "" : "Avail ");
}

static void print_row(const struct listing *listing, const PAPI_event_info_t *info, bool available)
{
    if (listing->detailed) {
        printf("%s\t%#x\t%u\t|%s|\n |%s|\n |%s|\n |%s|\n |%s|\n", shown(info->symbol),
               info->event_code, info->count, shown(info->short_descr), shown(info->long_descr),
               shown(info->note), info->derived, shown(info->postfix));
        print_terms(info, false);
        return;
    }
    printf("%-12s %#x  ", shown(info->symbol), info->event_code);
    if (!listing->only_available)
        printf("%-6s", available ? "Yes" : "No");
    printf("%-5s%s", is_derived(info) ? "Yes" : "No", shown(info->long_descr));
    printf(*info->note ? " (%s)\n" : "\n", shown(info->note));
}

static void print_table(struct listing *listing, unsigned mask, const char *title)
{
    struct walk walk = {.mask = mask};

    for (int seen = 0; next_event(&walk); seen++) {
        if (seen == 0 && mask == (unsigned)PAPI_UE_MASK)
            putchar('\n');
        if (seen == 0)
            print_heading(listing, title);
        if (listing->topics && !(listing->topics & walk.info.event_type))
            continue;
        bool available = walk.info.count > 0 &&
                         (!listing->check || try_adding(listing->empty_set, walk.code) == PAPI_OK);
        listing->possible++;
        listing->available += available;
        listing->derived += available && is_derived(&walk.info);
        if (available || !listing->only_available)
            print_row(listing, &walk.info, available);
    }
}

static void print_all(struct listing *listing)
{
    print_table(listing, PAPI_PRESET_MASK, "PAPI Preset Events");
    print_table(listing, PAPI_UE_MASK, "User Defined Events");
    print_rule('-', 80);
    if (listing->only_available)
        printf("Of %d available events, ", listing->available);
    else
        printf("Of %d possible events, %d are available, of which ", listing->possible,
               listing->available);
    printf("%d %s derived.\n\n", listing->derived, listing->derived == 1 ? "is" : "are");
    int cycles = listing->available ? PAPI_OK : try_adding(listing->empty_set, PAPI_TOT_CYC);
    if (cycles != PAPI_OK)
        printf("Not even PAPI_TOT_CYC counts here: %s\n\n", shown(PAPI_strerror(cycles)));
}

int main(int argc, char **argv)
{
    enum {
        GENERAL_FLAGS = 4
    };
    struct listing listing = {0};
    const char *name = NULL, *chosen[ERG_COUNT(topics)] = {0};
    struct flag flags[GENERAL_FLAGS + ERG_COUNT(topics) + 1] = {
        {'a', "avail", NULL, "only those that this machine can count", &listing.only_available},
        {'c', "check", NULL, "the same, after adding each to an event set", &listing.check},
        {'d', "detail", NULL, "show each definition", &listing.detailed},
        {'e', NULL, "EVENT", "describe one event of any kind", &name},
    };

    for (size_t i = 0; i < ERG_COUNT(topics); i++)
        flags[GENERAL_FLAGS + i] =
            (struct flag){0, topics[i].name, NULL, topics[i].help, &chosen[i]};
    parse_flags(argc, argv, "List the preset and user-defined events.", NULL, flags);
    for (size_t i = 0; i < ERG_COUNT(topics); i++)
        listing.topics |= chosen[i] ? topics[i].bit : 0;
    if (listing.check)
        listing.only_available = listing.check;
    start_papi();
    listing.empty_set = make_set(NULL);
    print_header("Presets and user-defined events on this machine.");
    if (name)
        print_one(name, listing.empty_set);
    else
        print_all(&listing);
    return finish(0);
}
