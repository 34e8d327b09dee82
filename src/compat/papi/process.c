/* The program's own code and memory. */
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "compat/papi/failure.h"
#include "compat/papi/library.h"

static void cover(vptr_t *start, vptr_t *end, uintptr_t from, uintptr_t to)
{
    if (!*start || from < (uintptr_t)*start)
        *start = (vptr_t)from;
    if (to > (uintptr_t)*end)
        *end = (vptr_t)to;
}

static void map_segments(const struct dl_phdr_info *object, PAPI_address_map_t *map)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);

    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        uintptr_t filled = start + segment->p_filesz, end = start + segment->p_memsz;

        if (segment->p_type != PT_LOAD)
            continue;
        /* Whole pages, as in /proc/PID/maps, from which programs work out a file's offsets. */
        if (segment->p_flags & PF_X)
            cover(&map->text_start, &map->text_end, start & -page, (end + page - 1) & -page);
        if (segment->p_flags & PF_W)
            cover(&map->data_start, &map->data_end, start, filled);
        if (end > filled)
            cover(&map->bss_start, &map->bss_end, filled, end);
    }
}

static PAPI_exe_info_t executable;

static int map_first(struct dl_phdr_info *object, size_t size, void *map)
{
    (void)size;
    map_segments(object, map);
    return 1;
}

static void describe_executable(void)
{
    PAPI_address_map_t *map = &executable.address_info;

    if (readlink("/proc/self/exe", executable.fullname, sizeof executable.fullname - 1) < 0)
        erg_copy(executable.fullname, sizeof executable.fullname, program_invocation_name);
    erg_copy(map->name, sizeof map->name, basename(executable.fullname));
    dl_iterate_phdr(map_first, map);
}

const PAPI_exe_info_t *PAPI_get_executable_info(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (erg_papi_require_init() != PAPI_OK)
        return NULL;
    pthread_once(&once, describe_executable);
    return &executable;
}

/* The program itself and the kernel's vDSO are the objects without a path. */
static int map_library(struct dl_phdr_info *object, size_t size, void *context)
{
    PAPI_shlib_info_t *libraries = context;

    (void)size;
    if (!object->dlpi_name || !strchr(object->dlpi_name, '/'))
        return 0;
    PAPI_address_map_t *maps = realloc(libraries->map, (libraries->count + 1) * sizeof *maps);
    if (!maps)
        return 1;
    libraries->map = maps;
    PAPI_address_map_t *map = memset(&maps[libraries->count++], 0, sizeof *maps);
    erg_copy(map->name, sizeof map->name, object->dlpi_name);
    map_segments(object, map);
    return 0;
}

/* An earlier result stays valid for as long as no library comes or goes. */
const PAPI_shlib_info_t *PAPI_get_shared_lib_info(void)
{
    static PAPI_shlib_info_t shown;
    PAPI_shlib_info_t found = {0};

    if (erg_papi_require_init() != PAPI_OK)
        return NULL;
    if (dl_iterate_phdr(map_library, &found) != 0) {
        free(found.map);
        erg_papi_note_failure(PAPI_ENOMEM, NULL);
        return NULL;
    }
    erg_papi_lock();
    PAPI_address_map_t *unused = found.map;
    if (found.count != shown.count ||
        (found.count && memcmp(found.map, shown.map, found.count * sizeof *found.map) != 0)) {
        unused = shown.map;
        shown = found;
    }
    erg_papi_unlock();
    free(unused);
    return &shown;
}

static long long kib_after(const char *status, const char *key)
{
    const char *line = strstr(status, key);

    return line ? strtoll(line + strlen(key), NULL, 10) : 0;
}

int PAPI_get_dmem_info(PAPI_dmem_info_t *memory)
{
    char status[16384]; /* a long list of groups comes before the sizes */

    if (!memory)
        return erg_papi_null_argument("the place for the sizes");
    if (erg_read_file("/proc/self/status", status, sizeof status) < 0)
        return erg_papi_fail(PAPI_ESYS, "cannot read /proc/self/status: %s", strerror(errno));
    if (!strstr(status, "\nVmSize:"))
        return erg_papi_fail(PAPI_ESYS, "/proc/self/status has no sizes");
    *memory = (PAPI_dmem_info_t){
        .peak = kib_after(status, "\nVmPeak:"),
        .size = kib_after(status, "\nVmSize:"),
        .resident = kib_after(status, "\nVmRSS:"),
        .high_water_mark = kib_after(status, "\nVmHWM:"),
        .shared = kib_after(status, "\nRssFile:") + kib_after(status, "\nRssShmem:"),
        .text = kib_after(status, "\nVmExe:"),
        .library = kib_after(status, "\nVmLib:"),
        .heap = kib_after(status, "\nVmData:"),
        .locked = kib_after(status, "\nVmLck:"),
        .stack = kib_after(status, "\nVmStk:"),
        .pagesize = sysconf(_SC_PAGESIZE),
        .pte = kib_after(status, "\nVmPTE:"),
    };
    return PAPI_OK;
}
