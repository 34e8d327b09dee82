/* cmocka, after the headers that it needs. */
#ifndef ERG_TESTS_UNIT_H
#define ERG_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* A test program that cannot run prints why and exits with this status. */
#define TEST_SKIPPED 77

#endif
