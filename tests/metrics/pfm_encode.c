/* Prints libpfm4's code for each event name, or "-". It needs nothing of Ergon's. */
#include <inttypes.h>
#include <perfmon/pfmlib.h>
#include <stdio.h>

int main(int count, char **names)
{
    if (pfm_initialize() != PFM_SUCCESS)
        return 1;
    for (int i = 1; i < count; i++) {
        uint64_t codes[8];
        pfm_pmu_encode_arg_t request = {.codes = codes, .count = 8, .size = sizeof request};

        if (pfm_get_os_event_encoding(names[i], PFM_PLM3, PFM_OS_NONE, &request) == PFM_SUCCESS)
            printf("%#" PRIx64 "\n", codes[0]);
        else
            puts("-");
    }
    return 0;
}
