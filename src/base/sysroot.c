#include "base/sysroot.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/settings.h"
#include "base/text.h"

const char *erg_sysroot(void)
{
    return erg_setting(ERG_SETTING_SYSROOT);
}

static void format_path(char *path, const char *format, va_list arguments)
{
    char inside[PATH_MAX];

    if (vsnprintf(inside, sizeof inside, format, arguments) >= PATH_MAX ||
        !erg_format(path, PATH_MAX, "%s%s", erg_sysroot(), inside))
        path[0] = '\0';
}

#define FORMAT_PATH(path, format)             \
    do {                                      \
        va_list arguments;                    \
        va_start(arguments, format);          \
        format_path(path, format, arguments); \
        va_end(arguments);                    \
    } while (0)

const char *erg_sys_path(char *path, const char *format, ...)
{
    FORMAT_PATH(path, format);
    return path;
}

int erg_sys_open(int flags, const char *format, ...)
{
    char path[PATH_MAX];

    FORMAT_PATH(path, format);
    return open(path, flags | O_CLOEXEC);
}

bool erg_sys_read_text(char *text, size_t size, const char *format, ...)
{
    char path[PATH_MAX];

    FORMAT_PATH(path, format);
    if (erg_read_file(path, text, size) < 0)
        return false;
    erg_trim(text);
    return true;
}

bool erg_sys_read_u64(uint64_t *value, const char *format, ...)
{
    char path[PATH_MAX], text[64];

    FORMAT_PATH(path, format);
    if (erg_read_file(path, text, sizeof text) < 0)
        return false;
    if (erg_parse_u64(text, value))
        return true;
    errno = EINVAL;
    return false;
}

bool erg_sys_list(erg_entry_visitor *visit, void *context, const char *format, ...)
{
    char path[PATH_MAX];

    FORMAT_PATH(path, format);
    return erg_list_folder(path, visit, context);
}
