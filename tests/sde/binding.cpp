// Publishes through sde_lib.hpp, and prints what a tool reads.
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <sde_lib.hpp>

extern "C" int sde_ti_name_to_code(const char *name, uint32_t *code);
extern "C" int sde_ti_read_counter(uint32_t code, long long *value);

static long long value_of(const char *name)
{
    long long value = -1;
    uint32_t code = 0;

    sde_ti_name_to_code(name, &code);
    sde_ti_read_counter(code, &value);
    return value;
}

static int square(const int *number)
{
    return *number * *number;
}

int main()
{
    static std::size_t bytes = 12;
    static const int side = 5;
    static short unfit;
    papi_sde::PapiSde sde("Cpp");
    std::unique_ptr<papi_sde::PapiSde::CreatedCounter> steps(sde.create_counter("steps", 0));
    std::unique_ptr<papi_sde::PapiSde::Recorder> series(
        sde.create_recorder("series", sizeof(int), papi_sde_compare_int));
    std::unique_ptr<papi_sde::PapiSde::CountingSet> set(sde.create_counting_set("set"));

    sde.register_counter("bytes", PAPI_SDE_INSTANT, bytes);
    sde.register_counter_cb("area", PAPI_SDE_INSTANT, square, side);
    sde.add_counter_to_group("bytes", "sum", PAPI_SDE_SUM);
    sde.add_counter_to_group("area", "sum", PAPI_SDE_SUM);
    --(++(++*steps) += 10U);
    for (int element : {4, 4, 4, 9}) {
        series->record(element);
        set->insert(element, 0);
    }
    set->remove(sizeof(int), 9, 0);
    auto *list = reinterpret_cast<cset_list_object_t *>(value_of("Cpp::set"));

    printf("steps %lld sum %lld series %lld set %u %d\n", value_of("Cpp::steps"),
           value_of("Cpp::sum"), value_of("Cpp::series:CNT"), list->count, list->next == nullptr);
    printf("refused %d %d %d %d\n", sde.register_counter("unfit", 0, unfit),
           sde.register_counter("side", PAPI_SDE_RW, side), series->record(1.0),
           sde.create_counter("series", 0) == nullptr);
    free(list->ptr);
    free(list);
}
