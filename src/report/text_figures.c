#include "report/text_figures.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "report/cells.h"
#include "report/sections.h"

static struct erg_cell cell_of(double number)
{
    struct erg_cell cell;

    if (fabs(number) >= 1000)
        return erg_cell_number(round(number));
    erg_format(cell.text, sizeof cell.text, "%.4g", number);
    return cell;
}

static const char *mark_of(const struct erg_figure_value *value)
{
    return erg_is(value->quality, ERG_IS_ESTIMATED) ? " (estimated)" : "";
}

static void put_figure(FILE *out, int indent, const struct erg_figure *figure,
                       const struct erg_figure_value *value, const char *suffix)
{
    erg_put_name(out, indent, ERG_NAME_WIDTH + 10, figure->key.text);
    if (isnan(value->number)) {
        fprintf(out, " %22s (", "unavailable");
        erg_put_text(out, value->reason);
        fputs(")\n", out);
        return;
    }
    fprintf(out, " %22s%s", cell_of(value->number).text, *figure->unit ? " " : "");
    erg_put_text(out, figure->unit);
    fprintf(out, "%s%s\n", suffix, mark_of(value));
}

void erg_put_figures_of_job(FILE *out, const struct erg_job *job, size_t most)
{
    struct erg_counts counts = erg_counts_of_profile(&job->profile, job->wall_s);
    struct erg_figure_value value;
    size_t shown = 0;

    counts.node_events = &job->node_events;
    counts.nodes = job->nodes;
    if (job->figures.map.items.count > 0)
        fputs("\nFigure, whole run\n", out);
    ERG_MAP_EACH (const struct erg_figure, link, job->figures.map) {
        if (shown++ < most && erg_figure_evaluate(*link, &counts, &value))
            put_figure(out, 2, *link, &value, "");
    }
    erg_put_rest(out, shown, most);
}

void erg_put_figures_of_region(FILE *out, const struct erg_figures *figures,
                               const struct erg_region_sum *region)
{
    struct erg_counts counts = erg_counts_of_region(region);
    struct erg_figure_value value;

    if (region->events.items.count == 0)
        return; /* the figures of the whole run say why */
    ERG_MAP_EACH (const struct erg_figure, link, figures->map) {
        if (erg_figure_evaluate(*link, &counts, &value))
            put_figure(out, 4, *link, &value, (*link)->is_rate ? " per thread" : "");
    }
}

char *erg_figures_in_a_line(const struct erg_process *process, const struct erg_node *node)
{
    struct erg_figures figures = {0};
    struct erg_map totals = {0};
    struct erg_counts counts = erg_counts_of_process(process, &totals);
    struct erg_figure_value value;
    char *line = erg_heap_format("%s", "");

    erg_figures_add(&figures, node);
    ERG_MAP_EACH (const struct erg_figure, link, figures.map) {
        if (!erg_figure_evaluate(*link, &counts, &value) || isnan(value.number))
            continue;
        char *longer = erg_heap_format("%s%s%s %s%s%s%s", line, *line ? ", " : "",
                                       (*link)->key.text, cell_of(value.number).text,
                                       *(*link)->unit ? " " : "", (*link)->unit, mark_of(&value));
        free(line);
        line = longer;
    }
    erg_figures_free(&figures);
    erg_map_free(&totals);
    return line;
}
