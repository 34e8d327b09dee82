/*
 * For each name, prints its status, then its codes or the error, separated by tabs. With --count,
 * it prints the quality and value of the event over 1000 page faults instead of the codes.
 */
#include <string.h>

#include "sources/perf/encode.h"
#include "workload.h"

static ergon_status_t print_code(const struct erg_perf_code *code, void *out,
                                 struct erg_error *error)
{
    const struct perf_event_attr *attr = &code->attr;

    (void)error;
    fprintf(out, "\t%u:%#llx", attr->type, attr->config);
    if (attr->config1 || attr->config2)
        fprintf(out, ":%#llx:%#llx", attr->config1, attr->config2);
    if (attr->bp_type)
        fprintf(out, " bp%u", attr->bp_type);
    fprintf(out, " %s%s%s", attr->exclude_user ? "" : "u", attr->exclude_kernel ? "" : "k",
            attr->exclude_hv ? "" : "h");
    if (code->cpu >= 0)
        fprintf(out, " cpu%d", code->cpu);
    return ERGON_OK;
}

static void encode(const char *name)
{
    struct erg_event event, unused = {0};
    struct erg_error error;
    ergon_status_t status = erg_event_find(name, &event, &error);

    printf("%d", status);
    if (status != ERGON_OK)
        printf("\t%s", error.text);
    else
        erg_perf_encode(&(struct erg_perf_request){
            .name = event.name, .event = &unused, .visit = print_code, .context = stdout});
    printf("\n");
}

static void count(const char *name)
{
    struct erg_set *set = erg_set_create(NULL);
    struct erg_reading reading;
    struct erg_error error;

    if (erg_set_add(set, name, &error) == ERGON_OK && erg_set_start(set, &error) == ERGON_OK) {
        for (int round = 0; round < 2; round++) {
            touch_pages(1000);
            erg_set_read_and_reset(set, &reading);
        }
        printf("0\t%d\t%.17g\n", reading.quality, erg_reading_real(&reading));
    } else {
        printf("%d\t%s\n", error.status, error.text);
    }
    erg_set_destroy(set);
}

int main(int argc, char **argv)
{
    bool counts = argc > 1 && strcmp(argv[1], "--count") == 0;

    for (int i = 1 + counts; i < argc; i++)
        (counts ? count : encode)(argv[i]);
    return 0;
}
