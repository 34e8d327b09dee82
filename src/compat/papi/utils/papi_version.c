#include "compat/papi/utils/utility.h"

int main(int argc, char **argv)
{
    parse_flags(argc, argv, "Print the release of PAPI whose interface Ergon offers here.", NULL,
                (const struct flag[]){{0}});
    printf("PAPI Version: %d.%d.0.0\n", PAPI_VERSION_MAJOR(PAPI_VERSION),
           PAPI_VERSION_MINOR(PAPI_VERSION));
    return finish(0);
}
