#include "doctor/doctor.h"

#include <stdarg.h>
#include <stdio.h>

void erg_doctor_say(erg_verdict_visitor *visit, const char *name, enum erg_verdict verdict,
                    const char *format, ...)
{
    char text[2048];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    visit(name, verdict, text);
}
