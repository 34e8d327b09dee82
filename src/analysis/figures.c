#include "analysis/figures.h"

#include <math.h>

#include "base/text.h"

static const char *copy_of(struct erg_figures *figures, const char *text)
{
    return erg_must(erg_arena_copy(&figures->arena, text));
}

static void define(struct erg_figures *figures, struct erg_figure *figure,
                   const struct erg_figure_row *row)
{
    figure->unit = copy_of(figures, row->unit);
    figure->text = copy_of(figures, row->formula);
    figure->is_of_node = row->is_of_node;
    if (erg_formula_compile(row->formula, NULL, NULL, &figures->arena, &figure->formula, NULL) !=
        ERGON_OK) {
        figure->fault = "this version of Ergon cannot read its formula";
        return;
    }
    for (unsigned i = 0; i < figure->formula->term_count; i++)
        figure->is_rate |= erg_is(figure->formula->terms[i], ERG_FORMULA_SECONDS);
}

void erg_figures_add(struct erg_figures *figures, const struct erg_node *node)
{
    ERG_ROWS_EACH (struct erg_figure_row, row, &node->rows, ERG_FIGURES) {
        bool is_new;
        struct erg_figure *figure =
            erg_map_get(&figures->map, 0, row->name, sizeof *figure, &is_new);

        if (is_new) {
            define(figures, figure, row);
        } else if (!erg_is(figure->text, row->formula)) {
            figure->formula = NULL;
            figure->fault = "its formula differs between the nodes";
        }
    }
}

void erg_figures_free(struct erg_figures *figures)
{
    erg_map_free(&figures->map);
    erg_arena_free(&figures->arena);
    *figures = (struct erg_figures){0};
}

struct erg_counts erg_counts_of_profile(const struct erg_profile *profile, double wall_s)
{
    return (struct erg_counts){
        .events = &profile->root.events, .parts = profile->processes, .seconds = wall_s};
}

struct erg_counts erg_counts_of_region(const struct erg_region_sum *region)
{
    return (struct erg_counts){
        .events = &region->events, .parts = region->threads, .seconds = region->time_s};
}

struct erg_counts erg_counts_of_process(const struct erg_process *process, struct erg_map *totals)
{
    ERG_ROWS_EACH (struct erg_event_row, row, &process->rows, ERG_EVENTS) {
        if (row->region == ERG_NONE)
            erg_events_add(totals, row, 0);
    }
    return (struct erg_counts){.events = totals, .parts = 1, .seconds = process->wall_s};
}

struct erg_counts erg_counts_of_node(const struct erg_node *node, const struct erg_map *node_events,
                                     struct erg_map *totals)
{
    ERG_PROCESSES_EACH (link, node)
        erg_counts_of_process(*link, totals);
    return (struct erg_counts){.events = totals,
                               .parts = (int64_t)node->processes.count,
                               .node_events = node_events,
                               .nodes = 1,
                               .seconds = node->wall_s};
}

/* False if the term has no value. A sum that lacks some of its parts is an estimate. */
static bool take_term(const char *name, const struct erg_counts *counts,
                      struct erg_operand *operand, bool *is_estimated)
{
    if (erg_is(name, ERG_FORMULA_SECONDS)) {
        *operand = (struct erg_operand){.is_real = true, .real = counts->seconds};
        return !isnan(counts->seconds);
    }
    const struct erg_event_sum *sum = erg_map_find(counts->events, 0, name);
    int64_t parts = sum ? counts->parts : counts->nodes;

    if (!sum && counts->node_events)
        sum = erg_map_find(counts->node_events, 0, name);
    if (!sum || sum->is_unavailable)
        return false;
    *is_estimated |= sum->is_estimated || sum->terms < parts;
    *operand = sum->is_real || sum->is_level
                   ? (struct erg_operand){.is_real = true, .real = erg_event_value(sum)}
                   : (struct erg_operand){.integer = sum->integer};
    return true;
}

static void evaluate(const struct erg_formula *formula, const struct erg_counts *counts,
                     struct erg_figure_value *value)
{
    struct erg_operand terms[ERG_FORMULA_MAX_TERMS], result;
    bool is_estimated = false;

    for (unsigned i = 0; i < formula->term_count; i++) {
        if (!take_term(formula->terms[i], counts, &terms[i], &is_estimated)) {
            erg_format(value->reason, sizeof value->reason, "%s was not measured",
                       formula->terms[i]);
            return;
        }
    }
    if (!erg_formula_evaluate(formula, terms, &result)) {
        erg_copy(value->reason, sizeof value->reason, "its formula divides by zero");
        return;
    }
    value->number = erg_operand_real(result);
    value->quality = is_estimated ? ERG_IS_ESTIMATED : ERG_IS_MEASURED;
}

bool erg_figure_evaluate(const struct erg_figure *figure, const struct erg_counts *counts,
                         struct erg_figure_value *value)
{
    if (figure->is_of_node && !counts->node_events)
        return false;
    *value = (struct erg_figure_value){.number = NAN, .quality = ERG_IS_UNAVAILABLE};
    if (figure->formula)
        evaluate(figure->formula, counts, value);
    else
        erg_copy(value->reason, sizeof value->reason, figure->fault);
    return true;
}
