#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

void erg_error_set(struct erg_error *error, ergon_status_t status, const char *format, ...)
{
    int saved = errno;
    char text[sizeof error->text]; /* an argument may be the error's earlier text */
    va_list arguments;

    if (!error)
        return;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    error->status = status;
    erg_copy(error->text, sizeof error->text, text);
    errno = saved;
}

void erg_error_set_errno(struct erg_error *error, const char *format, ...)
{
    int saved = errno;
    char text[sizeof error->text];
    char cause[128];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    erg_error_set(error, erg_status_of_errno(saved), "%s: %s", text,
                  strerror_r(saved, cause, sizeof cause));
    errno = saved;
}

void erg_say(const char *format, ...)
{
    int saved = errno;
    char text[1536];
    char line[2048] = "ergon: ";
    size_t length = strlen(line);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    length += erg_printable(line + length, sizeof line - length - 1, text);
    line[length++] = '\n';
    while (write(STDERR_FILENO, line, length) < 0 && errno == EINTR)
        ;
    errno = saved;
}
