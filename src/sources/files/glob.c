#include "sources/files/glob.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/sysroot.h"
#include "base/text.h"

enum {
    MOST_WILDCARDS = 8
};

struct search {
    erg_match_visitor *visit;
    void *context;
    struct erg_arena arena;
    char path[512];
    const char *names[MOST_WILDCARDS];
};

struct entry {
    struct entry *next;
    char name[];
};

/* The entries of one folder that match one component. */
struct matches {
    struct erg_arena *arena;
    const char *start, *wildcard, *end;
    struct entry *entries;
    size_t count;
};

static bool collect(const char *name, void *context)
{
    struct matches *matches = context;
    size_t before = matches->wildcard - matches->start, length = strlen(name);
    size_t after = matches->end - matches->wildcard - 1;

    if (length < before + after || memcmp(name, matches->start, before) != 0 ||
        memcmp(name + length - after, matches->wildcard + 1, after) != 0)
        return true;
    size_t middle = length - before - after;
    if (*matches->wildcard == '#' && (middle == 0 || strspn(name + before, "0123456789") < middle))
        return true;
    struct entry *entry = erg_arena_alloc(matches->arena, sizeof *entry + length + 1);
    if (!entry)
        return false;
    memcpy(entry->name, name, length + 1);
    entry->next = matches->entries;
    matches->entries = entry;
    matches->count++;
    return true;
}

/* Takes count entries off *list and returns them sorted. glibc's qsort would call malloc. */
static struct entry *take_sorted(struct entry **list, size_t count)
{
    struct entry *sorted = *list, **tail = &sorted;

    if (count <= 1) {
        if (sorted) {
            *list = sorted->next;
            sorted->next = NULL;
        }
        return sorted;
    }
    struct entry *left = take_sorted(list, count / 2);
    struct entry *right = take_sorted(list, count - count / 2);
    while (left && right) {
        struct entry **least = strverscmp(left->name, right->name) <= 0 ? &left : &right;

        *tail = *least;
        tail = &(*least)->next;
        *least = *tail;
    }
    *tail = left ? left : right;
    return sorted;
}

/* The first `used` characters of the path are settled; pattern is what follows them. */
static bool descend(struct search *search, size_t used, const char *pattern, int depth)
{
    const char *wildcard = depth < MOST_WILDCARDS ? strpbrk(pattern, "*#") : NULL;
    char *rest = search->path + used;
    size_t room = sizeof search->path - used;

    if (!wildcard) {
        char path[PATH_MAX];

        if (!erg_copy(rest, room, pattern) ||
            (*pattern && access(erg_sys_path(path, "%s", search->path), F_OK) != 0))
            return true;
        return search->visit(search->path, search->names, search->context);
    }
    struct matches matches = {.arena = &search->arena,
                              .start = wildcard,
                              .wildcard = wildcard,
                              .end = strchrnul(wildcard, '/')};
    while (matches.start > pattern && matches.start[-1] != '/')
        matches.start--;
    int fixed = (int)(matches.start - pattern);
    if (!erg_format(rest, room, "%.*s", fixed, pattern))
        return true;
    erg_sys_list(collect, &matches, "%s", search->path);
    for (struct entry *entry = take_sorted(&matches.entries, matches.count); entry;
         entry = entry->next) {
        search->names[depth] = entry->name;
        if (erg_copy(rest + fixed, room - fixed, entry->name) &&
            !descend(search, used + fixed + strlen(entry->name), matches.end, depth + 1))
            return false;
    }
    return true;
}

bool erg_sys_glob(const char *pattern, erg_match_visitor *visit, void *context)
{
    struct search search = {.visit = visit, .context = context};
    bool finished = descend(&search, 0, pattern, 0);

    erg_arena_free(&search.arena);
    return finished;
}

static bool end_at_first(const char *path, const char *const *names, void *context)
{
    (void)path, (void)names, (void)context;
    return false;
}

bool erg_sys_exists(const char *pattern)
{
    return !erg_sys_glob(pattern, end_at_first, NULL);
}
