#include "base/process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

static ssize_t read_proc(pid_t pid, const char *file, char *text, size_t size)
{
    char path[64];

    if (pid)
        erg_format(path, sizeof path, "/proc/%d/%s", pid, file);
    else
        erg_format(path, sizeof path, "/proc/self/%s", file);
    return erg_read_file(path, text, size);
}

bool erg_process_stat(pid_t pid, struct erg_process_stat *stat)
{
    /* Field numbers as in proc(5). */
    enum {
        PARENT = 4,
        USER = 14,
        SYSTEM,
        CHILD_USER,
        CHILD_SYSTEM,
        THREADS = 20,
        BIRTH = 22
    };
    uint64_t fields[BIRTH + 1], us_per_tick = 1000000 / sysconf(_SC_CLK_TCK);
    char text[1024];

    *stat = (struct erg_process_stat){0};
    char *at = read_proc(pid, "stat", text, sizeof text) > 0 ? strrchr(text, ')') : NULL;
    if (!at || strlen(at) < 4)
        return false;
    char state = at[2];
    at += 3;
    for (int field = PARENT; field <= BIRTH; field++)
        fields[field] = strtoull(at, &at, 10);
    *stat = (struct erg_process_stat){
        .parent = (pid_t)fields[PARENT],
        .is_dead = (state == 'Z' || state == 'X') && fields[THREADS] <= 1,
        .birth = fields[BIRTH],
        .user_us = fields[USER] * us_per_tick,
        .system_us = fields[SYSTEM] * us_per_tick,
        .children_us = (fields[CHILD_USER] + fields[CHILD_SYSTEM]) * us_per_tick,
    };
    return true;
}

uint64_t erg_process_peak_kb(pid_t pid)
{
    static const char key[] = "\nVmHWM:";
    char text[4096];
    const char *line = read_proc(pid, "status", text, sizeof text) > 0 ? strstr(text, key) : NULL;

    return line ? strtoull(line + strlen(key), NULL, 10) : 0;
}

static bool append(char *line, size_t size, const char *text)
{
    size_t used = strlen(line);

    return erg_copy(line + used, size - used, text);
}

static bool append_word(char *line, size_t size, const char *word)
{
    bool quoted = !*word || strpbrk(word, " \t\n'\"\\$`;&|<>()*?[]{}#~!");
    bool fits = append(line, size, *line ? " " : "") && append(line, size, quoted ? "'" : "");

    if (!quoted)
        return fits && append(line, size, word);
    for (; fits && *word; word++)
        fits = append(line, size, *word == '\'' ? "'\\''" : (char[]){*word, '\0'});
    return fits && append(line, size, "'");
}

static void mark_cut(char *line, size_t size)
{
    size_t at = ERG_MIN(strlen(line), size - sizeof "...");

    erg_copy(line + at, size - at, "...");
}

void erg_process_command(pid_t pid, char *line, size_t size)
{
    char words[4096];
    ssize_t length = read_proc(pid, "cmdline", words, sizeof words);
    bool fits = true;

    line[0] = '\0';
    for (const char *word = words; fits && word - words < length; word += strlen(word) + 1)
        fits = append_word(line, size, word);
    if (!fits || length == sizeof words - 1)
        mark_cut(line, size);
}

void erg_command_line(char *const *arguments, char *line, size_t size)
{
    line[0] = '\0';
    for (; *arguments; arguments++) {
        if (!append_word(line, size, *arguments)) {
            mark_cut(line, size);
            return;
        }
    }
}
