#include "compat/papi/utils/utility.h"

int main(int argc, char **argv)
{
    const char *text;
    int count = 0;

    parse_flags(argc, argv, "List PAPI's error codes and what each means.", NULL,
                (const struct flag[]){{0}});
    start_papi();
    putchar('\n');
    print_rule('-', 34);
    printf("For PAPI Version: %d.%d.0.0\n", PAPI_VERSION_MAJOR(PAPI_VERSION),
           PAPI_VERSION_MINOR(PAPI_VERSION));
    print_rule('-', 34);
    for (; count < PAPI_NUM_ERRORS && (text = PAPI_strerror(-count)); count++)
        printf("Error code %4d: %s\n", -count, text);
    printf("There are %d error codes defined\n", count);
    print_rule('-', 34);
    putchar('\n');
    return finish(0);
}
