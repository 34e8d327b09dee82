/* A library with one event of each kind, which never unregisters them. */
#include <sde_lib.h>

void plugin_start(void);
void plugin_work(int steps);

static long long steps_done;
static double progress;
static void *created, *residuals, *pairs, *sizes;

static long long read_steps(void *unused)
{
    (void)unused;
    return steps_done;
}

static int compare_pairs(const void *left, const void *right)
{
    return papi_sde_compare_int(left, right);
}

static papi_handle_t publish(const papi_sde_fptr_struct_t *sde, double *level)
{
    papi_handle_t library = sde->init("Plugin");

    sde->register_counter(library, "steps", PAPI_SDE_DELTA, PAPI_SDE_long_long, &steps_done);
    sde->describe_counter(library, "steps", "Steps taken so far");
    sde->register_counter(library, "progress", PAPI_SDE_INSTANT, PAPI_SDE_double, level);
    sde->register_counter_cb(library, "callback", 0, PAPI_SDE_long_long, read_steps, NULL);
    sde->create_counter(library, "created", PAPI_SDE_DELTA, &created);
    sde->create_recorder(library, "residual", sizeof(double), papi_sde_compare_double, &residuals);
    sde->create_recorder(library, "pairs", sizeof(int[2]), compare_pairs, &pairs);
    sde->create_counting_set(library, "sizes", &sizes);
    sde->add_counter_to_group(library, "steps", "both", PAPI_SDE_SUM);
    sde->add_counter_to_group(library, "created", "both", PAPI_SDE_SUM);
    return library;
}

papi_handle_t papi_sde_hook_list_events(papi_sde_fptr_struct_t *functions)
{
    return publish(functions, NULL);
}

void plugin_start(void)
{
    papi_sde_fptr_struct_t functions;

    POPULATE_SDE_FPTR_STRUCT(functions);
    publish(&functions, &progress);
}

void plugin_work(int steps)
{
    for (int i = 0; i < steps; i++) {
        double residual = 1.0 / (double)++steps_done;
        int pair[2] = {i % 3, i};

        progress += 0.5;
        papi_sde_inc_counter(created, 10);
        papi_sde_record(residuals, sizeof residual, &residual);
        papi_sde_record(pairs, sizeof pair, pair);
        papi_sde_counting_set_insert(sizes, sizeof pair, sizeof(int), pair, 0);
    }
}
