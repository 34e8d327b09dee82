/*
 * Files in /sys, /proc and /dev that describe or control the machine. They pass through
 * ERGON_SYSROOT, so that a captured machine can be replayed. Failure is -1 or false, with errno.
 */
#ifndef ERG_BASE_SYSROOT_H
#define ERG_BASE_SYSROOT_H

#include <stdint.h>

#include "base/compiler.h"
#include "base/file.h"

/* The replayed root, or "" on the real machine. */
const char *erg_sysroot(void);

/* The root and the formatted path, into a buffer of PATH_MAX; "" if that is too long. */
const char *erg_sys_path(char *path, const char *format, ...) ERG_PRINTF(2, 3);

/* Adds O_CLOEXEC. */
int erg_sys_open(int flags, const char *format, ...) ERG_PRINTF(2, 3);

/* The file's text, without white space at its end. */
bool erg_sys_read_text(char *text, size_t size, const char *format, ...) ERG_PRINTF(3, 4);

/* errno is EINVAL if the file holds anything but one decimal number. */
bool erg_sys_read_u64(uint64_t *value, const char *format, ...) ERG_PRINTF(2, 3);

bool erg_sys_list(erg_entry_visitor *visit, void *context, const char *format, ...)
    ERG_PRINTF(3, 4);

#endif
