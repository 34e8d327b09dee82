/* The power sensors of a Xeon Phi coprocessor, as Linux on the card itself sees them. */
#include "sources/files/glob.h"
#include "sources/files/values.h"

#define TABLE "/sys/class/micras/power"

/* In the order of the file. */
static const struct {
    const char *name, *unit, *what;
} readings[] = {
    {"tot0", "uW", "The card's power, averaged over its first time window"},
    {"tot1", "uW", "The card's power, averaged over its second time window"},
    {"pcie", "uW", "Power drawn through the PCIe slot"},
    {"inst", "uW", "The card's power at this instant"},
    {"imax", "uW", "The card's highest instantaneous power"},
    {"c2x3", "uW", "Power drawn through the 6-pin connector"},
    {"c2x4", "uW", "Power drawn through the 8-pin connector"},
    {"vccp:pwr", "uW", "Power on the cores' rail"},
    {"vccp:cur", "uA", "Current on the cores' rail"},
    {"vccp:volt", "uV", "Voltage on the cores' rail"},
    {"vddg:pwr", "uW", "Power on the uncore's rail"},
    {"vddg:cur", "uA", "Current on the uncore's rail"},
    {"vddg:volt", "uV", "Voltage on the uncore's rail"},
    {"vddq:pwr", "uW", "Power on the memory's rail"},
    {"vddq:cur", "uA", "Current on the memory's rail"},
    {"vddq:volt", "uV", "Voltage on the memory's rail"},
};

static struct erg_value value_at(unsigned column)
{
    return (struct erg_value){.path = TABLE,
                              .unit = readings[column].unit,
                              .description = readings[column].what,
                              .is_level = true,
                              .rule.column = column};
}

static bool list(erg_event_visitor *visit, void *context)
{
    for (unsigned i = 0; i < ERG_COUNT(readings); i++) {
        struct erg_value value = value_at(i);

        if (!erg_value_offer(&(struct erg_listing){visit, context}, readings[i].name, &value))
            return false;
    }
    return true;
}

static ergon_status_t probe(struct erg_error *error)
{
    return erg_values_probe(TABLE, "this is not a Xeon Phi card: it has no " TABLE, error);
}

const struct erg_source erg_source_micras = {
    .name = "micpower",
    .alias = "micras",
    .description = "Power, current and voltage of the Xeon Phi card that this runs on",
    .has_bare_names = true,
    .probe = probe,
    .list = list,
    ERG_VALUES_SOURCE,
};

/* The card is the node. */
static bool list_energy(struct erg_energy_tap *tap)
{
    static const struct {
        const char *name;
        enum erg_energy_kind kind;
        unsigned column;
    } domains[] = {
        {"card", ERG_ENERGY_NODE, 0},
        {"card/core", ERG_ENERGY_PART, 7},
        {"card/uncore", ERG_ENERGY_PART, 10},
        {"card/memory", ERG_ENERGY_PART, 13},
    };
    bool more = true;

    if (!erg_sys_exists(TABLE))
        return true;
    for (size_t i = 0; more && i < ERG_COUNT(domains); i++) {
        struct erg_energy_offer offer = {.name = domains[i].name,
                                         .kind = domains[i].kind,
                                         .package = -1,
                                         .instance = -1,
                                         .scale = 1e-6};

        more = erg_value_offer_energy(tap, offer, value_at(domains[i].column));
    }
    return more;
}

const struct erg_energy_route erg_energy_by_micras = {
    .name = "micpower", .source = &erg_source_micras, .list = list_energy};
