#include "report/json_figures.h"

#include "report/json_values.h"

void erg_json_set_figures(json_t *object, const struct erg_figures *figures,
                          struct erg_counts counts)
{
    json_t *list = erg_json_array();

    ERG_MAP_EACH (const struct erg_figure, link, figures->map) {
        struct erg_figure_value value;

        if (!erg_figure_evaluate(*link, &counts, &value))
            continue;
        json_t *item = erg_json_object();
        erg_json_set(item, "name", erg_json_string((*link)->key.text));
        erg_json_set(item, "value", erg_json_real(value.number));
        erg_json_set(item, "unit", erg_json_string((*link)->unit));
        erg_json_set(item, "quality", erg_json_string(value.quality));
        if (*value.reason)
            erg_json_set(item, "reason", erg_json_string(value.reason));
        erg_json_append(list, item);
    }
    erg_json_set(object, "figures", list);
}
