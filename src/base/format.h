/* What marks a node's file of a result, for the layers that must know one without reading it. */
#ifndef ERG_BASE_FORMAT_H
#define ERG_BASE_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define ERG_NODE_SUFFIX ".sqlite"

enum {
    ERG_APPLICATION_ID = 0x4552474e, /* "ERGN" */
    ERG_NODE_HEADER_SIZE = 100
};

/* Whether a file that starts with these bytes is a node's file, or what is left of one. */
static inline bool erg_starts_node_file(const void *bytes, size_t size)
{
    static const char magic[] = "SQLite format 3";
    const size_t id_at = 68;

    return memcmp(bytes, magic, size < sizeof magic ? size : sizeof magic) == 0 &&
           (size < id_at + 4 || memcmp((const char *)bytes + id_at, "ERGN", 4) == 0);
}

#endif
