/*
 * The Fortran routines that pass text or take a struct apart. The lengths of texts follow all other
 * arguments. Newer compilers pass them as size_t, whose low half an int receives.
 */
#include <string.h>

#include "base/compiler.h"
#include "compat/papi/failure.h"
#include "compat/papi/fortran/routine.h"

enum {
    TEXT_SIZE = PAPI_HUGE_STR_LEN
};

static const char *to_c(char *text, const char *padded, int length)
{
    size_t used = strnlen(padded, ERG_MIN(ERG_MAX(length, 0), TEXT_SIZE - 1));

    while (used && padded[used - 1] == ' ')
        used--;
    memcpy(text, padded, used);
    text[used] = '\0';
    return text;
}

static void to_fortran(char *padded, int length, const char *text)
{
    size_t room = ERG_MAX(length, 0), used = strnlen(text, room);

    memcpy(padded, text, used);
    memset(padded + used, ' ', room - used);
}

ROUTINE(add_named_event, ADD_NAMED_EVENT, int *set, char *name, int *result, int length)
{
    char text[TEXT_SIZE];

    *result = PAPI_add_named_event(*set, to_c(text, name, length));
}

ROUTINE(remove_named_event, REMOVE_NAMED_EVENT, int *set, char *name, int *result, int length)
{
    char text[TEXT_SIZE];

    *result = PAPI_remove_named_event(*set, to_c(text, name, length));
}

ROUTINE(query_named_event, QUERY_NAMED_EVENT, char *name, int *result, int length)
{
    char text[TEXT_SIZE];

    *result = PAPI_query_named_event(to_c(text, name, length));
}

ROUTINE(event_name_to_code, EVENT_NAME_TO_CODE, char *name, int *code, int *result, int length)
{
    char text[TEXT_SIZE];

    *result = PAPI_event_name_to_code(to_c(text, name, length), code);
}

ROUTINE(hl_region_begin, HL_REGION_BEGIN, char *name, int *result, int length)
{
    char text[TEXT_SIZE];

    *result = PAPI_hl_region_begin(to_c(text, name, length));
}

ROUTINE(hl_read, HL_READ, char *name, int *result, int length)
{
    char text[TEXT_SIZE];

    *result = PAPI_hl_read(to_c(text, name, length));
}

ROUTINE(hl_region_end, HL_REGION_END, char *name, int *result, int length)
{
    char text[TEXT_SIZE];

    *result = PAPI_hl_region_end(to_c(text, name, length));
}

ROUTINE(perror, PERROR, char *prefix, int length)
{
    char text[TEXT_SIZE];

    PAPI_perror(to_c(text, prefix, length));
}

ROUTINE(event_code_to_name, EVENT_CODE_TO_NAME, int *code, char *name, int *result, int length)
{
    char text[PAPI_MAX_STR_LEN] = "";

    *result = PAPI_event_code_to_name(*code, text);
    to_fortran(name, length, text);
}

ROUTINE(get_event_info, GET_EVENT_INFO, int *code, char *name, char *description, char *label,
        int *count, char *note, int *unused, int *result, int name_length, int description_length,
        int label_length, int note_length)
{
    PAPI_event_info_t info;

    (void)unused;
    if ((*result = PAPI_get_event_info(*code, &info)) != PAPI_OK)
        return;
    to_fortran(name, name_length, info.symbol);
    to_fortran(description, description_length, info.long_descr);
    to_fortran(label, label_length, info.short_descr);
    to_fortran(note, note_length, info.note);
    *count = (int)info.count;
}

ROUTINE(get_exe_info, GET_EXE_INFO, char *path, char *name, long long *text_start,
        long long *text_end, long long *data_start, long long *data_end, long long *bss_start,
        long long *bss_end, int *result, int path_length, int name_length)
{
    PAPI_option_t option;

    if ((*result = PAPI_get_opt(PAPI_EXEINFO, &option)) != PAPI_OK)
        return;
    const PAPI_address_map_t *map = &option.exe_info->address_info;
    to_fortran(path, path_length, option.exe_info->fullname);
    to_fortran(name, name_length, map->name);
    *text_start = (intptr_t)map->text_start;
    *text_end = (intptr_t)map->text_end;
    *data_start = (intptr_t)map->data_start;
    *data_end = (intptr_t)map->data_end;
    *bss_start = (intptr_t)map->bss_start;
    *bss_end = (intptr_t)map->bss_end;
}

ROUTINE(get_hardware_info, GET_HARDWARE_INFO, int *cpus_per_node, int *nodes, int *cpus,
        int *vendor, char *vendor_name, int *model, char *model_name, float *revision, float *mhz,
        int vendor_length, int model_length)
{
    static const PAPI_hw_info_t unknown;
    const PAPI_hw_info_t *found = PAPI_get_hardware_info(), *machine = found ? found : &unknown;

    *cpus_per_node = machine->ncpu;
    *nodes = machine->nnodes;
    *cpus = machine->totalcpus;
    *vendor = machine->vendor;
    *model = machine->model;
    *revision = machine->revision;
    *mhz = machine->mhz;
    to_fortran(vendor_name, vendor_length, machine->vendor_string);
    to_fortran(model_name, model_length, machine->model_string);
}

ROUTINE(get_preload, GET_PRELOAD, char *variable, int *result, int length)
{
    PAPI_option_t option;

    if ((*result = PAPI_get_opt(PAPI_PRELOAD, &option)) == PAPI_OK)
        to_fortran(variable, length, option.preload.lib_preload_env);
}

/* A default comes as the result, and a set's value in the option; both options have one layout. */
static int get_setting(int set, int which, int of_set, int by_default, int *value)
{
    PAPI_option_t option = {.domain.eventset = set};

    if (which != of_set && which != by_default)
        return erg_papi_fail(PAPI_EINVAL, "%d is not a mode of this routine", which);
    int result = PAPI_get_opt(which, &option);
    if (result >= 0)
        *value = which == by_default ? result : option.domain.domain;
    return ERG_MIN(result, PAPI_OK);
}

ROUTINE(get_domain, GET_DOMAIN, int *set, int *domain, int *which, int *result)
{
    *result = get_setting(*set, *which, PAPI_DOMAIN, PAPI_DEFDOM, domain);
}

ROUTINE(get_granularity, GET_GRANULARITY, int *set, int *granularity, int *which, int *result)
{
    *result = get_setting(*set, *which, PAPI_GRANUL, PAPI_DEFGRN, granularity);
}

/* Fortran's handle of a kind of device is its PAPI_DEV_TYPE_ID. */
static void *device_types[PAPI_DEV_TYPE_ID__MAX_NUM];

ROUTINE(enum_dev_type, ENUM_DEV_TYPE, int *filter, int *handle, int *result)
{
    void *type;

    if ((*result = PAPI_enum_dev_type(*filter, &type)) == PAPI_OK &&
        (*result = PAPI_get_dev_type_attr(type, PAPI_DEV_TYPE_ATTR__INT_PAPI_ID, handle)) ==
            PAPI_OK)
        device_types[*handle] = type;
}

static void *device_type(int handle)
{
    return handle >= 0 && handle < PAPI_DEV_TYPE_ID__MAX_NUM ? device_types[handle] : NULL;
}

ROUTINE(get_dev_type_attr, GET_DEV_TYPE_ATTR, int *handle, int *attribute, int *number,
        char *padded, int *result, int length)
{
    bool is_text = *attribute == PAPI_DEV_TYPE_ATTR__CHAR_NAME ||
                   *attribute == PAPI_DEV_TYPE_ATTR__CHAR_STATUS;
    const char *text = "";

    *result =
        PAPI_get_dev_type_attr(device_type(*handle), *attribute, is_text ? (void *)&text : number);
    if (is_text)
        to_fortran(padded, length, text);
}

ROUTINE(get_dev_attr, GET_DEV_ATTR, int *handle, int *device, int *attribute, int *number,
        char *padded, int *result, int length)
{
    bool is_text = *attribute == PAPI_DEV_ATTR__CPU_CHAR_NAME ||
                   *attribute == PAPI_DEV_ATTR__CUDA_CHAR_DEVICE_NAME ||
                   *attribute == PAPI_DEV_ATTR__ROCM_CHAR_DEVICE_NAME;
    bool is_long =
        *attribute == PAPI_DEV_ATTR__CUDA_ULONG_UID || *attribute == PAPI_DEV_ATTR__ROCM_ULONG_UID;
    const char *text = "";
    unsigned long uid = 0;

    *result = PAPI_get_dev_attr(device_type(*handle), *device, *attribute,
                                is_text   ? (void *)&text
                                : is_long ? (void *)&uid
                                          : number);
    if (is_text)
        to_fortran(padded, length, text);
    else if (is_long)
        *number = (int)uid; /* the argument is a plain INTEGER */
}
