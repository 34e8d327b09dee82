#include "base/loaded.h"

#include <string.h>

#include "base/compiler.h"

struct search {
    unsigned skip;
    const void *address; /* or NULL for any */
    struct erg_loaded *object;
};

static int visit(struct dl_phdr_info *info, size_t size, void *context)
{
    struct search *search = context;
    struct erg_loaded *object = search->object;

    (void)size;
    if (search->skip) {
        search->skip--;
        return 0;
    }
    *object = (struct erg_loaded){.path = info->dlpi_name,
                                  .base = info->dlpi_addr,
                                  .start = UINTPTR_MAX,
                                  .headers = info->dlpi_phdr,
                                  .header_count = info->dlpi_phnum};
    for (unsigned i = 0; i < object->header_count; i++) {
        const ElfW(Phdr) *header = &object->headers[i];

        if (header->p_type == PT_LOAD) {
            object->start = ERG_MIN(object->start, object->base + header->p_vaddr);
            object->end = ERG_MAX(object->end, object->base + header->p_vaddr + header->p_memsz);
        }
    }
    return !search->address || erg_loaded_holds(object, search->address);
}

bool erg_loaded_by_number(unsigned number, struct erg_loaded *object)
{
    return dl_iterate_phdr(visit, &(struct search){.skip = number, .object = object});
}

bool erg_loaded_by_address(const void *address, struct erg_loaded *object)
{
    return address &&
           dl_iterate_phdr(visit, &(struct search){.address = address, .object = object});
}

void *erg_loaded_symbol(void *handle, const char *name)
{
    void *address = dlsym(handle, name);

    if (!address)
        dlerror();
    return address;
}

void *erg_loaded_open_defining(const struct erg_loaded *object, const char *name)
{
    void *handle = *object->path ? dlopen(object->path, RTLD_LAZY | RTLD_NOLOAD) : NULL;

    if (handle && dlsym(handle, name))
        return handle;
    if (handle)
        dlclose(handle);
    dlerror();
    return NULL;
}

bool erg_loaded_find(const char *name, const char *path_part, void **handle)
{
    struct erg_loaded object;

    *handle = RTLD_DEFAULT;
    if (erg_loaded_symbol(RTLD_DEFAULT, name))
        return true;
    for (unsigned i = 0; erg_loaded_by_number(i, &object); i++)
        if (strstr(object.path, path_part) && (*handle = erg_loaded_open_defining(&object, name)))
            return true;
    return false;
}
