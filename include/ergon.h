/*
 * Ergon's regions: mark the parts of a program, and `ergon report` says what each one cost.
 *
 * Regions nest, and each thread has its own stack of them. A program records under `ergon run`, or
 * when ERGON_OUTPUT names a result; otherwise these calls return at once. With ERGON_DISABLE
 * defined they compile to nothing, and the program does not need libergon.
 *
 * All calls are thread-safe and keep errno. None may be made from a signal handler. Strings are
 * copied, so they may be reused or freed afterwards.
 */
#ifndef ERGON_H
#define ERGON_H

typedef const struct ergon_region_name *ergon_region_t;

#ifndef ERGON_DISABLE

/* Calls go through the GOT, which saves a jump. */
#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCOMPILER) && \
    !defined(__INTEL_COMPILER) && __GNUC__ >= 6
#define ERGON_CALL __attribute__((noplt))
#else
#define ERGON_CALL
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Ending a region also ends those still open inside it, with one warning. */
ERGON_CALL void ergon_begin(const char *name);
ERGON_CALL void ergon_end(const char *name);

/* The same, a little faster. A handle is valid on every thread and under any parent. */
ERGON_CALL ergon_region_t ergon_region(const char *name);
ERGON_CALL void ergon_enter(ergon_region_t region);
ERGON_CALL void ergon_leave(ergon_region_t region);

/* Adds work done in the current region, such as 512 "cells". The report gives its rate. */
ERGON_CALL void ergon_work(double amount, const char *unit);

/* Logs a value in the current region. The report gives count, min, mean, max and deviation. */
ERGON_CALL void ergon_value(const char *name, double value);

/*
 * Splits the current region: what follows goes into a part called "KEY=VALUE" or "phase=NAME",
 * until the region ends or is split again by the same key. A phase of NULL only ends the last.
 */
ERGON_CALL void ergon_split(const char *key, long long value);
ERGON_CALL void ergon_phase(const char *name);

#ifdef __cplusplus
}
#endif

#undef ERGON_CALL

#else

/* sizeof keeps the arguments from being evaluated, and from looking unused. */
#define ergon_begin(name) ((void)sizeof(name))
#define ergon_end(name) ((void)sizeof(name))
#define ergon_region(name) ((ergon_region_t)(0 * sizeof(name)))
#define ergon_enter(region) ((void)sizeof(region))
#define ergon_leave(region) ((void)sizeof(region))
#define ergon_work(amount, unit) ((void)sizeof(amount), (void)sizeof(unit))
#define ergon_value(name, value) ((void)sizeof(name), (void)sizeof(value))
#define ergon_split(key, value) ((void)sizeof(key), (void)sizeof(value))
#define ergon_phase(name) ((void)sizeof(name))

#endif

#endif
