/*
 * Some programs ask whether they have MPI, or a function of MPI 4, by testing a weak reference. The
 * preload's exports would make the answer yes, so such a reference is set to null again.
 */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/loaded.h"
#include "base/text.h"
#include "intercept/mpi/preload/route.h"

struct relocations {
    const Elf64_Rela *entries;
    size_t first, count; /* those before first name no symbol */
    const Elf64_Sym *symbols;
    const char *names;
};

static const Elf64_Phdr *find_header(const struct erg_loaded *object, unsigned type)
{
    for (unsigned i = 0; i < object->header_count; i++)
        if (object->headers[i].p_type == type)
            return &object->headers[i];
    return NULL;
}

static struct relocations read_relocations(const struct erg_loaded *object)
{
    const Elf64_Phdr *header = find_header(object, PT_DYNAMIC);
    const Elf64_Dyn *entry = header ? (const void *)(object->base + header->p_vaddr) : NULL;
    struct relocations found = {0};

    for (; entry && entry->d_tag != DT_NULL; entry++) {
        uintptr_t value = entry->d_un.d_val;
        /* Whether the loader has added the base already depends on the architecture. */
        const void *address = (const void *)(value < object->start ? object->base + value : value);

        if (entry->d_tag == DT_RELA)
            found.entries = address;
        else if (entry->d_tag == DT_RELASZ)
            found.count = value / sizeof *found.entries;
        else if (entry->d_tag == DT_RELACOUNT)
            found.first = value;
        else if (entry->d_tag == DT_SYMTAB)
            found.symbols = address;
        else if (entry->d_tag == DT_STRTAB)
            found.names = address;
    }
    return found;
}

static bool is_defined_for(const struct erg_loaded *object, const char *name)
{
    if (erg_loaded_symbol(RTLD_NEXT, name))
        return true;
    void *handle = erg_loaded_open_defining(object, name);
    if (handle)
        dlclose(handle);
    return handle;
}

static bool is_writable_segment(const struct erg_loaded *object, uintptr_t address)
{
    for (unsigned i = 0; i < object->header_count; i++) {
        const Elf64_Phdr *header = &object->headers[i];

        if (header->p_type == PT_LOAD && address - object->base - header->p_vaddr < header->p_memsz)
            return header->p_flags & PF_W;
    }
    return false;
}

static void clear(const struct erg_loaded *object, void **reference)
{
    const Elf64_Phdr *sealed = find_header(object, PT_GNU_RELRO);
    uintptr_t size = sysconf(_SC_PAGESIZE), page = (uintptr_t)reference & -size;

    if (!is_writable_segment(object, (uintptr_t)reference))
        return;
    /* The loader rounds both ends of what it makes read-only down. */
    if (!sealed || page < ((object->base + sealed->p_vaddr) & -size) ||
        page >= ((object->base + sealed->p_vaddr + sealed->p_memsz) & -size)) {
        *reference = NULL;
    } else if (mprotect((void *)page, size, PROT_READ | PROT_WRITE) == 0) {
        *reference = NULL;
        mprotect((void *)page, size, PROT_READ);
    }
}

static void hide_from(const struct erg_loaded *object, const struct erg_loaded *preload)
{
    struct relocations table = read_relocations(object);

    if (!table.entries || !table.symbols || !table.names)
        return;
    for (size_t i = table.first; i < table.count; i++) {
        const Elf64_Sym *symbol = &table.symbols[ELF64_R_SYM(table.entries[i].r_info)];
        const char *name = table.names + symbol->st_name;
        void **reference = (void **)(object->base + table.entries[i].r_offset);

        if (symbol->st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) == STB_WEAK &&
            erg_starts_with(name + (*name == 'P'), "MPI_") &&
            erg_loaded_holds(preload, *reference) && !is_defined_for(object, name))
            clear(object, reference);
    }
}

__attribute__((constructor)) void erg_mpi_hide_absent_functions(void)
{
    static bool busy; /* two threads must not seal a page under each other */
    struct erg_loaded preload, object;
    int saved = errno;

    if (__atomic_test_and_set(&busy, __ATOMIC_ACQUIRE))
        return;
    if (erg_loaded_by_address(erg_mpi_routes, &preload))
        for (unsigned i = 0; erg_loaded_by_number(i, &object); i++)
            hide_from(&object, &preload);
    __atomic_clear(&busy, __ATOMIC_RELEASE);
    errno = saved;
}
