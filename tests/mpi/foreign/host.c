/*
 * Loads each argument as a plug-in and runs it. One that starts with + or - gets global scope.
 * With -, MPI is started and ended through the plug-in's handle instead.
 */
#include <dlfcn.h>
#include <stdio.h>

int MPI_Init(int *argc, char ***argv) __attribute__((weak));

static int start_through(void *handle)
{
    int (*init)(int *, char ***) = dlsym(handle, "MPI_Init");
    int (*finalize)(void) = dlsym(handle, "MPI_Finalize");

    return !init || !finalize || init(NULL, NULL) != 0 || finalize() != 0;
}

static int run_plugin(const char *argument)
{
    char mode = argument[0];
    int is_global = mode == '+' || mode == '-';
    void *plugin = dlopen(argument + is_global, RTLD_NOW | (is_global ? RTLD_GLOBAL : RTLD_LOCAL));

    if (!plugin)
        return 1;
    int (*work)(void) = dlsym(plugin, "work");
    return mode == '-' ? start_through(plugin) : work && work() != 0;
}

int main(int argc, char **argv)
{
    printf("weak MPI_Init: %s\n", MPI_Init ? "present" : "absent");
    for (int i = 1; i < argc; i++)
        if (run_plugin(argv[i]) != 0)
            return 1;
    if (argc == 1)
        printf("MPI by dlsym: %s\n", start_through(RTLD_DEFAULT) ? "does not work" : "works");
    return 0;
}
