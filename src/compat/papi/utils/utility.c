#include "compat/papi/utils/utility.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/text.h"

enum {
    MOST_FLAGS = 24,
    FIRST_CODE = 256 /* getopt's code of a long name is this plus its index */
};

static void complain(const char *before, const char *format, va_list arguments, const char *cause)
{
    char text[PAPI_HUGE_STR_LEN];

    vsnprintf(text, sizeof text, format, arguments);
    fflush(stdout);
    fprintf(stderr, "%s: %s%s%s%s\n", program_invocation_short_name, before, shown(text),
            *cause ? ": " : "", shown(cause));
}

#define COMPLAIN(before, format, cause)             \
    do {                                            \
        va_list arguments;                          \
        va_start(arguments, format);                \
        complain(before, format, arguments, cause); \
        va_end(arguments);                          \
    } while (0)

void fail(const char *format, ...)
{
    COMPLAIN("", format, "");
    exit(1);
}

void fail_usage(const char *format, ...)
{
    COMPLAIN("", format, "");
    fprintf(stderr, "See '%s -h'.\n", program_invocation_short_name);
    exit(2);
}

void require(int result, const char *what, ...)
{
    if (result >= PAPI_OK)
        return;
    const char *cause = PAPI_strerror(result);
    COMPLAIN("cannot ", what, cause ? cause : "");
    exit(1);
}

static _Noreturn void show_help(const char *purpose, const char *operands, const struct flag *flags)
{
    printf("Usage: %s [OPTION...] %s\n\n%s\n\n", program_invocation_short_name,
           operands ? operands : "", purpose);
    for (const struct flag *flag = flags; flag->help; flag++) {
        char letter[] = {'-', flag->letter, flag->name ? ',' : '\0', ' ', '\0'}, form[64];

        erg_format(form, sizeof form, "%s%s%s %s", flag->letter ? letter : "",
                   flag->name ? "--" : "", flag->name ? flag->name : "",
                   flag->value ? flag->value : "");
        printf("  %-16s %s\n", form, flag->help);
    }
    printf("  %-16s %s\n", "-h, --help", "show this text");
    exit(finish(0));
}

char **parse_flags(int argc, char **argv, const char *purpose, const char *operands,
                   const struct flag *flags)
{
    struct option longs[MOST_FLAGS + 2] = {{"help", no_argument, NULL, 'h'}}, *next = longs + 1;
    char letters[2 * MOST_FLAGS + 3] = ":h", *letter = letters + 2;
    int code;

    for (int i = 0; i < MOST_FLAGS && flags[i].help; i++) {
        if (flags[i].name)
            *next++ = (struct option){flags[i].name, flags[i].value != NULL, NULL, FIRST_CODE + i};
        if (flags[i].letter)
            *letter++ = flags[i].letter;
        if (flags[i].letter && flags[i].value)
            *letter++ = ':';
    }
    while ((code = getopt_long_only(argc, argv, letters, longs, NULL)) != -1) {
        if (code == 'h')
            show_help(purpose, operands, flags);
        if (code == ':')
            fail_usage("%s needs a value", argv[optind - 1]);
        if (code == '?' && optopt > 0 && optopt < FIRST_CODE)
            fail_usage("there is no option -%c", optopt);
        if (code == '?')
            fail_usage("there is no option %s", argv[optind - 1]);
        for (int i = 0; flags[i].help; i++) {
            if (code == FIRST_CODE + i || code == flags[i].letter)
                *flags[i].to = flags[i].value ? optarg : "";
        }
    }
    /* PAPI's test scripts pass this word to every program. */
    if (optind < argc && strcmp(argv[optind], "TESTS_QUIET") == 0)
        optind++;
    if (optind < argc && !operands)
        fail_usage("'%s' is not an option", argv[optind]);
    return argv + optind;
}

int flag_number(char letter, const char *text, int otherwise, int least, int most)
{
    uint64_t number;

    if (!text)
        return otherwise;
    if (!erg_parse_u64(text, &number) || number < (uint64_t)least || number > (uint64_t)most)
        fail_usage("-%c is '%s', but must be a number from %d to %d", letter, text, least, most);
    return (int)number;
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(ERG_MAX(count, 1), size);

    if (!memory)
        fail("out of memory");
    return memory;
}

void start_papi(void)
{
    require(PAPI_library_init(PAPI_VER_CURRENT), "start PAPI");
}

int finish(int status)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("cannot write the output: %s", strerror(errno));
    return status;
}

const char *shown(const char *text)
{
    static char results[8][4 * PAPI_HUGE_STR_LEN];
    static unsigned next;
    char *result = results[next++ % ERG_COUNT(results)];

    erg_printable(result, sizeof results[0], text);
    return result;
}

void print_rule(char character, int width)
{
    while (width-- > 0)
        putchar(character);
    putchar('\n');
}

const PAPI_hw_info_t *hardware_info(void)
{
    const PAPI_hw_info_t *info = PAPI_get_hardware_info();

    if (!info)
        fail("PAPI cannot describe this machine");
    return info;
}

static ERG_PRINTF(2, 3) void print_fact(const char *label, const char *format, ...)
{
    char text[PAPI_HUGE_STR_LEN];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    printf("%-25s: %s\n", label, shown(text));
}

static void print_processor(const PAPI_hw_info_t *info)
{
    print_fact("Vendor string and code", "%s (%d, 0x%x)", info->vendor_string, info->vendor,
               info->vendor);
    print_fact("Model string and code", "%s (%d, 0x%x)", info->model_string, info->model,
               info->model);
    print_fact("CPU revision", "%f", info->revision);
    if (info->cpuid_family > 0)
        print_fact("CPUID", "Family/Model/Stepping %d/%d/%d, 0x%02x/0x%02x/0x%02x",
                   info->cpuid_family, info->cpuid_model, info->cpuid_stepping, info->cpuid_family,
                   info->cpuid_model, info->cpuid_stepping);
    const struct {
        const char *label;
        int number;
    } numbers[] = {
        {"CPU Max MHz", info->cpu_max_mhz},    {"CPU Min MHz", info->cpu_min_mhz},
        {"Total cores", info->totalcpus},      {"SMT threads per core", info->threads},
        {"Cores per socket", info->cores},     {"Sockets", info->sockets},
        {"Cores per NUMA region", info->ncpu}, {"NUMA regions", info->nnodes},
    };
    for (size_t i = 0; i < ERG_COUNT(numbers); i++)
        print_fact(numbers[i].label, numbers[i].number > 0 ? "%d" : "unknown", numbers[i].number);
    print_fact("Running in a VM", "%s", info->virtualized ? "yes" : "no");
    if (info->virtualized)
        print_fact("VM Vendor", "%s", info->virtual_vendor_string);
}

void print_header(const char *title)
{
    const PAPI_component_info_t *cpu = PAPI_get_component_info(0);
    struct utsname system;

    puts(title);
    print_rule('-', 80);
    print_fact("PAPI version", "%d.%d.0.0", PAPI_VERSION_MAJOR(PAPI_VERSION),
               PAPI_VERSION_MINOR(PAPI_VERSION));
    if (uname(&system) == 0)
        print_fact("Operating system", "%s %s", system.sysname, system.release);
    print_processor(hardware_info());
    print_fact("Number Hardware Counters", "%d", cpu ? cpu->num_cntrs : 0);
    print_fact("Max Multiplex Counters", "%d", cpu ? cpu->num_mpx_cntrs : 0);
    print_fact("Fast counter read (rdpmc)", "%s", cpu && cpu->fast_counter_read ? "yes" : "no");
    print_rule('-', 80);
    putchar('\n');
}
