/*
 * source_papi COMMAND EVENT...: counts each event through libpapi, in a set of its own, while the
 * shell runs the command. Prints its component, unit and value, or PAPI's error.
 */
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int sets[64], results[64];

    if (argc > 64 || PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return 1;
    for (int i = 2; i < argc; i++) {
        sets[i] = PAPI_NULL;
        PAPI_create_eventset(&sets[i]);
        results[i] = PAPI_add_named_event(sets[i], argv[i]);
        if (results[i] == PAPI_OK)
            results[i] = PAPI_start(sets[i]);
    }
    if (system(argv[1]) != 0)
        return 1;
    for (int i = 2; i < argc; i++) {
        PAPI_event_info_t info;
        long long value = 0;
        int code;

        if (results[i] == PAPI_OK)
            results[i] = PAPI_stop(sets[i], &value);
        if (results[i] == PAPI_OK && PAPI_event_name_to_code(argv[i], &code) == PAPI_OK &&
            PAPI_get_event_info(code, &info) == PAPI_OK)
            printf("%s|%s|%lld\n", PAPI_get_component_info(info.component_index)->name, info.units,
                   value);
        else
            printf("error %d\n", results[i]);
    }
    PAPI_shutdown();
    return 0;
}
