/* Turns an event of a perf-style JSON file into the terms of a kernel PMU. */
#ifndef ERG_COUNTERS_EVENT_FILES_ENCODE_H
#define ERG_COUNTERS_EVENT_FILES_ENCODE_H

#include "counters/definitions.h"
#include "counters/event_files/json.h"

struct erg_json_event {
    const struct json_t *own;
    const struct json_t *standard; /* what "ArchStdEvent" names, for the fields that own lacks */
    const char *pmu;               /* for an event that names no "Unit"; NULL for the CPU's */
};

/* The strings of event point into the rest, or into the JSON. */
struct erg_encoded_event {
    struct erg_file_event event;
    char pmu[64], terms[256];
    char name[24], description[24], unit[32];
};

/*
 * ERGON_NOT_FOUND for an entry that is no event, such as a metric; ERGON_UNAVAILABLE for one that
 * needs a register which the file gives no value for; ERGON_INVALID for a malformed field.
 */
ergon_status_t erg_json_encode(const struct erg_json_event *json, struct erg_encoded_event *encoded,
                               struct erg_error *error);

#endif
