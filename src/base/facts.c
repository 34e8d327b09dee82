#include "base/facts.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

void erg_facts_add(struct erg_facts *facts, const char *format, ...)
{
    size_t used = strlen(facts->text);
    char fact[sizeof facts->text];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(fact, sizeof fact, format, arguments);
    va_end(arguments);
    erg_format(facts->text + used, sizeof facts->text - used, "%s%s", used ? ", " : "", fact);
}
