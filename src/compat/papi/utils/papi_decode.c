#include <string.h>

#include "compat/papi/utils/events.h"

/* A comma and the field, quoted as RFC 4180 has it. */
static void print_field(const char *text, bool is_prose)
{
    bool quoted = (is_prose && *text) || strpbrk(text, ",\"");

    printf(",%s", quoted ? "\"" : "");
    for (text = shown(text); *text; text++) {
        if (*text == '"')
            putchar('"');
        putchar(*text);
    }
    printf("%s", quoted ? "\"" : "");
}

int main(int argc, char **argv)
{
    const char *only_available = NULL;
    struct walk walk = {.mask = PAPI_PRESET_MASK};
    const PAPI_event_info_t *info = &walk.info;

    parse_flags(
        argc, argv, "Print the definitions of the presets as CSV.", NULL,
        (const struct flag[]){
            {'a', NULL, NULL, "only those that this machine can count", &only_available}, {0}});
    start_papi();
    puts("name,derived,postfix,short_descr,long_descr,note,[native,...]\n");
    while (next_event(&walk)) {
        if (only_available && !info->count)
            continue;
        printf("%s", info->symbol);
        print_field(info->derived, false);
        print_field(info->postfix, false);
        print_field(info->short_descr, true);
        print_field(info->long_descr, true);
        print_field(info->note, true);
        for (unsigned i = 0; i < info->count; i++)
            print_field(info->name[i], false);
        putchar('\n');
    }
    return finish(0);
}
