/* Where this node is in its cluster. A text is "" where nothing tells. */
#ifndef ERG_HARDWARE_LOCATION_H
#define ERG_HARDWARE_LOCATION_H

struct erg_location {
    char host[128];
    char rack[64];
    char switches[256]; /* from the top of the network down to this node's own, as "top.leaf" */
};

void erg_location_read(struct erg_location *location);

#endif
