#include "compat/papi/utils/events.h"

#include <string.h>

static int step(struct walk *walk)
{
    int modifier = walk->code ? PAPI_ENUM_EVENTS : PAPI_ENUM_FIRST;

    if (!walk->code)
        walk->code = (int)walk->mask;
    if (walk->mask == PAPI_NATIVE_MASK)
        return PAPI_enum_cmp_event(&walk->code, modifier, walk->component);
    return PAPI_enum_event(&walk->code, modifier);
}

bool next_event(struct walk *walk)
{
    while (step(walk) == PAPI_OK) {
        if (PAPI_get_event_info(walk->code, &walk->info) == PAPI_OK)
            return true;
    }
    return false;
}

bool next_qualifier(struct qualifier *qualifier)
{
    static const char tag[] = "masks:"; /* between the event's description and the qualifier's */

    while (PAPI_enum_event(&qualifier->code, PAPI_NTV_ENUM_UMASKS) == PAPI_OK) {
        if (PAPI_get_event_info(qualifier->code, &qualifier->info) != PAPI_OK)
            continue;
        const char *description = strstr(qualifier->info.long_descr, tag);

        qualifier->name = strrchr(qualifier->info.symbol, ':');
        qualifier->description = description ? description + strlen(tag) : "";
        if (qualifier->name)
            return true;
    }
    return false;
}

void find_event(const char *name, PAPI_event_info_t *info)
{
    int code;

    require(PAPI_event_name_to_code(name, &code), "find '%s'", name);
    require(PAPI_get_event_info(code, info), "describe '%s'", name);
}

bool is_active(const PAPI_component_info_t *component)
{
    return component && (!component->disabled || component->disabled == PAPI_EDELAY_INIT);
}

bool is_derived(const PAPI_event_info_t *info)
{
    return *info->derived && strcmp(info->derived, "NOT_DERIVED") != 0 &&
           strcmp(info->derived, "DERIVED_CMPD") != 0;
}

int make_set(char **names)
{
    int set = PAPI_NULL;

    require(PAPI_create_eventset(&set), "make an event set");
    for (; names && *names; names++)
        require(PAPI_add_named_event(set, *names), "add '%s'", *names);
    return set;
}

int try_adding(int set, int code)
{
    int result = PAPI_add_event(set, code);

    if (result == PAPI_OK)
        require(PAPI_remove_event(set, code), "remove an event that was just added");
    return result;
}

bool can_be_counted(int set, int code)
{
    struct qualifier qualifier = {.code = code};
    bool added = try_adding(set, code) == PAPI_OK;

    while (!added && next_qualifier(&qualifier))
        added = try_adding(set, qualifier.code) == PAPI_OK;
    return added;
}
