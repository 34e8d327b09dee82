/* The RAPL zones of the kernel's powercap tree, known by their names and never by their index. */
#ifndef ERG_SOURCES_RAPL_ZONES_H
#define ERG_SOURCES_RAPL_ZONES_H

#include "sources/rapl/rapl.h"

struct erg_zone {
    const char *folder; /* without the root */
    char name[48];      /* "package-0", "package-0/dram", "package-0-mmio", "psys" */
    enum erg_rapl_plane plane;
    struct erg_rapl_place place;
    bool is_mmio;
    const struct erg_zone *parent; /* or NULL */
    unsigned index;                /* the last number in the folder's name */
};

/* Each zone comes before those inside it. Returns false as soon as visit does. */
typedef bool erg_zone_visitor(const struct erg_zone *zone, void *context);
bool erg_zones_visit(erg_zone_visitor *visit, void *context);

#endif
