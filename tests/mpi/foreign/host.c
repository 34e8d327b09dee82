/* Loads each argument as a plug-in and runs it. One that starts with + gets global scope. */
#include <dlfcn.h>
#include <stdio.h>

int MPI_Init(int *argc, char ***argv) __attribute__((weak));

int main(int argc, char **argv)
{
    printf("weak MPI_Init: %s\n", MPI_Init ? "present" : "absent");
    for (int i = 1; i < argc; i++) {
        int is_global = argv[i][0] == '+';
        void *plugin =
            dlopen(argv[i] + is_global, RTLD_NOW | (is_global ? RTLD_GLOBAL : RTLD_LOCAL));
        int (*work)(void) = plugin ? dlsym(plugin, "work") : NULL;

        if (!plugin || (work && work() != 0))
            return 1;
    }
    if (argc == 1) {
        int (*init)(int *, char ***) = dlsym(RTLD_DEFAULT, "MPI_Init");

        printf("MPI by dlsym: %s\n", init && init(NULL, NULL) == 0 ? "works" : "does not work");
    }
    return 0;
}
