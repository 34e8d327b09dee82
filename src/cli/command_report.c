/* ergon report: shows a result. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "report/report.h"
#include "session/session.h"

typedef ergon_status_t writer(FILE *out, const char *result, struct erg_job *job,
                              struct erg_error *error);

static writer *find_writer(const struct erg_usage *usage, const char *format)
{
    static const struct {
        const char *name;
        writer *write;
    } formats[] = {{"text", erg_report_text}, {"json", erg_report_json}};
    struct erg_suggestion suggestion = {.typed = format};

    for (size_t i = 0; i < ERG_COUNT(formats); i++) {
        if (strcasecmp(format, formats[i].name) == 0)
            return formats[i].write;
        erg_suggest_offer(&suggestion, formats[i].name);
    }
    erg_usage_error(usage, "the format is text or json, not '%s'%s", format,
                    erg_suggest_hint(&suggestion));
}

static ergon_status_t write_report(writer *write, FILE *out, const char *result,
                                   struct erg_error *error)
{
    struct erg_job job;
    ergon_status_t status = write(out, result, &job, error);

    if (status != ERGON_OK)
        return status;
    ERG_MAP_EACH (const struct erg_remark, link, job.damage)
        erg_say("%s; the report goes without it", (*link)->key.text);
    erg_job_free(&job);
    return ERGON_OK;
}

/* Opens its file at the first write, so that a result which cannot be read costs no old report. */
struct lazy_file {
    const char *path;
    FILE *file;
    int error;
};

static ssize_t write_lazily(void *cookie, const char *data, size_t size)
{
    struct lazy_file *lazy = cookie;

    if (!lazy->file && !lazy->error)
        lazy->file = fopen(lazy->path, "we");
    if (!lazy->error && (!lazy->file || fwrite(data, 1, size, lazy->file) != size))
        lazy->error = errno;
    return (ssize_t)size;
}

static bool is_measurement_file(const char *path)
{
    char start[sizeof "SQLite format"];
    struct stat file;

    return stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
           erg_read_file(path, start, sizeof start) > 0 &&
           (erg_starts_with(start, "SQLite format") || erg_starts_with(start, "ergon run\n"));
}

static ergon_status_t write_report_to(writer *write, const char *path, const char *result,
                                      struct erg_error *error)
{
    struct lazy_file lazy = {.path = path};

    if (is_measurement_file(path))
        return erg_fail(error, ERGON_CONFLICT, "%s holds measurements, and is not overwritten",
                        path);

    FILE *out = erg_must(fopencookie(&lazy, "w", (cookie_io_functions_t){.write = write_lazily}));
    ergon_status_t status = write_report(write, out, result, error);
    fclose(out);
    if (lazy.file && fclose(lazy.file) != 0 && !lazy.error)
        lazy.error = errno;
    errno = lazy.error;
    return status == ERGON_OK && lazy.error ? erg_fail_errno(error, "cannot write %s", path)
                                            : status;
}

int erg_command_report(int argc, char **argv)
{
    const char *format = "text", *output = NULL;
    const struct erg_usage usage = {
        .command = "report",
        .operands = "RESULT",
        .purpose = "Show a result. On a node of the run, it is first brought up to date, or "
                   "recovered\nif the run was killed.",
        .options =
            (const struct erg_option[]){
                {"format", 0, "FORMAT", "text (the default) or json", .to = &format},
                {"output", 'o', "FILE", "write there, not to standard output", .to = &output},
                {0},
            },
    };
    int first = erg_parse_options(&usage, argc, argv);
    struct erg_error error;

    if (argc - first != 1)
        erg_usage_error(&usage, "name one result");
    writer *write = find_writer(&usage, format);
    if (erg_session_sync(argv[first], &error) != ERGON_OK)
        erg_say("the result may be out of date: %s", error.text);
    if ((output ? write_report_to(write, output, argv[first], &error)
                : write_report(write, stdout, argv[first], &error)) == ERGON_OK)
        return ERG_EXIT_OK;
    erg_say("%s", error.text);
    return ERG_EXIT_FAILURE;
}
