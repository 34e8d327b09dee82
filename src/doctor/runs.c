/* What `ergon run` needs: its own parts, a folder for segments, a clock, MPI modules and hwloc. */
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/install.h"
#include "base/settings.h"
#include "base/text.h"
#include "doctor/doctor.h"
#include "hardware/hardware.h"
#include "session/folder.h"
#include "session/launcher.h"

#define ANOTHER_FOLDER "export ERGON_TMPDIR=FOLDER, with a node-local one"

static void try_install(erg_verdict_visitor *visit)
{
    static const struct {
        const char *file;
        int access;
    } parts[] = {{"libexec/ergon-collect", X_OK}, {"lib/ergon/libergon-preload.so", R_OK}};
    char path[PATH_MAX];

    for (size_t i = 0; i < ERG_COUNT(parts); i++) {
        if (access(erg_install_path(path, parts[i].file), parts[i].access) != 0) {
            erg_doctor_say(visit, "install", ERG_STOPS_RUNS, "%s: %s; install Ergon again", path,
                           strerror(errno));
            return;
        }
    }
    visit("install", ERG_WORKS, erg_install_path(path, ""));
}

/* Segments are files that grow by fallocate and are mapped shared. */
static ergon_status_t try_segment(const char *folder, struct erg_error *error)
{
    enum {
        SIZE = 256 << 10
    };
    char path[PATH_MAX];
    int fd =
        open(erg_path_join(path, folder, "trial"), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    void *memory = MAP_FAILED;

    if (fd >= 0 && (errno = posix_fallocate(fd, 0, SIZE)) == 0)
        memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    ergon_status_t status =
        memory == MAP_FAILED ? erg_fail_errno(error, "cannot map a new file") : ERGON_OK;
    if (memory != MAP_FAILED)
        munmap(memory, SIZE);
    erg_close(fd);
    unlink(path);
    return status;
}

static const char *network_file_system(const struct statfs *space)
{
    static const struct {
        uint32_t magic;
        const char *name;
    } systems[] = {{0x6969, "NFS"},        {0x0bd00bd0, "Lustre"}, {0x47504653, "GPFS"},
                   {0x19830326, "BeeGFS"}, {0x00c36400, "CephFS"}, {0xaad7aaea, "PanFS"}};

    for (size_t i = 0; i < ERG_COUNT(systems); i++) {
        if ((uint32_t)space->f_type == systems[i].magic)
            return systems[i].name;
    }
    return NULL;
}

static void judge_store(erg_verdict_visitor *visit, const char *store)
{
    struct statfs space = {0};

    statfs(store, &space);
    const char *network = network_file_system(&space);
    double free_mib = (double)space.f_bavail * (double)space.f_bsize / (1 << 20);
    double limit_mib = erg_setting_number(ERG_SETTING_MEMORY_LIMIT);
    if (network)
        erg_doctor_say(visit, "segment folder", ERG_WORKS_PARTLY,
                       "%s is on %s, where recording is slow; " ANOTHER_FOLDER, store, network);
    else if (space.f_blocks > 0 && free_mib < limit_mib)
        erg_doctor_say(visit, "segment folder", ERG_WORKS_PARTLY,
                       "%s has %.0f MiB free, less than the %.0f MiB that one process may use, so "
                       "detail may be folded; " ANOTHER_FOLDER,
                       store, free_mib, limit_mib);
    else
        visit("segment folder", ERG_WORKS, store);
}

static void try_folder(erg_verdict_visitor *visit)
{
    struct erg_error error;
    char folder[PATH_MAX];

    if (erg_folder_make(erg_random_id(), folder, &error) != ERGON_OK) {
        visit("segment folder", ERG_STOPS_RUNS, error.text);
        return;
    }
    ergon_status_t status = try_segment(folder, &error);
    rmdir(folder);
    *strrchr(folder, '/') = '\0';
    if (status == ERGON_OK)
        judge_store(visit, folder);
    else
        erg_doctor_say(visit, "segment folder", ERG_STOPS_RUNS, "in %s: %s; " ANOTHER_FOLDER,
                       folder, error.text);
}

static void try_clock(erg_verdict_visitor *visit)
{
    char source[64];

    /* Not under ERGON_SYSROOT: the clock is always that of the machine that runs. */
    erg_read_file("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                  sizeof source);
    erg_trim(source);
    if (erg_clock_counter_is_trusted())
        erg_doctor_say(visit, "clock", ERG_WORKS, "the CPU's counter (%s)", source);
    else if (erg_setting_is(ERG_SETTING_CLOCK, "portable"))
        visit("clock", ERG_WORKS, "clock_gettime, as ERGON_CLOCK asks");
    else if (strcmp(source, "hpet") == 0 || strcmp(source, "acpi_pm") == 0)
        erg_doctor_say(
            visit, "clock", ERG_WORKS_PARTLY,
            "the kernel keeps time by %s, which makes every region slow; see why it gave "
            "up the CPU's counter: sudo dmesg | grep -i tsc",
            source);
    else
        erg_doctor_say(visit, "clock", ERG_WORKS, "clock_gettime (%s)",
                       *source ? source : "the kernel does not name its source");
}

static void try_mpi_modules(erg_verdict_visitor *visit)
{
    static const struct {
        const char *name, *file;
    } modules[] = {{"Open MPI", "lib/ergon/mpi-openmpi.so"}, {"MPICH", "lib/ergon/mpi-mpich.so"}};
    char path[PATH_MAX];

    for (size_t i = 0; i < ERG_COUNT(modules); i++) {
        if (access(erg_install_path(path, modules[i].file), R_OK) == 0)
            visit(modules[i].name, ERG_WORKS, "its module is installed");
        else
            visit(modules[i].name, ERG_IS_OFF,
                  "this install has no module for it; build with that MPI's compiler: cmake "
                  "-DERGON_MPI_COMPILERS=/path/to/mpicc");
    }
}

static void try_hwloc(erg_verdict_visitor *visit)
{
    const struct erg_hardware *hardware = erg_hardware(ERG_HARDWARE_CPUS);

    if (hardware->failure.status == ERGON_OK)
        erg_doctor_say(visit, "hwloc", ERG_WORKS, "sees %" PRId64 " threads", hardware->threads);
    else
        visit("hwloc", ERG_IS_OFF, hardware->failure.text);
}

void erg_doctor_try_runs(erg_verdict_visitor *visit)
{
    try_install(visit);
    try_folder(visit);
    try_clock(visit);
    try_mpi_modules(visit);
    try_hwloc(visit);
}
