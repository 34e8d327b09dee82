/* Recorders and counting sets, against plain arrays. */
#include <math.h>
#include <string.h>

#include "sde/watch.h"

static const struct {
    const char *suffix;
    size_t percent;
} quantiles[] = {{"MIN", 0}, {"Q1", 25}, {"MED", 50}, {"Q3", 75}, {"MAX", 100}};

static void *recorder_of(const char *name, size_t size, int (*compare)(const void *, const void *))
{
    void *recorder = NULL;

    assert_ok(papi_sde_create_recorder(papi_sde_init("L"), name, size, compare, &recorder));
    return recorder;
}

static void a_recorder_is_refilled_after_a_reset(void **state)
{
    void *recorder = recorder_of("refill", sizeof(long long), papi_sde_compare_long_long);
    struct erg_sde_watch *count = watch("L::refill:CNT"), *total = watch("L::refill");

    (void)state;
    for (long long round = 1; round <= 3; round++) {
        for (long long i = 0; i < 3000 * round; i++)
            assert_ok(papi_sde_record(recorder, sizeof i, &(long long){i * round}));
        long long *copy = copy_of("L::refill");

        assert_count(count, 3000 * round);
        for (long long i = 0; i < 3000 * round; i++)
            assert_int_equal(copy[i], i * round);
        free(copy);
        assert_ok(papi_sde_reset_recorder(recorder));
        assert_count(count, 0);
    }
    assert_count(total, 18000);
    assert_non_null(value_of(watch("L::refill:MED")).cause);
    assert_null(copy_of("L::refill:MED"));
}

static void elements_may_have_any_size(void **state)
{
    static const size_t sizes[] = {1, 3, 4, 24, 4095, 4097, 20000};
    static unsigned char bytes[200000];
    uint64_t seed = 2;

    (void)state;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = next_random(&seed);
    for (size_t i = 0; i < ERG_COUNT(sizes); i++) {
        void *recorder = recorder_of("sized", sizes[i], NULL);
        size_t count = sizeof bytes / sizes[i];

        for (size_t j = 0; j < count; j++)
            assert_ok(papi_sde_record(recorder, sizes[i], bytes + j * sizes[i]));
        assert_refused(papi_sde_record(recorder, 8, bytes));
        assert_refused(papi_sde_record(recorder, 0, bytes));
        assert_refused(papi_sde_record(recorder, sizes[i], NULL));
        assert_refused(papi_sde_create_recorder(papi_sde_init("L"), "sized", 8, NULL, NULL));
        void *copy = copy_of("L::sized");

        assert_memory_equal(copy, bytes, count * sizes[i]);
        free(copy);
        assert_non_null(papi_sde_get_counter_handle(papi_sde_init("L"), "sized:CNT"));
        assert_null(papi_sde_get_counter_handle(papi_sde_init("L"), "sized:MED"));
        assert_ok(papi_sde_unregister_counter(papi_sde_init("L"), "sized"));
        assert_refused(papi_sde_record(recorder, sizes[i], bytes));
        assert_null(papi_sde_get_counter_handle(papi_sde_init("L"), "sized:CNT"));
    }
}

static int descending(const void *left, const void *right)
{
    return papi_sde_compare_int(right, left);
}

static void store_as(int type, void *element, int value)
{
    if (type == PAPI_SDE_long_long)
        *(long long *)element = value * 1000000LL;
    else if (type == PAPI_SDE_double)
        *(double *)element = value / 3.0;
    else if (type == PAPI_SDE_float)
        *(float *)element = (float)value / 3;
    else
        *(int *)element = value;
}

static void quantiles_are_those_of_the_sorted_series(void **state)
{
    static const size_t counts[] = {1, 2, 3, 4, 5, 100, 4095, 4096, 8191, 30000};
    int (*const compares[])(const void *, const void *) = {
        papi_sde_compare_long_long, papi_sde_compare_int, papi_sde_compare_double,
        papi_sde_compare_float, descending};
    static _Alignas(double) char sorted[30000 * sizeof(double)];
    char name[32];
    uint64_t seed = 3;

    (void)state;
    for (size_t trial = 0; trial < ERG_COUNT(counts) * 5 * 4; trial++) {
        size_t type = trial % 5, pattern = trial / 5 % 4, count = counts[trial / 20];
        size_t size = type == PAPI_SDE_long_long || type == PAPI_SDE_double ? 8 : 4;
        void *recorder = recorder_of("q", size, compares[type]);

        for (size_t i = 0; i < count; i++) {
            int random = (int)next_random(&seed) - (1 << 30);
            int values[] = {random, random % 2, (int)i, -(int)(i % 64)};

            store_as((int)type, sorted + i * size, values[pattern]);
            assert_ok(papi_sde_record(recorder, size, sorted + i * size));
        }
        qsort(sorted, count, size, compares[type]);
        for (size_t i = 0; i < ERG_COUNT(quantiles); i++) {
            snprintf(name, sizeof name, "L::q:%s", quantiles[i].suffix);
            void *found = copy_of(name);

            assert_memory_equal(
                found, sorted + ERG_MIN(count * quantiles[i].percent / 100, count - 1) * size,
                size);
            free(found);
        }
        assert_ok(papi_sde_unregister_counter(papi_sde_init("L"), "q"));
    }
}

static void a_diverged_series_has_nan_as_its_maximum(void **state)
{
    void *recorder = recorder_of("nan", sizeof(double), papi_sde_compare_double);
    struct erg_sde_watch *min = watch("L::nan:MIN"), *median = watch("L::nan:MED");

    (void)state;
    for (int i = 0; i < 10000; i++)
        assert_ok(papi_sde_record(recorder, sizeof(double), &(double){i < 2000 ? NAN : i}));
    assert_true(isnan(number_of(watch("L::nan:MAX"), true).real));
    assert_ok(papi_sde_unregister_counter(papi_sde_init("L"), "nan"));
    assert_real(min, 2000);
    assert_real(median, 7000);
}

static int always_less(const void *left, const void *right)
{
    (void)left;
    (void)right;
    return -1;
}

static void a_wrong_comparison_still_gives_an_element(void **state)
{
    void *recorder = recorder_of("wrong", sizeof(int), always_less);

    (void)state;
    for (int i = 1; i <= 4100; i++)
        assert_ok(papi_sde_record(recorder, sizeof i, &i));
    int *median = copy_of("L::wrong:MED");

    assert_in_range(*median, 1, 4100);
    assert_non_null(value_of(watch("L::wrong:MED")).cause);
    free(median);
}

enum {
    KEYS = 5000
};

struct element {
    uint32_t key;
    uint32_t payload[8];
};

struct model {
    uint32_t count, first_payload;
};

static void assert_set_is(struct model model[2][KEYS], struct erg_sde_watch *size)
{
    cset_list_object_t *list = copy_of("L::set");
    int listed = 0, expected = 0;

    for (const cset_list_object_t *node = list; node; node = node->next, listed++) {
        const struct element *element = node->ptr;

        assert_int_equal(node->type_size, 8 + element->key % 8 * 4);
        assert_int_equal(node->count, model[node->type_id][element->key].count);
        assert_int_equal(element->payload[0], model[node->type_id][element->key].first_payload);
    }
    for (int i = 0; i < 2 * KEYS; i++)
        expected += model[i / KEYS][i % KEYS].count > 0;
    assert_int_equal(listed, expected);
    assert_count(size, expected);
    free_set(list);
}

static void a_counting_set_counts_like_an_array(void **state)
{
    static struct model model[2][KEYS];
    uint64_t seed = 4;
    void *set;

    (void)state;
    assert_ok(papi_sde_create_counting_set(papi_sde_init("L"), "set", &set));
    struct erg_sde_watch *size = watch("L::set");

    for (uint32_t step = 0; step < 400000; step++) {
        struct element element = {next_random(&seed) % KEYS, {step}};
        uint32_t type = next_random(&seed) % 2, inserts_in_ten = step / 20000 % 2 ? 2 : 6;
        struct model *known = &model[type][element.key];

        if (next_random(&seed) % 10 < inserts_in_ten) {
            assert_ok(
                papi_sde_counting_set_insert(set, 8 + element.key % 8 * 4, 4, &element, type));
            if (known->count++ == 0)
                known->first_payload = step;
        } else {
            assert_ok(papi_sde_counting_set_remove(set, 4, &element.key, type));
            known->count -= known->count > 0;
        }
        if (step % 20000 == 0)
            assert_set_is(model, size);
    }
    assert_refused(papi_sde_counting_set_insert(set, 4, 8, &seed, 0));
    assert_refused(papi_sde_counting_set_insert(set, 8, 0, &seed, 0));
    assert_refused(papi_sde_counting_set_insert(set, SIZE_MAX, 4, &seed, 0));
    assert_refused(papi_sde_counting_set_insert(set, 8, 8, NULL, 0));
    assert_refused(papi_sde_counting_set_remove(set, 0, &seed, 0));
    assert_refused(papi_sde_add_counter_to_group(papi_sde_init("L"), "set", "g", PAPI_SDE_SUM));
    assert_set_is(model, size);
    watch_with("L::set", ERG_SDE_AS_PAPI);
    assert_null(copy_of("L::set"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recorder_is_refilled_after_a_reset),
        cmocka_unit_test(elements_may_have_any_size),
        cmocka_unit_test(quantiles_are_those_of_the_sorted_series),
        cmocka_unit_test(a_diverged_series_has_nan_as_its_maximum),
        cmocka_unit_test(a_wrong_comparison_still_gives_an_element),
        cmocka_unit_test(a_counting_set_counts_like_an_array),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
