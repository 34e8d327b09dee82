#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/format.h"
#include "base/text.h"
#include "store/file.h"

struct listing {
    const char *result;
    struct erg_array *paths;
    bool claimed;
};

static void add_path(struct erg_array *paths, char *path)
{
    *(char **)erg_array_add(paths, sizeof path) = path;
}

static bool add_if_node(const char *name, void *context)
{
    struct listing *listing = context;

    listing->claimed |= erg_is(name, "run");
    if (name[0] != '.' && erg_ends_with(name, ERG_NODE_SUFFIX))
        add_path(listing->paths,
                 erg_heap_format("%s%s%s", listing->result,
                                 erg_ends_with(listing->result, "/") ? "" : "/", name));
    return true;
}

static int compare_paths(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

ergon_status_t erg_result_list(const char *result, struct erg_array *paths, struct erg_error *error)
{
    struct listing listing = {result, paths, false};
    struct stat file;

    *paths = (struct erg_array){0};
    if (stat(result, &file) == 0 && !S_ISDIR(file.st_mode)) {
        add_path(paths, erg_heap_format("%s", result));
        return ERGON_OK;
    }
    if (!erg_list_folder(result, add_if_node, &listing))
        return erg_fail_errno(error, "cannot open the result %s", result);
    if (paths->count == 0 && listing.claimed)
        return erg_fail(error, ERGON_NOT_FOUND,
                        "%s holds no measurements yet; if the run was killed, run 'ergon report' "
                        "on its nodes to recover them",
                        result);
    if (paths->count == 0)
        return erg_fail(error, ERGON_INVALID, "%s is not an Ergon result", result);
    qsort(paths->items, paths->count, sizeof(char *), compare_paths);
    return ERGON_OK;
}

void erg_result_list_free(struct erg_array *paths)
{
    ERG_ARRAY_EACH (char *, path, *paths)
        free(*path);
    free(paths->items);
    *paths = (struct erg_array){0};
}
