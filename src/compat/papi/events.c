#include "compat/papi/events.h"

#include <string.h>

#include "base/text.h"
#include "compat/papi/abi.h"
#include "compat/papi/catalog.h"
#include "compat/papi/components.h"
#include "compat/papi/failure.h"
#include "compat/papi/library.h"
#include "counters/metrics/metrics.h"
#include "counters/metrics/presets.h"

static int code_of_formula(const char *name, int *code)
{
    const struct erg_metric *metric;
    int result = erg_papi_catalog_load_user_events();

    /* The definition's own spelling, since case does not matter in the name. */
    if (erg_metric_find(name, &metric, NULL) == ERGON_OK)
        name = metric->name;
    return result == PAPI_OK ? erg_papi_catalog_add_formula(name, code) : result;
}

/* Looking a name up starts its source, which a disabled component must be spared. */
static int check_prefix(const char *name)
{
    char prefix[PAPI_MAX_STR_LEN];
    const char *end = strstr(name, ":::");

    if (!end || !erg_format(prefix, sizeof prefix, "%.*s", (int)(end - name), name))
        return PAPI_OK;
    const struct erg_source *source = erg_source_named(prefix);
    return source ? erg_papi_check_enabled(erg_papi_component_of(source)) : PAPI_OK;
}

static int code_of(const char *name, int *code)
{
    struct erg_event event;
    struct erg_error error;
    int preset = erg_preset_index(name), result;

    if (preset >= 0 && preset < erg_papi_preset_count) {
        *code = PAPI_PRESET_MASK | preset;
        return PAPI_OK;
    }
    if ((result = check_prefix(name)) != PAPI_OK)
        return result;
    ergon_status_t status = erg_event_resolve(name, &event, &error);
    if (status != ERGON_OK)
        return erg_papi_lookup_result(status, &error, name);
    if (!event.source)
        return code_of_formula(name, code);
    result = erg_papi_check_enabled(erg_papi_component_of(event.source));
    return result == PAPI_OK ? erg_papi_catalog_add(&event, code) : result;
}

int PAPI_event_name_to_code(const char *name, int *code)
{
    if (!name || !code)
        return erg_papi_null_argument(name ? "the place for the code" : "the name");
    int result = erg_papi_require_init();
    if (result != PAPI_OK)
        return result;
    if (strnlen(name, ERG_EVENT_NAME_MAX) == ERG_EVENT_NAME_MAX)
        return erg_papi_fail(PAPI_ENOEVNT, "'%.40s...' is longer than any event's name", name);
    return code_of(name, code);
}

int PAPI_event_code_to_name(int code, char *name)
{
    const char *found;

    if (!name)
        return erg_papi_null_argument("the place for the name");
    int result = erg_papi_name_of(code, &found);
    if (result == PAPI_OK && !erg_copy(name, PAPI_MAX_STR_LEN, found))
        return erg_papi_fail(PAPI_EBUF, "PAPI_get_event_info gives the whole of '%s'", found);
    return result;
}

int PAPI_get_event_component(int code)
{
    const char *name;
    int result = erg_papi_name_of(code, &name);

    if (result != PAPI_OK)
        return result;
    return IS_NATIVE(code) ? erg_papi_catalog_at(code)->component : 0;
}

bool erg_papi_event_opens(int code)
{
    const char *name;

    return erg_papi_name_of(code, &name) == PAPI_OK &&
           !erg_papi_is_disabled(PAPI_get_event_component(code)) &&
           erg_event_check(name, NULL, NULL) == ERGON_OK;
}

int PAPI_query_event(int code)
{
    struct erg_event event;
    struct erg_error error;
    const char *name;
    int result = erg_papi_require_init();

    if (result != PAPI_OK || (result = erg_papi_name_of(code, &name)) != PAPI_OK ||
        (result = erg_papi_check_enabled(PAPI_get_event_component(code))) != PAPI_OK ||
        (result = erg_papi_result(erg_event_check(name, &event, &error), &error)) != PAPI_OK)
        return result;
    if (event.is_pending)
        return erg_papi_fail(PAPI_ENOEVNT, "nothing has published '%s' so far", name);
    return PAPI_OK;
}

int PAPI_query_named_event(const char *name)
{
    int code = 0, result = PAPI_event_name_to_code(name, &code);

    return result == PAPI_OK ? PAPI_query_event(code) : result;
}

#define COPY(field, text) erg_copy(info->field, sizeof info->field, text)

static void describe_native(const struct erg_papi_event *event, PAPI_event_info_t *info)
{
    const struct erg_papi_event *qualified = ERG_LOAD(event->qualified);

    /* PAPI's tools find a qualifier's own text by this word. */
    if (qualified)
        erg_format(info->long_descr, sizeof info->long_descr, "%.500s, masks:%s",
                   qualified->description, event->description);
    else
        COPY(long_descr, event->description);
    COPY(units, event->unit);
    info->component_index = event->component;
    info->location = event->scope == ERG_SCOPE_NODE ? PAPI_LOCATION_UNCORE : PAPI_LOCATION_CORE;
    info->data_type = event->is_real ? PAPI_DATATYPE_FP64 : PAPI_DATATYPE_INT64;
    info->value_type = event->is_level ? PAPI_VALUETYPE_ABSOLUTE : PAPI_VALUETYPE_RUNNING_SUM;
    info->timescope = event->is_level ? PAPI_TIMESCOPE_POINT : PAPI_TIMESCOPE_SINCE_START;
}

static void describe_terms(const struct erg_metric *metric, PAPI_event_info_t *info)
{
    info->count = ERG_MIN(metric->formula->term_count, PAPI_MAX_INFO_TERMS);
    for (unsigned i = 0; i < info->count; i++) {
        COPY(name[i], metric->formula->terms[i]);
        PAPI_event_name_to_code(info->name[i], (int *)&info->code[i]);
    }
    COPY(derived, metric->papi_derived);
    COPY(postfix, metric->papi_postfix);
}

/* A count of 0 is how PAPI says "not available", so terms are given only if they open. */
static void describe_formula(int code, const char *name, PAPI_event_info_t *info)
{
    const struct erg_metric *metric;

    COPY(derived, "NOT_DERIVED");
    if (IS_PRESET(code)) {
        const struct erg_preset *preset = &erg_presets[code & PAPI_PRESET_AND_MASK];

        COPY(short_descr, preset->label);
        COPY(long_descr, preset->description);
        info->event_type = erg_papi_abi_topics(preset->categories * PAPI_PRESET_BIT_MSC);
    }
    if (!PAPI_is_initialized() || erg_metric_find(name, &metric, NULL) != ERGON_OK)
        return;
    COPY(short_descr, metric->label);
    COPY(long_descr, metric->description);
    COPY(note, metric->note);
    COPY(units, metric->unit);
    if (erg_papi_event_opens(code))
        describe_terms(metric, info);
}

/* The caller's struct may be the shorter one of 7.0, so no field after `note` is touched by name.
 */
int PAPI_get_event_info(int code, PAPI_event_info_t *info)
{
    const char *name;

    if (!info)
        return erg_papi_null_argument("the place for the description");
    int result = erg_papi_name_of(code, &name);
    if (result != PAPI_OK)
        return result;
    memset(info, 0, erg_papi_event_info_size);
    info->event_code = (unsigned)code;
    COPY(symbol, name);
    if (IS_NATIVE(code))
        describe_native(erg_papi_catalog_at(code), info);
    else
        describe_formula(code, name, info);
    return PAPI_OK;
}
