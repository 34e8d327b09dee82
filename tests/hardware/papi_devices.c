/* PAPI's device queries, on a machine that hwloc makes up. */
#include <ergon_hardware.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/unit.h"

static void *first(void)
{
    void *type = NULL;

    assert_int_equal(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__FIRST, &type), PAPI_OK);
    return type;
}

static void enumeration_filters_and_starts_again(void **state)
{
    void *type;
    int id;

    (void)state;
    for (int round = 0; round < 2; round++) {
        int seen = 0;

        while (PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__CPU | PAPI_DEV_TYPE_ENUM__ROCM, &type) == 0) {
            assert_int_equal(PAPI_get_dev_type_attr(type, PAPI_DEV_TYPE_ATTR__INT_PAPI_ID, &id), 0);
            seen = 10 * seen + id + 1;
        }
        assert_int_equal(seen, 13);
        assert_null(type);
    }
}

static void cpu_attributes(void **state)
{
    static const struct {
        PAPI_dev_attr_e attribute;
        int index, result;
        unsigned value;
    } cases[] = {
        {PAPI_DEV_ATTR__CPU_UINT_SOCKET_COUNT, 0, PAPI_OK, 2},
        {PAPI_DEV_ATTR__CPU_UINT_CORE_COUNT, 0, PAPI_OK, 3},
        {PAPI_DEV_ATTR__CPU_UINT_THREAD_COUNT, 0, PAPI_OK, 12},
        {PAPI_DEV_ATTR__CPU_UINT_L2U_CACHE_SIZE, 0, PAPI_OK, 65536},
        {PAPI_DEV_ATTR__CPU_UINT_L2U_CACHE_LINE_COUNT, 0, PAPI_OK, 1024},
        {PAPI_DEV_ATTR__CPU_UINT_L2U_CACHE_ASSOC, 0, PAPI_ENOSUPP, 0},
        {PAPI_DEV_ATTR__CPU_UINT_L3U_CACHE_SIZE, 0, PAPI_OK, 0},
        {PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE, 1, PAPI_OK, 8192},
        {PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE, 2, PAPI_EINVAL, 0},
        {PAPI_DEV_ATTR__CPU_UINT_THR_PER_NUMA, 1, PAPI_OK, 6},
        {PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY, 6, PAPI_OK, 1},
        {PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY, 12, PAPI_EINVAL, 0},
        {PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY, -1, PAPI_EINVAL, 99},
        {PAPI_DEV_ATTR__CUDA_UINT_WARP_SIZE, 0, PAPI_ENOSUPP, 99},
    };

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        unsigned value = 99;

        assert_int_equal(PAPI_get_dev_attr(first(), cases[i].index, cases[i].attribute, &value),
                         cases[i].result);
        assert_int_equal(value, cases[i].value);
    }
}

static void bad_arguments(void **state)
{
    const PAPI_dev_attr_e name = PAPI_DEV_ATTR__CUDA_CHAR_DEVICE_NAME;
    const char *text;
    void *gpus;

    (void)state;
    assert_int_equal(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, NULL), PAPI_EINVAL);
    assert_int_equal(PAPI_enum_dev_type(64, &gpus), PAPI_EINVAL);
    assert_int_equal(PAPI_get_dev_type_attr(&text, PAPI_DEV_TYPE_ATTR__CHAR_NAME, &text),
                     PAPI_EINVAL);
    assert_int_equal(PAPI_get_dev_type_attr(first(), 77, &text), PAPI_ENOSUPP);
    assert_int_equal(PAPI_get_dev_attr(NULL, 0, name, &text), PAPI_EINVAL);
    assert_int_equal(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__CUDA, &gpus), PAPI_OK);
    assert_int_equal(PAPI_get_dev_attr(gpus, 0, name, NULL), PAPI_EINVAL);
    assert_int_equal(PAPI_get_dev_attr(gpus, 0, name, &text), PAPI_EINVAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(enumeration_filters_and_starts_again),
        cmocka_unit_test(cpu_attributes),
        cmocka_unit_test(bad_arguments),
    };

    setenv("HWLOC_SYNTHETIC", "pack:2 numa:1(memory=8589934592) l2:3(size=65536) core:1 pu:2", 1);
    if (PAPI_library_init(PAPI_VER_CURRENT) != (int)PAPI_VER_CURRENT)
        return 1;
    if (ergon_hardware_problem()) {
        puts(ergon_hardware_problem());
        return TEST_SKIPPED;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
