/* What the papi_* programs share. They exit with 1 after a failure and with 2 on wrong usage. */
#ifndef ERG_COMPAT_PAPI_UTILS_UTILITY_H
#define ERG_COMPAT_PAPI_UTILS_UTILITY_H

#include <papi.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/compiler.h"

/* PAPI's programs take long names after one dash too, and have letters without a long name. */
struct flag {
    char letter;       /* or 0 */
    const char *name;  /* or NULL */
    const char *value; /* what help calls its value, or NULL */
    const char *help;  /* NULL ends the list */
    const char **to;   /* gets the value, or "" if it takes none */
};

/*
 * Returns the operands, which end with NULL. `operands` names them for help, and is NULL if none is
 * allowed. Exits after -h and on wrong usage.
 */
char **parse_flags(int argc, char **argv, const char *purpose, const char *operands,
                   const struct flag *flags);

/* The value of a numeric flag, or `otherwise` if text is NULL. */
int flag_number(char letter, const char *text, int otherwise, int least, int most);

_Noreturn void fail(const char *format, ...) ERG_PRINTF(1, 2);
_Noreturn void fail_usage(const char *format, ...) ERG_PRINTF(1, 2);

/* Fails with "cannot WHAT: CAUSE" if result is one of PAPI's errors. */
void require(int result, const char *what, ...) ERG_PRINTF(2, 3);

void *allocate(size_t count, size_t size);
void start_papi(void);

/* What main returns: status, or 1 if the output could not be written. */
int finish(int status);

/* The text without control characters. The last eight results stay valid. */
const char *shown(const char *text);

void print_rule(char character, int width);

/* The title, and the block about the machine that most of the programs start with. */
void print_header(const char *title);

const PAPI_hw_info_t *hardware_info(void);

#endif
