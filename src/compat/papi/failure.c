#include "compat/papi/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "compat/papi/threads.h"

PAPI_debug_option_t erg_papi_debug;

static const char *const meanings[PAPI_NUM_ERRORS] = {
    [-PAPI_OK] = "Success",
    [-PAPI_EINVAL] = "Bad argument",
    [-PAPI_ENOMEM] = "Out of memory",
    [-PAPI_ESYS] = "The operating system refused",
    [-PAPI_ECMP] = "The component cannot do this",
    [-PAPI_ECLOST] = "The counters were taken away",
    [-PAPI_EBUG] = "Fault in the library",
    [-PAPI_ENOEVNT] = "The event is not available",
    [-PAPI_ECNFLCT] = "The event does not fit beside the others",
    [-PAPI_ENOTRUN] = "The event set is stopped",
    [-PAPI_EISRUN] = "The event set is running",
    [-PAPI_ENOEVST] = "No event set has this handle",
    [-PAPI_ENOTPRESET] = "No preset has this code",
    [-PAPI_ENOCNTR] = "The machine has no counters",
    [-PAPI_EMISC] = "Unclassified failure",
    [-PAPI_EPERM] = "This user is not permitted",
    [-PAPI_ENOINIT] = "Out of order with PAPI_library_init",
    [-PAPI_ENOCMP] = "No such component",
    [-PAPI_ENOSUPP] = "Unsupported here",
    [-PAPI_ENOIMPL] = "The library lacks this feature",
    [-PAPI_EBUF] = "The buffer is too small",
    [-PAPI_EINVAL_DOM] = "Bad counting domain",
    [-PAPI_EATTR] = "An attribute of the event is wrong or absent",
    [-PAPI_ECOUNT] = "More events or attributes than fit",
    [-PAPI_ECOMBO] = "These features exclude each other",
    [-PAPI_ECMP_DISABLED] = "The event's component is turned off",
    [-PAPI_EDELAY_INIT] = "The component starts at its first use",
    [-PAPI_EMULPASS] = "The event needs more than one run",
    [-PAPI_PARTIAL] = "A part of the component is turned off",
};

static void word(struct erg_papi_failure *failure, const char *cause)
{
    int length = snprintf(failure->text, sizeof failure->text, "%s%s", meanings[-failure->code],
                          *cause ? ": " : "");

    erg_printable(failure->text + length, sizeof failure->text - length, cause);
}

static struct erg_papi_failure *keep(int code, const char *cause)
{
    struct erg_papi_thread *thread = erg_papi_thread();

    if (!thread)
        return NULL;
    thread->failure.code = code;
    thread->failure.unknown_name[0] = '\0';
    word(&thread->failure, cause);
    return &thread->failure;
}

int erg_papi_answer(int code)
{
    keep(code, "");
    return code;
}

void erg_papi_note_failure(int code, const char *format, ...)
{
    char cause[1024] = "";
    int saved = errno;
    va_list arguments;

    va_start(arguments, format);
    if (format)
        vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const struct erg_papi_failure *failure = keep(code, cause);
    if (erg_papi_debug.level != PAPI_QUIET && erg_papi_debug.handler)
        erg_papi_debug.handler(code);
    else if (erg_papi_debug.level != PAPI_QUIET && failure)
        erg_say("PAPI error %d: %s", code, failure->text);
    errno = saved;
}

static int code_of(ergon_status_t status)
{
    switch (status) {
    case ERGON_INVALID:
        return PAPI_EINVAL;
    case ERGON_NOT_FOUND:
    case ERGON_UNAVAILABLE:
        return PAPI_ENOEVNT;
    case ERGON_DENIED:
        return PAPI_EPERM;
    case ERGON_CONFLICT:
        return PAPI_ECNFLCT;
    case ERGON_BAD_STATE:
        return PAPI_ENOTRUN;
    case ERGON_NO_MEMORY:
        return PAPI_ENOMEM;
    default:
        return PAPI_ESYS;
    }
}

int erg_papi_result(ergon_status_t status, const struct erg_error *error)
{
    if (status == ERGON_OK)
        return PAPI_OK;
    int code = code_of(status);
    return erg_papi_fail(code, "%s", error->text);
}

/* Tools probe many names and ignore the failures, so the search for a close one waits. */
int erg_papi_lookup_result(ergon_status_t status, const struct erg_error *error, const char *name)
{
    int code = erg_papi_result(status, error);

    if (status == ERGON_NOT_FOUND && erg_papi_self)
        erg_copy(erg_papi_self->failure.unknown_name, ERG_EVENT_NAME_MAX, name);
    return code;
}

static void suggest(struct erg_papi_failure *failure)
{
    struct erg_event event;
    struct erg_error error;
    int saved = errno;

    if (erg_event_find(failure->unknown_name, &event, &error) == ERGON_NOT_FOUND)
        word(failure, error.text);
    failure->unknown_name[0] = '\0';
    errno = saved;
}

char *PAPI_strerror(int code)
{
    struct erg_papi_failure *failure = erg_papi_self ? &erg_papi_self->failure : NULL;

    if (code > 0 || code <= -PAPI_NUM_ERRORS)
        return NULL;
    if (code == PAPI_OK || !failure || failure->code != code)
        return (char *)meanings[-code];
    if (failure->unknown_name[0])
        suggest(failure);
    return failure->text;
}

void PAPI_perror(const char *prefix)
{
    const char *text = PAPI_strerror(erg_papi_self ? erg_papi_self->failure.code : PAPI_OK);

    fprintf(stderr, "%s%s%s\n", prefix ? prefix : "", prefix && *prefix ? ": " : "", text);
}
