/* Ratios and rates, such as IPC, from the formulas and the counts that a result holds. */
#ifndef ERG_ANALYSIS_FIGURES_H
#define ERG_ANALYSIS_FIGURES_H

#include "analysis/profile.h"
#include "base/formula.h"

/* The key's text is the name. */
struct erg_figure {
    struct erg_key key;
    const char *unit, *text;
    const struct erg_formula *formula; /* or NULL, and fault says why */
    const char *fault;
    bool is_of_node; /* a term counts for the whole node, so no process or region has a value */
    bool is_rate;
};

/* Start zeroed. */
struct erg_figures {
    struct erg_map map;
    struct erg_arena arena;
};

void erg_figures_add(struct erg_figures *figures, const struct erg_node *node);

/* Leaves it zeroed. */
void erg_figures_free(struct erg_figures *figures);

/* What figures are evaluated on: maps of event sums, each with how many parts should be in a sum.
 */
struct erg_counts {
    const struct erg_map *events, *node_events; /* the second is NULL for less than a node */
    int64_t parts, nodes;
    double seconds;
};

struct erg_counts erg_counts_of_profile(const struct erg_profile *profile, double wall_s);

/* Its time is summed over threads, as its counts are, so a rate is that of one thread. */
struct erg_counts erg_counts_of_region(const struct erg_region_sum *region);

/* Both sum the totals of processes into an empty map, which the caller frees. */
struct erg_counts erg_counts_of_process(const struct erg_process *process, struct erg_map *totals);
struct erg_counts erg_counts_of_node(const struct erg_node *node, const struct erg_map *node_events,
                                     struct erg_map *totals);

struct erg_figure_value {
    double number; /* NaN if it is unavailable */
    const char *quality;
    char reason[ERG_FORMULA_MAX_NAME + 64]; /* why it is unavailable */
};

/* False if the figure does not apply: it is a node's, and the counts are of less. */
bool erg_figure_evaluate(const struct erg_figure *figure, const struct erg_counts *counts,
                         struct erg_figure_value *value);

#endif
