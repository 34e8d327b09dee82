#include "compat/papi/regions/folder.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

enum {
    MOST_NAMESAKES = 1000,
    /* A rank may start this much later than another of its run has ended. */
    LATEST_RANK_S = 10
};

static char base[PATH_MAX]; /* absolute, since the program may change its directory */
static uint64_t loaded_ns;

__attribute__((constructor)) static void note_load_time(void)
{
    loaded_ns = erg_clock_ns(CLOCK_REALTIME);
}

static bool find_rank(uint64_t *rank)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "ALPS_APP_PE", "PMI_RANK",
                                            "PMIX_RANK", "SLURM_PROCID"};

    for (size_t i = 0; i < ERG_COUNT(variables); i++) {
        const char *value = getenv(variables[i]);

        if (value && erg_parse_u64(value, rank))
            return true;
    }
    return false;
}

/* A namesake's suffix is no number to papi_hl_output_writer, which then numbers the file itself. */
static void name_file(char *path, int namesakes)
{
    uint64_t rank = (uint64_t)getpid();
    char suffix[16] = "";

    find_rank(&rank);
    if (namesakes)
        erg_format(suffix, sizeof suffix, "-%d", namesakes);
    erg_format(path, PATH_MAX, "%s/papi_hl_output/rank_%06llu%s.json", base,
               (unsigned long long)rank, suffix);
}

static bool make_folders(char *path)
{
    char inside[PATH_MAX];

    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    return (mkdir(path, 0777) == 0 || errno == EEXIST) &&
           access(erg_path_join(inside, path, "."), W_OK) == 0;
}

static bool try_base(const char *folder)
{
    char here[PATH_MAX];

    if (*folder == '/')
        erg_copy(base, sizeof base, folder);
    else if (getcwd(here, sizeof here))
        erg_format(base, sizeof base, strcmp(folder, ".") == 0 ? "%s" : "%s/%s", here, folder);
    else
        return false;
    if (*base && make_folders(base))
        return true;
    erg_say("cannot write PAPI's regions to %s: %s", folder, strerror(errno));
    return false;
}

static bool is_of_earlier_run(const char *folder)
{
    char own_file[PATH_MAX];
    struct stat status;
    uint64_t rank;

    if (stat(folder, &status) != 0)
        return false;
    uint64_t changed_ns = status.st_mtim.tv_sec * 1000000000ULL + status.st_mtim.tv_nsec;
    name_file(own_file, 0);
    if (find_rank(&rank) && access(own_file, F_OK) != 0)
        changed_ns += LATEST_RANK_S * 1000000000ULL;
    return changed_ns < loaded_ns || !S_ISDIR(status.st_mode);
}

/* Every rank tries this, and all but the first find the folder gone. */
static void move_aside(const char *folder)
{
    char stamp[32], path[PATH_MAX];
    time_t now = time(NULL);
    struct tm date;

    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &date));
    for (int namesakes = 0; namesakes < MOST_NAMESAKES; namesakes++) {
        erg_format(path, sizeof path, namesakes ? "%s-%s-%d" : "%s-%s", folder, stamp, namesakes);
        if (access(path, F_OK) != 0 && (rename(folder, path) == 0 || errno == ENOENT))
            return;
    }
}

const char *erg_papi_folder_prepare(void)
{
    const char *wished = getenv("PAPI_OUTPUT_DIRECTORY"), *temporary = getenv("TMPDIR");
    char folder[PATH_MAX];

    if (*base)
        return base; /* a forked child */
    /* Better to learn of a bad place now, and to write elsewhere, than to lose a long run. */
    if (!try_base(wished && *wished ? wished : ".") &&
        ((wished && *wished && try_base(".")) || try_base(temporary ? temporary : "/tmp")))
        erg_say("PAPI's regions go to %s/papi_hl_output instead", base);
    if (is_of_earlier_run(erg_path_join(folder, base, "papi_hl_output")))
        move_aside(folder);
    return base;
}

/* Only link refuses to replace a file on every file system, but some have no links. */
static bool publish(const char *temporary, char *path)
{
    for (int namesakes = 0; namesakes < MOST_NAMESAKES; namesakes++) {
        name_file(path, namesakes);
        if (link(temporary, path) == 0)
            return true;
        if (errno != EEXIST && access(path, F_OK) != 0)
            return rename(temporary, path) == 0;
    }
    return false;
}

const char *erg_papi_folder_write(void (*fill)(FILE *file, void *context), void *context)
{
    static char path[PATH_MAX];
    char temporary[PATH_MAX];

    /* Outside the folder, every file of which PAPI's tools read. */
    erg_format(temporary, sizeof temporary, "%s/.papi_hl_output.%d.%llu", base, (int)getpid(),
               (unsigned long long)erg_now_ns());
    FILE *file = make_folders((char *)erg_path_join(path, base, "papi_hl_output"))
                     ? fopen(temporary, "wxe")
                     : NULL;
    bool is_written = file;
    if (file) {
        /* A file that is too large must not turn the program's exit status into a signal. */
        struct sigaction before;

        sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, &before);
        fill(file, context);
        is_written = !ferror(file);
        is_written = fclose(file) == 0 && is_written && publish(temporary, path);
        sigaction(SIGXFSZ, &before, NULL);
    }
    if (!is_written)
        erg_say("cannot write PAPI's regions to %s/papi_hl_output: %s", base, strerror(errno));
    unlink(temporary);
    return is_written ? path : NULL;
}
