/* What the tests of libpapi share: a made-up component, and work of a known size. */
#ifndef ERG_TESTS_PAPI_FIXTURE_H
#define ERG_TESTS_PAPI_FIXTURE_H

#include <papi.h>
#include <stdbool.h>

#include "support/unit.h"

/* The events fake:::count, real, level (which is fixed), limit (which is writable) and flaky. */
extern struct fake {
    long long count, level, limit;
    double real;
    bool is_flaky_gone;
} fake;

void register_fake(void);

/* cmocka's setup and teardown: an initialised library, and the fake events at 0. */
int start_library(void **state);
int end_library(void **state);
#define PAPI_TEST(function) cmocka_unit_test_setup_teardown(function, start_library, end_library)

/* Skips the test where the kernel refuses perf_event to this user. */
void need_perf(void);

/* A new set of the events named, up to a NULL. */
int set_of(const char *name, ...);
int code_of(const char *name);
double as_real(long long bits);

/* Causes this many page faults, and a few more. */
void touch_pages(int count);
void spin_ms(int ms);

#define assert_ok(call) assert_int_equal((call), PAPI_OK)
/* The call fails with this code, and PAPI_strerror has these words. */
#define assert_failure(call, code, words) \
    (assert_int_equal((call), (code)), assert_contains(PAPI_strerror(code), words))
void assert_contains(const char *text, const char *words);

#endif
