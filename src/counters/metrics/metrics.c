#include "counters/metrics/metrics.h"

#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

#include "base/text.h"
#include "counters/metrics/catalog.h"
#include "counters/metrics/derived.h"
#include "counters/metrics/papi_formula.h"
#include "counters/metrics/presets.h"

enum {
    DEEPEST_METRIC = 16 /* metrics inside metrics; each level takes 8 KiB of stack */
};

struct name_list {
    const char **names;
    size_t count;
};

static struct {
    pthread_mutex_t lock;
    struct erg_catalog *catalog;
    struct name_list lists[ERG_METRICS_PAPI_USER + 1];
    bool has_user_files, is_stale, watches_forks;
    unsigned depth;
    /* An error among nested metrics names only this one and the outermost. */
    const struct erg_definition *faulty;
} state = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void drop_catalog(void)
{
    state.catalog = NULL;
    state.depth = 0;
    memset(state.lists, 0, sizeof state.lists);
}

/* The thread that held the lock does not exist in the child, and may have left things half done. */
static void after_fork_in_child(void)
{
    if (pthread_mutex_trylock(&state.lock) != 0)
        drop_catalog();
    pthread_mutex_init(&state.lock, NULL);
}

/* Takes the lock. NULL without memory. */
static struct erg_catalog *enter(void)
{
    if (!__atomic_exchange_n(&state.watches_forks, true, __ATOMIC_RELAXED))
        pthread_atfork(NULL, NULL, after_fork_in_child);
    pthread_mutex_lock(&state.lock);
    if (state.is_stale && (state.has_user_files || erg_catalog_has_user_files()))
        drop_catalog();
    state.is_stale = false;
    state.faulty = NULL;
    if (!state.catalog) {
        state.has_user_files = erg_catalog_has_user_files();
        state.catalog = erg_catalog_load();
    }
    return state.catalog;
}

static void leave(void)
{
    pthread_mutex_unlock(&state.lock);
}

void erg_metrics_forget(void)
{
    pthread_mutex_lock(&state.lock);
    state.is_stale = true;
    leave();
}

static ergon_status_t find(const char *name, const struct erg_metric **metric,
                           struct erg_error *error);

static ergon_status_t expand_constant(const struct erg_constant *constant,
                                      const struct erg_formula **body, struct erg_error *error)
{
    int64_t value = constant->read();
    char text[24];

    if (value < 0)
        return erg_fail(error, ERGON_UNAVAILABLE, "the system does not tell %s (%s)",
                        constant->name, constant->meaning);
    erg_format(text, sizeof text, "%" PRId64, value);
    return erg_formula_compile(text, NULL, NULL, &state.catalog->arena, body, error);
}

static ergon_status_t expand(const char *name, const struct erg_formula **body, void *context,
                             struct erg_error *error)
{
    const bool *keeps_counts = context;
    const struct erg_constant *constant = erg_constant_named(name);
    const struct erg_metric *metric;

    if (constant)
        return expand_constant(constant, body, error);
    ergon_status_t status = find(name, &metric, error);
    if (status == ERGON_OK && !*keeps_counts)
        *body = metric->formula;
    else if (status == ERGON_OK && !metric->formula->is_additive)
        *body = metric->over_counts;
    return status == ERGON_NOT_FOUND ? ERGON_OK : status;
}

static ergon_status_t compile(struct erg_definition *definition, struct erg_metric *metric,
                              struct erg_error *error)
{
    struct erg_arena *arena = &state.catalog->arena;
    bool keeps_counts = false;

    if (definition->is_being_compiled)
        return erg_fail(error, ERGON_INVALID, "it is defined by itself");
    if (state.depth == DEEPEST_METRIC)
        return erg_fail(error, ERGON_INVALID, "metrics nest deeper than %d levels", DEEPEST_METRIC);
    definition->is_being_compiled = true;
    state.depth++;
    ergon_status_t status = erg_formula_compile(definition->text, expand, &keeps_counts, arena,
                                                &metric->formula, error);
    keeps_counts = true;
    if (status == ERGON_OK)
        status = erg_formula_compile(definition->text, expand, &keeps_counts, arena,
                                     &metric->over_counts, error);
    state.depth--;
    definition->is_being_compiled = false;
    if (status == ERGON_OK && erg_formula_event_count(metric->formula) == 0)
        return erg_fail(error, ERGON_INVALID, "the formula names no event");
    return status;
}

static const char *first_of(const char *own, const char *inherited)
{
    return own ? own : inherited ? inherited : "";
}

/* A CPU's own definition takes its words from the preset, or from the name's first definition. */
static void describe(struct erg_metric *metric, const struct erg_definition *definition,
                     const struct erg_definition *first)
{
    int index = erg_preset_index(definition->name);
    const struct erg_preset *preset = index >= 0 ? &erg_presets[index] : NULL;

    if (first->section->layer != definition->section->layer)
        first = definition;
    metric->is_users = definition->section->layer == ERG_LAYER_USER;
    metric->name = preset ? preset->name : definition->name;
    metric->label = first_of(definition->label, preset ? preset->label : NULL);
    metric->description =
        first_of(definition->description, preset ? preset->description : first->description);
    metric->unit = first_of(definition->unit, first->unit);
    metric->note = first_of(definition->note, NULL);
    metric->papi_derived =
        first_of(definition->papi_derived, erg_papi_kind_names[erg_papi_kind_of(metric->formula)]);
}

static ergon_status_t keep(struct erg_definition *definition, struct erg_metric *metric,
                           struct erg_error *error)
{
    struct erg_arena *arena = &state.catalog->arena;
    struct erg_metric *copy = erg_arena_alloc(arena, sizeof *copy);
    char text[PATH_MAX];

    erg_format(text, sizeof text, "%s:%u", definition->section->file, definition->line);
    metric->origin = erg_arena_copy(arena, text);
    if (metric->papi_derived != erg_papi_kind_names[ERG_PAPI_POSTFIX] ||
        !erg_formula_print_postfix(metric->formula, text, sizeof text))
        text[0] = '\0';
    metric->papi_postfix = erg_arena_copy(arena, text);
    if (!copy || !metric->origin || !metric->papi_postfix || !erg_metric_derive(metric, arena))
        return erg_fail(error, ERGON_NO_MEMORY, "no memory for %s", definition->name);
    *copy = *metric;
    definition->metric = copy;
    return ERGON_OK;
}

static ergon_status_t malformed(const struct erg_definition *definition, const char *why,
                                struct erg_error *error)
{
    state.faulty = definition;
    return erg_fail(error, ERGON_INVALID, "%s:%u: %s: %s", definition->section->file,
                    definition->line, definition->name, why);
}

static ergon_status_t build(struct erg_definition *definition, const struct erg_definition *first,
                            struct erg_error *error)
{
    struct erg_metric metric = {0};
    ergon_status_t status = compile(definition, &metric, error);

    if (status == ERGON_INVALID &&
        (!state.faulty || (state.depth == 0 && state.faulty != definition)))
        return malformed(definition, error->text, error);
    if (status != ERGON_OK)
        return status;
    describe(&metric, definition, first);
    return keep(definition, &metric, error);
}

static ergon_status_t explain_absence(const char *name, struct erg_error *error)
{
    const struct erg_catalog *catalog = state.catalog;

    if (catalog->presets_are_replaced && erg_preset_index(name) >= 0)
        return erg_fail(error, ERGON_UNAVAILABLE,
                        "PAPI_CSV_EVENT_FILE does not define %s for this CPU", name);
    if (!catalog->has_installed_files)
        return erg_fail(error, ERGON_UNAVAILABLE,
                        "%s is undefined, because this install lacks share/ergon/metrics", name);
    return erg_fail(error, ERGON_UNAVAILABLE,
                    "%s has no definition for this %sCPU; a file in ERGON_METRICS can add one",
                    name, catalog->is_hybrid ? "hybrid " : "");
}

static ergon_status_t find(const char *name, const struct erg_metric **metric,
                           struct erg_error *error)
{
    const struct erg_definition *first;
    struct erg_definition *definition = erg_catalog_find(state.catalog, name, &first);

    /* What another CPU's section calls a metric may be this CPU's event. */
    if (!definition && erg_preset_index(name) < 0 &&
        (!first || first->section->layer >= ERG_LAYER_PAPI_PRESETS))
        return erg_fail(error, ERGON_NOT_FOUND, "no metric is named '%s'", name);
    if (!definition)
        return explain_absence(name, error);
    if (definition->kind == ERG_DEFINES_UNAVAILABLE)
        return erg_fail(error, ERGON_UNAVAILABLE, "%s cannot be counted on this CPU: %s", name,
                        definition->text);
    if (definition->kind == ERG_DEFINES_GROUP)
        return erg_fail(error, ERGON_INVALID,
                        "%s is a group for 'ergon run -e', not one event; it has %s", name,
                        definition->text);
    if (definition->kind == ERG_DEFINES_NOTHING)
        return malformed(definition, definition->text, error);

    ergon_status_t status = definition->metric ? ERGON_OK : build(definition, first, error);
    *metric = definition->metric;
    return status;
}

ergon_status_t erg_metric_find(const char *name, const struct erg_metric **metric,
                               struct erg_error *error)
{
    struct erg_error own;
    ergon_status_t status = enter() ? find(name, metric, &own)
                                    : erg_fail(&own, ERGON_NO_MEMORY, "no memory for metrics");

    leave();
    if (status != ERGON_OK && error)
        *error = own;
    return status;
}

const char *erg_metric_group(const char *name)
{
    struct erg_catalog *catalog = enter();
    const struct erg_definition *first;
    const struct erg_definition *found = catalog ? erg_catalog_find(catalog, name, &first) : NULL;

    leave();
    return found && found->kind == ERG_DEFINES_GROUP ? found->text : NULL;
}

static bool belongs(enum erg_metric_list list, const struct erg_definition *definition)
{
    const struct erg_definition *first;
    enum erg_layer layer = definition->section->layer;

    if (list == ERG_METRICS_ALL && layer < ERG_LAYER_PAPI_PRESETS)
        return definition->kind != ERG_DEFINES_GROUP;
    if (list == ERG_METRICS_GROUPS)
        return definition->kind == ERG_DEFINES_GROUP &&
               erg_catalog_find(state.catalog, definition->name, &first) == definition;
    return (list == ERG_METRICS_ALL || layer == ERG_LAYER_PAPI_USER) &&
           erg_catalog_applies(state.catalog, definition);
}

static void add_once(struct name_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcasecmp(list->names[i], name) == 0)
            return;
    }
    list->names[list->count++] = name;
}

static void fill(enum erg_metric_list which, struct name_list *list)
{
    size_t most = ERG_PRESET_COUNT;

    for (const struct erg_definition *each = state.catalog->oldest; each; each = each->newer)
        most++;
    list->names = erg_arena_alloc(&state.catalog->arena, most * sizeof *list->names);
    if (!list->names)
        return;
    for (int i = 0; which == ERG_METRICS_ALL && i < ERG_PRESET_COUNT; i++)
        list->names[list->count++] = erg_presets[i].name;
    for (const struct erg_definition *each = state.catalog->oldest; each; each = each->newer) {
        if (belongs(which, each))
            add_once(list, each->name);
    }
}

const char *erg_metric_name(enum erg_metric_list which, size_t index)
{
    struct name_list *list = &state.lists[which];

    if (enter() && !list->names)
        fill(which, list);
    const char *name = index < list->count ? list->names[index] : NULL;
    leave();
    return name;
}
