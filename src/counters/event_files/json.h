/* Jansson, opened when a JSON file is first parsed: libergon links only libc. */
#ifndef ERG_COUNTERS_EVENT_FILES_JSON_H
#define ERG_COUNTERS_EVENT_FILES_JSON_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

struct json_t;

/*
 * The array of events in a file's text: the whole of it (Linux), or its "Events" (Intel). NULL for
 * JSON of another kind. It is never freed. The caller does the locking.
 */
ergon_status_t erg_json_parse_events(const char *text, const char *path, struct json_t **events,
                                     struct erg_error *error);

/* NULL after the last. */
const struct json_t *erg_json_at(const struct json_t *array, size_t index);

/*
 * A member as text, or NULL if it is missing or null. An integer is written into scratch; a value
 * of any other kind gives "?".
 */
const char *erg_json_text(const struct json_t *object, const char *key, char scratch[24]);

#endif
