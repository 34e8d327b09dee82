/*
 * The node's energy meter. It opens every domain of the first permitted route, follows each across
 * wraps, and holds the one rule for which of them add up to the node's energy (docs/energy.md).
 * A meter belongs to one thread at a time.
 */
#ifndef ERG_COUNTERS_ENERGY_H
#define ERG_COUNTERS_ENERGY_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

enum erg_energy_kind {
    ERG_ENERGY_NODE,     /* a meter on the node's supply */
    ERG_ENERGY_PLATFORM, /* psys: the whole board, as the CPU sees it */
    ERG_ENERGY_MODULE,   /* a package with its memory and its GPU, as on Grace Hopper */
    ERG_ENERGY_PACKAGE,  /* a CPU package, or one die of it */
    ERG_ENERGY_DRAM,
    ERG_ENERGY_GPU, /* or another accelerator */
    ERG_ENERGY_PART /* lies inside another domain, repeats one, or is of unknown extent */
};

enum erg_energy_state {
    ERG_ENERGY_MEASURED,
    ERG_ENERGY_ESTIMATED, /* integrated from readings of power */
    ERG_ENERGY_UNAVAILABLE
};

/* Every field may change at each poll, but for name, source, kind and package. */
struct erg_energy_domain {
    char name[64];      /* unique in its meter: "package-0", "package-0/dram", "psys" */
    const char *source; /* the route that reads it: "powercap" */
    enum erg_energy_kind kind;
    int package;   /* or -1 */
    bool counted;  /* towards the node's total */
    double joules; /* since opening. Never falls. Not to be shown while the state is unavailable */
    enum erg_energy_state state;
    const char *cause; /* why it is unavailable, with the remedy; else "" */
    bool is_broken;    /* unavailable, and not merely because it has yet to advance */
};

struct erg_energy_meter;

/*
 * Takes the first reading. Where nothing can be measured the meter has no domains, and
 * erg_energy_total says why. NULL only without memory.
 */
struct erg_energy_meter *erg_energy_open(void);
void erg_energy_close(struct erg_energy_meter *meter);

/* The longest time to leave between polls: at most 1000. Any shorter time is fine. */
unsigned erg_energy_poll_ms(const struct erg_energy_meter *meter);

/* Reads every domain. Call it once more at the end, before taking the results. */
void erg_energy_poll(struct erg_energy_meter *meter);

/* The array keeps its address, length and order until the meter is closed. */
const struct erg_energy_domain *erg_energy_domains(const struct erg_energy_meter *meter,
                                                   size_t *count);

/*
 * The sum of the counted domains as of the last poll. It fails, with the cause and the remedy,
 * unless all of them are whole. So it also fails until each has advanced once: sum the domains'
 * joules for a time series, and ask here at the end whether they hold. estimated may be NULL.
 */
ergon_status_t erg_energy_total(const struct erg_energy_meter *meter, double *joules,
                                bool *estimated, struct erg_error *error);

/* "node", "platform", "module", "package", "dram", "gpu" or "part". */
const char *erg_energy_kind_name(enum erg_energy_kind kind);

#endif
