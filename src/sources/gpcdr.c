/* Cray's Gemini and Aries networks, through the sets of metrics that a site gives the gpcdr driver.
 */
#include <string.h>

#include "base/text.h"
#include "sources/files/glob.h"
#include "sources/files/table.h"
#include "sources/files/values.h"

#define SETS "/sys/devices/virtual/gni/gpcdr0/metricsets/*/metrics"

struct set {
    const struct erg_listing *listing;
    const char *path, *name;
    unsigned lines;
};

/* After a first line with the time, each is NAME[:LINK] VALUE UNIT. */
static bool offer_metric(char *line, void *context)
{
    struct set *set = context;
    char *metric = erg_trim(line);
    const char *unit = erg_table_word(metric, 2, true);

    if (set->lines++ == 0 || !erg_table_word(metric, 1, true))
        return true;
    metric[strcspn(metric, " \t")] = '\0';
    struct erg_value value = {.path = set->path,
                              .row = metric,
                              .unit = unit,
                              .description = ERG_TEXT("%s in the metric set %s", metric, set->name),
                              .is_level = strstr(metric, "status") != NULL};
    return erg_value_offer(set->listing, ERG_TEXT("%s:%s", set->name, metric), &value);
}

static bool offer_set(const char *path, const char *const *names, void *context)
{
    return erg_table_lines(path, offer_metric, &(struct set){context, path, names[0], 0});
}

static bool list(erg_event_visitor *visit, void *context)
{
    return erg_sys_glob(SETS, offer_set, &(struct erg_listing){visit, context});
}

static ergon_status_t probe(struct erg_error *error)
{
    return erg_values_probe(SETS,
                            "there is no Gemini or Aries network here; on a Cray XE, XK or XC the "
                            "site must load gpcdr and list metric sets in gpcdr-init.conf",
                            error);
}

const struct erg_source erg_source_gpcdr = {
    .name = "aries",
    .alias = "gemini",
    .description = "Traffic and stalls of Cray's Gemini and Aries networks",
    .probe = probe,
    .list = list,
    ERG_VALUES_SOURCE,
};
