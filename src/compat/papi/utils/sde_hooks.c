#include "compat/papi/utils/sde_hooks.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <sde_lib.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "compat/papi/utils/utility.h"

struct search {
    int hooks;
    char refusal[PAPI_HUGE_STR_LEN]; /* the first reason why something could not be loaded */
};

/* The library stays loaded, since its events point into it. */
static void call_hook(struct search *search, const char *path)
{
    static papi_sde_fptr_struct_t functions;
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    struct link_map *opened, *owner;
    Dl_info place;

    if (!library) {
        if (!*search->refusal)
            erg_copy(search->refusal, sizeof search->refusal, dlerror());
        return;
    }
    /* dlsym also searches what the library needs, and those get their own turn. */
    void *(*hook)(papi_sde_fptr_struct_t *) = dlsym(library, "papi_sde_hook_list_events");
    if (!hook || dlinfo(library, RTLD_DI_LINKMAP, &opened) != 0 ||
        !dladdr1(hook, &place, (void **)&owner, RTLD_DL_LINKMAP) || owner != opened)
        return;
    POPULATE_SDE_FPTR_STRUCT(functions);
    hook(&functions);
    search->hooks++;
}

static int take_loader(struct dl_phdr_info *object, size_t size, void *name)
{
    (void)size;
    *(const char **)name = object->dlpi_name;
    return object->dlpi_addr == getauxval(AT_BASE);
}

/* An executable cannot be opened, but the dynamic loader lists its libraries without running it. */
static FILE *start_listing(const char *path, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    const char *loader;
    int ends[2];

    if (!dl_iterate_phdr(take_loader, &loader) || pipe2(ends, O_CLOEXEC) != 0)
        fail("cannot ask the dynamic loader about '%s'", path);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    int error = posix_spawn(child, loader, &actions, NULL,
                            (char *[]){(char *)loader, "--list", (char *)path, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *listing = error ? NULL : fdopen(ends[0], "r");
    if (!listing)
        fail("cannot start %s: %s", loader, strerror(error ? error : errno));
    return listing;
}

/* Lines are "NAME => PATH (0xADDRESS)", or "PATH (0xADDRESS)" for one that was linked by path. */
static void call_hooks_of_needed(struct search *search, const char *path)
{
    char line[2 * PATH_MAX];
    pid_t child;
    FILE *listing = start_listing(path, &child);

    while (fgets(line, sizeof line, listing)) {
        char *arrow = strstr(line, " => "), *address = strrchr(line, '(');
        char *library = arrow ? arrow + strlen(" => ") : line;

        if (!address || !strchr(library, '/'))
            continue;
        *address = '\0';
        call_hook(search, erg_trim(library));
    }
    fclose(listing);
    waitpid(child, NULL, 0);
}

void call_sde_hooks(const char *file)
{
    struct search search = {0};
    char path[PATH_MAX];

    if (!realpath(file, path) || access(path, R_OK) != 0)
        fail("cannot read '%s': %s", file, strerror(errno));
    call_hooks_of_needed(&search, path);
    call_hook(&search, path);
    if (search.hooks == 0)
        fail("found no papi_sde_hook_list_events in '%s' or in a library that it needs%s%s", file,
             *search.refusal ? "; " : "", search.refusal);
}
