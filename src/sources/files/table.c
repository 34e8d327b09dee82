#include "sources/files/table.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/own_reads.h"
#include "base/sysroot.h"

static bool ends_word(char c)
{
    return (unsigned char)c <= ' ' &&
           (c == ' ' || c == '\n' || c == '\0' || c == '\t' || c == '\r');
}

const char *erg_table_row(const char *text, const char *label)
{
    for (const char *line = text;; line++) {
        size_t at = 0;

        while (*line == ' ')
            line++;
        while (label[at] && (line[at] == label[at] || (label[at] == '_' && line[at] == ' ')))
            at++;
        if (at > 0 && !label[at] &&
            (label[at - 1] == ':' || label[at - 1] == '-' || ends_word(line[at])))
            return line + at;
        line = strchr(line, '\n');
        if (!line)
            return NULL;
    }
}

const char *erg_table_word(const char *text, unsigned skip, bool is_row)
{
    for (;; skip--) {
        for (; ends_word(*text); text++) {
            if (!*text || (is_row && *text == '\n'))
                return NULL;
        }
        if (skip == 0)
            return text;
        while (!ends_word(*text))
            text++;
    }
}

bool erg_table_number(const char *word, bool is_signed, uint64_t *number)
{
    bool is_negative = is_signed && *word == '-';
    const char *digits = word + is_negative, *end = digits;
    uint64_t sum = 0;

    for (; (unsigned char)(*end - '0') <= 9; end++)
        sum = sum * 10 + (uint64_t)(*end - '0');
    size_t length = end - digits;
    if (length == 0 || (!ends_word(*end) && *end != '@'))
        return false;
    if (length >= 20 && (length > 20 || memcmp(digits, "18446744073709551615", 20) > 0))
        return false;
    *number = is_negative ? -sum : sum;
    return true;
}

bool erg_table_lines(const char *path, erg_line_visitor *visit, void *context)
{
    int fd = erg_sys_open(O_RDONLY | O_NONBLOCK, "%s", path);
    char piece[4096], line[256];
    size_t used = 0;
    ssize_t size;
    bool more = true;

    while (more && fd >= 0 && (size = erg_own_setup_read(read(fd, piece, sizeof piece))) > 0) {
        for (ssize_t i = 0; more && i < size; i++) {
            if (piece[i] == '\n') {
                line[used] = '\0';
                more = visit(line, context);
                used = 0;
            } else if (used < sizeof line - 1) {
                line[used++] = piece[i];
            }
        }
    }
    erg_close(fd);
    line[used] = '\0';
    return more && (used == 0 || visit(line, context));
}
