/* The power of a Blue Gene/Q node board, which 32 nodes share, through IBM's header-only EMON. */
#include <pthread.h>

#include "base/text.h"
#include "counters/energy_route.h"

#define EMON_DEFINE_GLOBALS
#include <hwi/include/bqc/A2_inlines.h>
#include <spi/include/emon/emon.h>

enum {
    DOMAINS = 7 /* each fed by two converters */
};

/* In the order of EMON's own domain_info; then their total. */
static const struct {
    const char *event, *name, *what;
} domains[DOMAINS + 1] = {
    {"DOMAIN1", "board/core", "the compute chips' cores"},
    {"DOMAIN2", "board/dram", "DRAM and its interface"},
    {"DOMAIN3", "board/optics", "the optical modules"},
    {"DOMAIN4", "board/pcie", "PCI Express and part of the optics"},
    {"DOMAIN6", "board/network", "the serial links of the network"},
    {"DOMAIN8", "board/link-chip", "the link chips' cores"},
    {"DOMAIN7", "board/sram", "the compute chips' SRAM"},
    {"EMON_DOMAIN_ALL", "board", "everything"},
};

static int setup_result;

static void set_up(void)
{
    setup_result = EMON_SetupPowerMeasurement();
}

static ergon_status_t probe(struct erg_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, set_up);
    if (setup_result < 0)
        return erg_fail(error, ERGON_UNAVAILABLE,
                        "EMON refuses this process: only one thread on each node board may use it");
    return ERGON_OK;
}

static struct erg_event event_of(unsigned domain)
{
    struct erg_event event = {
        .unit = "W", .scope = ERG_SCOPE_NODE, .is_real = true, .is_level = true, .code = {domain}};

    erg_copy(event.name, sizeof event.name, domains[domain].event);
    erg_format(event.description, sizeof event.description,
               "Power drawn by %s on this board of 32 nodes", domains[domain].what);
    return event;
}

static bool list(erg_event_visitor *visit, void *context)
{
    for (unsigned domain = 0; domain <= DOMAINS; domain++) {
        struct erg_event event = event_of(domain);

        if (!visit(&event, context))
            return false;
    }
    return true;
}

static ergon_status_t add(struct erg_batch *batch, struct erg_counter *counter,
                          struct erg_error *error)
{
    (void)batch, (void)counter;
    return probe(error);
}

static void read_batch(struct erg_batch *batch)
{
    double volts[2 * DOMAINS], amps[2 * DOMAINS];
    double total = EMON_GetPower_impl(volts, amps);

    for (struct erg_counter *counter = batch->counters; counter; counter = counter->next) {
        size_t domain = counter->event.code[0], first = 2 * domain;

        if (total < 0)
            erg_counter_unavailable(counter, "EMON gave no reading");
        else if (domain == DOMAINS)
            counter->sample.value.real = total;
        else if (volts[first] == 0 && volts[first + 1] == 0)
            erg_counter_unavailable(counter, "this board's FPGA is too old to measure the domain");
        else
            counter->sample.value.real =
                (volts[first] * amps[first] + volts[first + 1] * amps[first + 1]) *
                domain_info[domain].k_const;
    }
}

const struct erg_source erg_source_emon = {
    .name = "EMON",
    .alias = "emon",
    .description = "Power of a Blue Gene/Q node board, in seven domains",
    .has_bare_names = true,
    .probe = probe,
    .list = list,
    .add = add,
    .read = read_batch,
};

/* None of it is one node's, so all are parts. */
static bool list_energy(struct erg_energy_tap *tap)
{
    bool more = true;

    for (unsigned domain = 0; more && domain <= DOMAINS; domain++) {
        struct erg_event event = event_of(domain);

        more = erg_energy_offer(tap, &(struct erg_energy_offer){.name = domains[domain].name,
                                                                .kind = ERG_ENERGY_PART,
                                                                .package = -1,
                                                                .instance = -1,
                                                                .event = &event,
                                                                .scale = 1});
    }
    return more;
}

const struct erg_energy_route erg_energy_by_emon = {
    .name = "EMON", .source = &erg_source_emon, .list = list_energy};
