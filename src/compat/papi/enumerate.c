/* PAPI_enum_event: from one event's code to the next. */
#include "base/text.h"
#include "compat/papi/abi.h"
#include "compat/papi/catalog.h"
#include "compat/papi/components.h"
#include "compat/papi/events.h"
#include "compat/papi/failure.h"
#include "compat/papi/library.h"
#include "counters/metrics/presets.h"

static int move_to(int next, int *code)
{
    if (next == 0)
        return erg_papi_answer(PAPI_ENOEVNT);
    *code = next;
    return PAPI_OK;
}

static bool preset_passes(int index, int modifier)
{
    if (modifier == PAPI_PRESET_ENUM_AVAIL || modifier == PAPI_PRESET_ENUM_CPU_AVAIL)
        return erg_papi_event_opens(PAPI_PRESET_MASK | index);
    if (modifier >= PAPI_PRESET_ENUM_MSC && modifier <= PAPI_PRESET_ENUM_FP)
        return erg_presets[index].categories & 1U << (modifier - PAPI_PRESET_ENUM_MSC);
    return modifier == PAPI_ENUM_EVENTS || modifier == PAPI_PRESET_ENUM_CPU;
}

static int step_preset(int *code, int modifier)
{
    int index = *code & PAPI_PRESET_AND_MASK;

    if (modifier == PAPI_ENUM_FIRST)
        return move_to(PAPI_PRESET_MASK, code);
    while (++index < erg_papi_preset_count && !preset_passes(index, modifier))
        continue;
    return move_to(index < erg_papi_preset_count ? PAPI_PRESET_MASK | index : 0, code);
}

static int step_user_defined(int *code, int modifier)
{
    int next = modifier == PAPI_ENUM_FIRST ? PAPI_UE_MASK : *code + 1;

    while (erg_papi_catalog_at(next) && !erg_papi_event_opens(next))
        next++;
    return move_to(erg_papi_catalog_at(next) ? next : 0, code);
}

/* Links the events of a listing in their order. Two threads that do so write the same links. */
struct chain {
    const struct erg_papi_event *qualified; /* NULL for a component's events */
    int first, result;
    struct erg_papi_event *last;
    struct erg_papi_names seen; /* a name that came twice would close the chain into a ring */
};

static void link_last(const struct chain *chain, int next)
{
    if (chain->last && chain->qualified)
        ERG_STORE(chain->last->next_qualifier, next);
    else if (chain->last)
        ERG_STORE(chain->last->next_event, next);
}

static bool append(const struct erg_event *event, void *context)
{
    struct chain *chain = context;
    int code = 0;

    if (erg_papi_names_find(&chain->seen, event->name))
        return true;
    chain->result = erg_papi_names_add(&chain->seen, event->name, sizeof(struct erg_papi_name))
                        ? erg_papi_catalog_add(event, &code)
                        : erg_papi_plain_failure(PAPI_ENOMEM);
    if (chain->result != PAPI_OK)
        return false;
    link_last(chain, code);
    chain->first = chain->first ? chain->first : code;
    chain->last = erg_papi_catalog_at(code);
    ERG_STORE(chain->last->qualified, chain->qualified);
    return true;
}

static int move_to_start(struct chain *chain, int *code)
{
    erg_papi_names_free(&chain->seen);
    link_last(chain, 0);
    return chain->result == PAPI_OK ? move_to(chain->first, code) : chain->result;
}

/* The list is made again each time, since libraries publish and withdraw events. */
static int first_native(int *code, int component)
{
    const struct erg_source *source = erg_papi_source_of(component);
    struct chain chain = {0};
    struct erg_error error;

    if (source && erg_source_probe(source, &error) != ERGON_OK)
        return erg_papi_fail(PAPI_ENOCMP, "%s is off: %s", source->name, error.text);
    if (source)
        erg_papi_list_events(source, append, &chain);
    return move_to_start(&chain, code);
}

static int next_qualifier(const struct erg_papi_event *entry, int *code)
{
    struct chain chain = {.qualified = entry};
    struct erg_event event = {.source = erg_papi_source_of(entry->component),
                              .has_qualifiers = true};

    if (ERG_LOAD(entry->qualified))
        return move_to(ERG_LOAD(entry->next_qualifier), code);
    erg_copy(event.name, sizeof event.name, entry->name.text);
    if (entry->has_qualifiers)
        erg_event_list_qualifiers(&event, append, &chain);
    return move_to_start(&chain, code);
}

static int step_native(int *code, int modifier, int component)
{
    if (modifier == PAPI_ENUM_FIRST)
        return first_native(code, component);
    const struct erg_papi_event *entry = erg_papi_catalog_at(*code);
    if (!entry || entry->component != component)
        return erg_papi_answer(PAPI_ENOEVNT);
    if (modifier == PAPI_NTV_ENUM_UMASKS || modifier == PAPI_NTV_ENUM_UMASK_COMBOS)
        return next_qualifier(entry, code);
    return move_to(modifier == PAPI_ENUM_EVENTS ? ERG_LOAD(entry->next_event) : 0, code);
}

int PAPI_enum_cmp_event(int *code, int modifier, int component)
{
    int result = erg_papi_check_component(component);

    if (result != PAPI_OK)
        return result;
    if (!code)
        return erg_papi_null_argument("the code");
    if (erg_papi_abi_modifier(modifier) < 0)
        return erg_papi_fail(PAPI_EINVAL, "%d is not a way to enumerate", modifier);
    modifier = erg_papi_abi_modifier(modifier);
    if (IS_NATIVE(*code) && erg_papi_is_disabled(component))
        return erg_papi_answer(PAPI_ENOCMP);
    if (IS_NATIVE(*code))
        return step_native(code, modifier, component);
    if (!IS_PRESET(*code) && !IS_USER_DEFINED(*code))
        return erg_papi_fail(PAPI_EINVAL, "%#x is no event's code", *code);
    if (component != 0)
        return erg_papi_answer(PAPI_ENOEVNT);
    return IS_PRESET(*code) ? step_preset(code, modifier) : step_user_defined(code, modifier);
}

int PAPI_enum_event(int *code, int modifier)
{
    /* The bare mask is also some event's code, but as a start it means the CPU's events. */
    bool is_start = code && *code == PAPI_NATIVE_MASK && modifier == PAPI_ENUM_FIRST;
    const struct erg_papi_event *entry = code && !is_start ? erg_papi_catalog_at(*code) : NULL;

    return PAPI_enum_cmp_event(code, modifier, entry ? entry->component : 0);
}
