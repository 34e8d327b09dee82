/* Shorthands for tests of event sets. Each fails the test where its call fails. */
#ifndef ERG_TESTS_COUNTERS_SETS_H
#define ERG_TESTS_COUNTERS_SETS_H

#include <string.h>

#include "counters/event_set.h"
#include "support/unit.h"

static struct erg_error error;

#define OK(call)                                   \
    do {                                           \
        if ((call) != ERGON_OK)                    \
            fail_msg("%s: %s", #call, error.text); \
    } while (0)

#define assert_contains(text, part)                      \
    do {                                                 \
        if (!strstr((text), (part)))                     \
            fail_msg("'%s' lacks '%s'", (text), (part)); \
    } while (0)

#define REFUSED(call, status, part)          \
    do {                                     \
        assert_int_equal((call), (status));  \
        assert_contains(error.text, (part)); \
    } while (0)

#define OPTIONS(...) (&(struct erg_set_options){__VA_ARGS__})
#define SET_OF(options, ...) set_of((options), (const char *[]){__VA_ARGS__, NULL})
#define STARTED(options, ...) started(SET_OF((options), __VA_ARGS__))

static inline struct erg_set *set_of(const struct erg_set_options *options, const char **names)
{
    struct erg_set *set = erg_set_create(options);

    for (; *names; names++)
        OK(erg_set_add(set, *names, &error));
    return set;
}

static inline struct erg_set *started(struct erg_set *set)
{
    OK(erg_set_start(set, &error));
    return set;
}

static inline struct erg_reading reading_of(struct erg_set *set, unsigned index)
{
    struct erg_reading readings[128] = {0};

    assert_int_equal(erg_set_read(set, readings), ERGON_OK);
    return readings[index];
}

static inline int64_t count_of(struct erg_set *set, unsigned index)
{
    struct erg_reading reading = reading_of(set, index);

    if (reading.quality != ERG_MEASURED)
        fail_msg("not measured: %s", reading.cause);
    return reading.value.integer;
}

#endif
