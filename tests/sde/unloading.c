/* Libraries that go away without a word. */
#include "sde/plugin.h"
#include "sde/watch.h"

static void an_unloaded_library_leaves_its_last_values(void **state)
{
    struct erg_sde_watch *steps = watch("Plugin::steps"), *both = watch("Plugin::both");
    struct erg_sde_watch *progress = watch("Plugin::progress"),
                         *min = watch("Plugin::residual:MIN");
    struct erg_sde_watch *callback = watch("Plugin::callback");

    (void)state;
    for (int load = 1; load <= 3; load++) {
        void *plugin = plugin_load(PLUGIN);

        plugin_run(plugin, 4);
        if (load == 1)
            assert_count(callback, 4);
        assert_int_equal(dlclose(plugin), 0);
        assert_null(dlopen(PLUGIN, RTLD_NOW | RTLD_NOLOAD));
        assert_count(steps, 4 * load);
        assert_count(both, 44 * load);
        assert_real(progress, 2);
        assert_real(min, 0.25);
        assert_non_null(value_of(callback).cause);
        assert_null(copy_of("Plugin::pairs:MED"));
    }
}

static void both_sonames_share_one_registry(void **state)
{
    static const char *const names[] = {"/libsde.so", "/libsde.so.1"};
    char path[4096];

    (void)state;
    for (size_t i = 0; i < ERG_COUNT(names); i++) {
        snprintf(path, sizeof path, "%s%s", LIBRARIES, names[i]);
        void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

        assert_non_null(library);
        assert_ptr_equal(dlsym(library, "papi_sde_init"), papi_sde_init);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unloaded_library_leaves_its_last_values),
        cmocka_unit_test(both_sonames_share_one_registry),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
