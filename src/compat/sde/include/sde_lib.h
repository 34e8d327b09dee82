/*
 * Software-defined events: a library publishes its own counters, and tools read them as
 * sde:::LIBRARY::EVENT. Link with -lsde. Source and binary compatible with PAPI's libsde.
 *
 * Every function may be called from any thread. One that fails changes nothing, and says why on
 * stderr if PAPI_VERBOSE is set.
 */
#ifndef PAPI_SDE_LIB_H
#define PAPI_SDE_LIB_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define PAPI_SDE_VERSION_NUMBER(major, minor) (((major) << 16) | (minor))
#define PAPI_SDE_VERSION PAPI_SDE_VERSION_NUMBER(1, 0)

/* A mode is one of the first two, or'ed with one of the last two. */
#define PAPI_SDE_RO 0x00
#define PAPI_SDE_RW 0x01      /* a tool may set it */
#define PAPI_SDE_DELTA 0x00   /* a tool sees the change since it started */
#define PAPI_SDE_INSTANT 0x10 /* a tool sees the value itself */

/* Types */
#define PAPI_SDE_long_long 0x0
#define PAPI_SDE_int 0x1
#define PAPI_SDE_double 0x2
#define PAPI_SDE_float 0x3

/* How a group combines its members */
#define PAPI_SDE_SUM 0x0
#define PAPI_SDE_MAX 0x1
#define PAPI_SDE_MIN 0x2

/* Results, numbered like PAPI's */
#define SDE_OK 0
#define SDE_EINVAL (-1)
#define SDE_ENOMEM (-2)
#define SDE_ECMP (-4)
#define SDE_ENOEVNT (-7)
#define SDE_EMISC (-14)

/* Other spellings, for the functions and for the members of papi_sde_fptr_struct_t */
#define papi_sde_register_fp_counter papi_sde_register_counter_cb
#define papi_sde_destroy_counter papi_sde_unregister_counter
#define papi_sde_destroy_counting_set papi_sde_unregister_counter
#define register_fp_counter register_counter_cb
#define destroy_counter unregister_counter
#define destroy_counting_set unregister_counter

/* What a long long from PAPI_read holds. A float counter is widened: use GET_DOUBLE_SDE for it. */
#define GET_DOUBLE_SDE(value) (*(double *)&(value))
#define GET_FLOAT_SDE(value) (*(float *)&(value))
#define GET_SDE_RECORDER_ADDRESS(value, type) ((type *)(value))

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef void *papi_handle_t;
/* Returns the bits of a value of the counter's type, in the first bytes of the long long. */
typedef long long int (*papi_sde_fptr_t)(void *);
typedef int (*papi_sde_cmpr_fptr_t)(void *);

/* A counting set as PAPI_read gives it. The reader frees each node and each ptr. */
typedef struct cset_list_object_s cset_list_object_t;
struct cset_list_object_s {
    uint32_t count;
    uint32_t type_id;
    size_t type_size;
    void *ptr;
    cset_list_object_t *next;
};

/* The same name gives the same handle. NULL if the name is bad or everything is disabled. */
papi_handle_t papi_sde_init(const char *library_name);
/* Unregisters the library's events, and ends its handle. */
int papi_sde_shutdown(papi_handle_t library);

/*
 * While a library is disabled, calls that would add or update its events succeed and do nothing.
 * NULL is a switch of its own, over all libraries.
 */
int papi_sde_disable(papi_handle_t library);
int papi_sde_enable(papi_handle_t library);

/*
 * The variable, or the callback and its argument, must stay usable until the call that unregisters
 * it has returned. Registering a name again with the same kind and type keeps the first.
 */
int papi_sde_register_counter(papi_handle_t library, const char *name, int mode, int type,
                              void *variable);
int papi_sde_register_counter_cb(papi_handle_t library, const char *name, int mode, int type,
                                 papi_sde_fptr_t callback, void *argument);

/* These three take an event of any kind. */
int papi_sde_unregister_counter(papi_handle_t library, const char *name);
int papi_sde_describe_counter(papi_handle_t library, const char *name, const char *description);
void *papi_sde_get_counter_handle(papi_handle_t library, const char *name);

/* The first member makes the group. Members are counters or groups, all integer or all real. */
int papi_sde_add_counter_to_group(papi_handle_t library, const char *name, const char *group_name,
                                  uint32_t operation);

/* A long long that libsde keeps. In every create function, the last argument may be NULL. */
int papi_sde_create_counter(papi_handle_t library, const char *name, int mode, void **counter);
int papi_sde_inc_counter(void *counter, long long int increment);
int papi_sde_reset_counter(void *counter);

/* A series of elements. Adds NAME:CNT and, given compare, NAME:MIN, :Q1, :MED, :Q3 and :MAX. */
int papi_sde_create_recorder(papi_handle_t library, const char *name, size_t element_size,
                             int (*compare)(const void *, const void *), void **recorder);
int papi_sde_record(void *recorder, size_t element_size, const void *element);
int papi_sde_reset_recorder(void *recorder);

/* With one of these, tools know the elements' type and show them as numbers. NaN sorts last. */
int papi_sde_compare_long_long(const void *left, const void *right);
int papi_sde_compare_int(const void *left, const void *right);
int papi_sde_compare_double(const void *left, const void *right);
int papi_sde_compare_float(const void *left, const void *right);

/*
 * A multiset. An element is known by its type_id and its first key_size bytes; the rest is kept
 * from the first insertion. Removing an element that is not there does nothing.
 */
int papi_sde_create_counting_set(papi_handle_t library, const char *name, void **set);
int papi_sde_counting_set_insert(void *set, size_t element_size, size_t key_size,
                                 const void *element, uint32_t type_id);
int papi_sde_counting_set_remove(void *set, size_t key_size, const void *element, uint32_t type_id);

typedef struct papi_sde_fptr_struct_s {
    papi_handle_t (*init)(const char *);
    int (*shutdown)(papi_handle_t);
    int (*register_counter)(papi_handle_t, const char *, int, int, void *);
    int (*register_counter_cb)(papi_handle_t, const char *, int, int, papi_sde_fptr_t, void *);
    int (*unregister_counter)(papi_handle_t, const char *);
    int (*describe_counter)(papi_handle_t, const char *, const char *);
    int (*add_counter_to_group)(papi_handle_t, const char *, const char *, uint32_t);
    int (*create_counter)(papi_handle_t, const char *, int, void **);
    int (*inc_counter)(void *, long long int);
    int (*create_recorder)(papi_handle_t, const char *, size_t, int (*)(const void *, const void *),
                           void **);
    int (*create_counting_set)(papi_handle_t, const char *, void **);
    int (*counting_set_insert)(void *, size_t, size_t, const void *, uint32_t);
    int (*counting_set_remove)(void *, size_t, const void *, uint32_t);
    int (*record)(void *, size_t, const void *);
    int (*reset_recorder)(void *);
    int (*reset_counter)(void *);
    void *(*get_counter_handle)(papi_handle_t, const char *);
} papi_sde_fptr_struct_t;

#define POPULATE_SDE_FPTR_STRUCT(table)                \
    do {                                               \
        papi_sde_fptr_struct_t papi_sde_functions_ = { \
            papi_sde_init,                             \
            papi_sde_shutdown,                         \
            papi_sde_register_counter,                 \
            papi_sde_register_counter_cb,              \
            papi_sde_unregister_counter,               \
            papi_sde_describe_counter,                 \
            papi_sde_add_counter_to_group,             \
            papi_sde_create_counter,                   \
            papi_sde_inc_counter,                      \
            papi_sde_create_recorder,                  \
            papi_sde_create_counting_set,              \
            papi_sde_counting_set_insert,              \
            papi_sde_counting_set_remove,              \
            papi_sde_record,                           \
            papi_sde_reset_recorder,                   \
            papi_sde_reset_counter,                    \
            papi_sde_get_counter_handle,               \
        };                                             \
        (table) = papi_sde_functions_;                 \
    } while (0)

/*
 * A library defines this so that its events can be listed without running it. It registers and
 * describes them through the table, and returns its handle. Variables and callbacks may be NULL.
 */
papi_handle_t papi_sde_hook_list_events(papi_sde_fptr_struct_t *functions);

/* Set by papi_sde_init, from PAPI_VERBOSE and PAPI_DEBUG. */
extern int _sde_be_verbose;
extern int _sde_debug;

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#define SDEDBG(...)                       \
    {                                     \
        if (_sde_debug)                   \
            fprintf(stderr, __VA_ARGS__); \
    }

static inline void SDE_ERROR(const char *format, ...)
{
    char text[512];
    va_list arguments;

    if (!_sde_be_verbose)
        return;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "libsde: %s\n", text);
}

#endif
