/* A node's file in a result, and the list of them. */
#ifndef ERG_STORE_FILE_H
#define ERG_STORE_FILE_H

#include "base/error.h"
#include "store/model.h"

/* RESULT/HOST.sqlite, into a buffer of PATH_MAX. */
const char *erg_node_path(char *path, const char *result, const char *host);

/* Replaces the node's file in one step, and takes no lock. */
ergon_status_t erg_node_write(const struct erg_node *node, const char *result,
                              struct erg_error *error);

/*
 * On success every reference between rows is valid, and the caller frees the node. ERGON_NOT_FOUND
 * if there is no file, or it is not Ergon's.
 */
ergon_status_t erg_node_read(struct erg_node *node, const char *path, struct erg_error *error);

/* The paths of a result's node files, in natural order. A single file is a result too. */
ergon_status_t erg_result_list(const char *result, struct erg_array *paths,
                               struct erg_error *error);
void erg_result_list_free(struct erg_array *paths);

#endif
