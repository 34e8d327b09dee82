#include "fixture.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "counters/source.h"

struct fake fake;

enum {
    COUNT,
    REAL,
    LEVEL,
    LIMIT,
    FLAKY
};

static bool list(erg_event_visitor *visit, void *context)
{
    static const struct erg_event events[] = {
        {.name = "count", .description = "Things", .unit = "things", .code = {COUNT}},
        {.name = "real", .is_real = true, .code = {REAL}},
        {.name = "level", .is_level = true, .code = {LEVEL}},
        {.name = "limit", .is_level = true, .is_writable = true, .code = {LIMIT}},
        {.name = "flaky", .code = {FLAKY}},
    };

    for (size_t i = 0; i < ERG_COUNT(events); i++) {
        if (!visit(&events[i], context))
            return false;
    }
    return true;
}

static ergon_status_t add(struct erg_batch *batch, struct erg_counter *counter,
                          struct erg_error *error)
{
    (void)batch, (void)counter, (void)error;
    return ERGON_OK;
}

static void read_fakes(struct erg_batch *batch)
{
    const long long integers[] = {
        [COUNT] = fake.count, [LEVEL] = fake.level, [LIMIT] = fake.limit, [FLAKY] = fake.count};

    for (struct erg_counter *counter = batch->counters; counter; counter = counter->next) {
        counter->sample.value.integer = integers[counter->event.code[0]];
        if (counter->event.code[0] == REAL)
            counter->sample.value.real = fake.real;
        if (counter->event.code[0] == FLAKY && fake.is_flaky_gone)
            erg_counter_unavailable(counter, "the sensor fell off");
    }
}

static ergon_status_t write_limit(struct erg_counter *counter, union erg_number value,
                                  struct erg_error *error)
{
    (void)counter, (void)error;
    fake.limit = value.integer;
    return ERGON_OK;
}

void register_fake(void)
{
    static const struct erg_source source = {.name = "fake",
                                             .description = "Made up",
                                             .list = list,
                                             .add = add,
                                             .read = read_fakes,
                                             .write = write_limit};

    fake = (struct fake){0};
    erg_source_register(&source, NULL);
}

int start_library(void **state)
{
    (void)state;
    register_fake();
    return PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT;
}

int end_library(void **state)
{
    (void)state;
    PAPI_shutdown();
    return PAPI_is_initialized();
}

void need_perf(void)
{
    struct erg_error error;

    if (erg_source_probe(erg_source_at(0), &error) != ERGON_OK) {
        printf("%s\n", error.text);
        skip();
    }
}

int set_of(const char *name, ...)
{
    int set = PAPI_NULL, result;
    va_list names;

    assert_ok(PAPI_create_eventset(&set));
    va_start(names, name);
    for (result = PAPI_OK; name && result == PAPI_OK; name = va_arg(names, const char *))
        result = PAPI_add_named_event(set, name);
    va_end(names);
    if (result != PAPI_OK)
        fail_msg("%s", PAPI_strerror(result));
    return set;
}

int code_of(const char *name)
{
    int code = 0;

    assert_ok(PAPI_event_name_to_code(name, &code));
    return code;
}

double as_real(long long bits)
{
    return ((union erg_number){.integer = bits}).real;
}

/* The sanitizer's shadow pages would fault too. */
__attribute__((no_sanitize("address"))) void touch_pages(int count)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size = count * page;
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise(pages, size, MADV_NOHUGEPAGE);
    for (size_t offset = 0; offset < size; offset += page)
        ((volatile char *)pages)[offset] = 1;
    munmap(pages, size);
}

void spin_ms(int ms)
{
    uint64_t end = erg_clock_ns(CLOCK_THREAD_CPUTIME_ID) + ms * 1000000ULL;

    while (erg_clock_ns(CLOCK_THREAD_CPUTIME_ID) < end) {
        for (volatile int i = 0; i < 100000; i++)
            continue;
    }
}

void assert_contains(const char *text, const char *words)
{
    if (!text || !strstr(text, words))
        fail_msg("'%s' lacks '%s'", text, words);
}
