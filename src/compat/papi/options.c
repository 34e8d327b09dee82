/* Setting options. queries.c reads them. */
#include "compat/papi/options.h"

#include <sched.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "compat/papi/components.h"
#include "compat/papi/failure.h"
#include "compat/papi/library.h"
#include "compat/papi/sets.h"

static struct erg_papi_options defaults[ERG_PAPI_MOST_COMPONENTS];

/* Only handed back: the kernel multiplexes, and the engine has timers of its own. */
static PAPI_itimer_option_t timer;

void erg_papi_options_forget(void)
{
    memset(defaults, 0, sizeof defaults);
    timer = (PAPI_itimer_option_t){0};
}

struct erg_papi_options erg_papi_defaults(int component)
{
    struct erg_papi_options options = defaults[component];

    options.domain = options.domain ? options.domain : PAPI_DOM_USER;
    options.granularity = options.granularity ? options.granularity : PAPI_GRN_THR;
    return options;
}

struct erg_papi_options erg_papi_with_defaults(const struct erg_papi_options *options,
                                               int component)
{
    struct erg_papi_options merged = *options, fallback = erg_papi_defaults(component);

    merged.domain = merged.domain ? merged.domain : fallback.domain;
    merged.granularity = merged.granularity ? merged.granularity : fallback.granularity;
    merged.inherit |= fallback.inherit;
    return merged;
}

PAPI_itimer_option_t erg_papi_timer(void)
{
    return (PAPI_itimer_option_t){
        .itimer_num = timer.itimer_sig ? timer.itimer_num : ITIMER_PROF,
        .itimer_sig = timer.itimer_sig ? timer.itimer_sig : SIGPROF,
        .ns = timer.ns ? timer.ns : 10000000,
    };
}

static unsigned domains_of(int domain)
{
    if (domain == PAPI_DOM_USER)
        return 0; /* the engine's default, so that most sets are never configured again */
    return (domain & PAPI_DOM_USER ? ERG_DOMAIN_USER : 0) |
           (domain & PAPI_DOM_KERNEL ? ERG_DOMAIN_KERNEL : 0) |
           (domain & PAPI_DOM_SUPERVISOR ? ERG_DOMAIN_HYPERVISOR : 0);
}

struct erg_set_options erg_papi_engine_options(const struct erg_papi_options *options)
{
    struct erg_set_options engine = {.domains = domains_of(options->domain),
                                     .inherit = options->inherit,
                                     .multiplex = options->modes & PAPI_MULTIPLEXING,
                                     .is_papi = true,
                                     .explain_failure = erg_papi_explain_failure};
    bool is_attached = options->modes & PAPI_ATTACHED;

    if (options->modes & PAPI_CPU_ATTACHED) {
        engine.target = ERG_TARGET_CPU;
        engine.id = options->cpu;
    } else if (options->granularity == PAPI_GRN_PROC) {
        engine.target = ERG_TARGET_PROCESS;
        engine.id = is_attached ? options->tid : getpid();
    } else if (is_attached) {
        engine.target = ERG_TARGET_THREAD;
        engine.id = options->tid;
    } else if (options->granularity == PAPI_GRN_SYS) {
        engine.target = ERG_TARGET_CPU;
        engine.id = sched_getcpu();
    } else if (options->granularity == PAPI_GRN_SYS_CPU) {
        engine.target = ERG_TARGET_NODE;
    }
    return engine;
}

struct erg_set_options erg_papi_options_without_handle(void)
{
    return (struct erg_set_options){.domains = domains_of(erg_papi_defaults(0).domain)};
}

static bool are_equal(const struct erg_set_options *a, const struct erg_set_options *b)
{
    return a->target == b->target && a->id == b->id && a->domains == b->domains &&
           a->inherit == b->inherit && a->multiplex == b->multiplex;
}

/* A missing target is a bad argument here, not a missing event. */
static int option_result(ergon_status_t status, const struct erg_error *error)
{
    bool is_missing = status == ERGON_NOT_FOUND || status == ERGON_UNAVAILABLE;

    return erg_papi_result(is_missing ? ERGON_INVALID : status, error);
}

int erg_papi_configure(struct erg_papi_set *set, const struct erg_papi_options *options)
{
    struct erg_set_options engine = erg_papi_engine_options(options);
    struct erg_error error;
    int result = PAPI_OK;

    if (!are_equal(&engine, erg_set_options(set->engine)))
        result = option_result(erg_set_configure(set->engine, &engine, &error), &error);
    if (result == PAPI_OK)
        set->options = *options;
    return result;
}

/* An empty set would accept anything, and its first event would get the blame. */
static int try_options(const struct erg_papi_options *options)
{
    struct erg_set_options engine = erg_papi_engine_options(options);
    struct erg_error error;

    if (engine.target == ERG_TARGET_SELF && engine.domains == 0)
        return PAPI_OK;
    struct erg_set *trial = erg_set_create(&engine);
    if (!trial)
        return erg_papi_plain_failure(PAPI_ENOMEM);
    ergon_status_t status = erg_set_add(trial, "page-faults", &error);
    erg_set_destroy(trial);
    return option_result(status, &error);
}

static int choose_domain(int domain, int invalid, struct erg_papi_options *options)
{
    if (domain == PAPI_DOM_ALL)
        domain = ERG_PAPI_DOMAINS;
    if (domain == 0 || domain & ~ERG_PAPI_DOMAINS)
        return erg_papi_fail(invalid, "%#x is not made of the user, kernel and supervisor domains",
                             domain);
    options->domain = domain;
    return PAPI_OK;
}

static int choose_granularity(int granularity, struct erg_papi_options *options)
{
    if (granularity & ~ERG_PAPI_GRANULARITIES || __builtin_popcount(granularity) != 1)
        return erg_papi_fail(PAPI_EINVAL, "%#x is not a granularity that can be counted",
                             granularity);
    options->granularity = granularity;
    return PAPI_OK;
}

static int choose_target(int mode, unsigned long id, struct erg_papi_options *options)
{
    if (options->modes & (PAPI_ATTACHED | PAPI_CPU_ATTACHED) & ~(mode & PAPI_CPU_ATTACHED))
        return erg_papi_fail(PAPI_EINVAL, "the set is attached already");
    if (id > INT_MAX || (id == 0 && mode == PAPI_ATTACHED))
        return erg_papi_fail(PAPI_EINVAL, "nothing to attach to has the number %lu", id);
    options->modes |= mode;
    *(mode == PAPI_ATTACHED ? &options->tid : &options->cpu) = (int)id;
    return PAPI_OK;
}

static int choose(int which, const PAPI_option_t *option, struct erg_papi_options *options)
{
    switch (which) {
    case PAPI_DOMAIN:
        return choose_domain(option->domain.domain, PAPI_EINVAL_DOM, options);
    case PAPI_GRANUL:
        return choose_granularity(option->granularity.granularity, options);
    case PAPI_ATTACH:
        return choose_target(PAPI_ATTACHED, option->attach.tid, options);
    case PAPI_CPU_ATTACH:
        return choose_target(PAPI_CPU_ATTACHED, option->cpu.cpu_num, options);
    case PAPI_DETACH:
        if (!(options->modes & PAPI_ATTACHED))
            return erg_papi_fail(PAPI_EINVAL, "the set is not attached to a thread");
        options->modes &= ~PAPI_ATTACHED;
        options->tid = 0;
        return PAPI_OK;
    case PAPI_INHERIT:
        options->inherit = option->inherit.inherit != PAPI_INHERIT_NONE;
        return PAPI_OK;
    case PAPI_MULTIPLEX:
        if (options->modes & PAPI_MULTIPLEXING || option->multiplex.ns < 0)
            return erg_papi_fail(PAPI_EINVAL, "the set is multiplexed already, or ns is negative");
        options->modes |= PAPI_MULTIPLEXING;
        options->multiplex_flags = option->multiplex.flags;
        return PAPI_OK;
    default:
        return erg_papi_fail(PAPI_ENOSUPP, "no CPU that Linux runs on limits counts to addresses");
    }
}

static int set_for_set(int handle, int which, const PAPI_option_t *option)
{
    struct erg_papi_set *set;
    int result = erg_papi_set_get_stopped(handle, &set);

    if (result != PAPI_OK)
        return result;
    struct erg_papi_options options = set->options;
    if ((result = choose(which, option, &options)) != PAPI_OK)
        return result;
    if (set->size == 0 && set->component <= 0 && (result = try_options(&options)) != PAPI_OK)
        return result;
    return erg_papi_configure(set, &options);
}

static int set_default(int which, int component, int value)
{
    int result = erg_papi_require_init();

    if (result != PAPI_OK || (result = erg_papi_check_component(component)) != PAPI_OK)
        return result;
    bool is_known = value >= PAPI_DOM_MIN && value <= PAPI_DOM_MAX;
    if (which == PAPI_DEFDOM)
        result = choose_domain(value, is_known ? PAPI_ENOSUPP : PAPI_EINVAL, &defaults[component]);
    else
        result = choose_granularity(value, &defaults[component]);
    erg_papi_component_defaults_changed(component);
    return result;
}

static int set_timer(int which, const PAPI_option_t *option)
{
    int ns = which == PAPI_DEF_MPX_NS ? option->multiplex.ns : option->itimer.ns;

    if (ns < 0)
        return erg_papi_fail(PAPI_EINVAL, "the interval is negative");
    if (which == PAPI_DEF_ITIMER) {
        timer.itimer_num = option->itimer.itimer_num;
        timer.itimer_sig = option->itimer.itimer_sig;
    }
    timer.ns = ns ? ns : timer.ns;
    return PAPI_OK;
}

static int set_debug(PAPI_debug_option_t debug)
{
    if (debug.level < PAPI_QUIET || debug.level > PAPI_VERB_ESTOP)
        return erg_papi_fail(PAPI_EINVAL, "%d is not a level of reporting", debug.level);
    erg_papi_debug = debug;
    return PAPI_OK;
}

bool erg_papi_handle_in(int which, const PAPI_option_t *option, int *handle)
{
    switch (which) {
    case PAPI_DOMAIN:
    case PAPI_GRANUL:
        *handle = option->domain.eventset;
        return true;
    case PAPI_ATTACH:
    case PAPI_DETACH:
    case PAPI_CPU_ATTACH:
    case PAPI_INHERIT:
    case PAPI_MULTIPLEX:
    case PAPI_DATA_ADDRESS:
    case PAPI_INSTR_ADDRESS:
        *handle = option->attach.eventset; /* all of these begin with it */
        return true;
    default:
        return false;
    }
}

int PAPI_set_opt(int which, PAPI_option_t *option)
{
    int handle, result = which == PAPI_DEBUG ? PAPI_OK : erg_papi_require_init();

    if (result != PAPI_OK)
        return result;
    if (!option)
        return erg_papi_null_argument("the option");
    if (erg_papi_handle_in(which, option, &handle))
        return set_for_set(handle, which, option);
    switch (which) {
    case PAPI_DEBUG:
        return set_debug(option->debug);
    case PAPI_DEFDOM:
        return set_default(which, option->defdomain.def_cidx, option->defdomain.domain);
    case PAPI_DEFGRN:
        return set_default(which, option->defgranularity.def_cidx,
                           option->defgranularity.granularity);
    case PAPI_DEF_MPX_NS:
    case PAPI_DEF_ITIMER:
    case PAPI_DEF_ITIMER_NS:
        return set_timer(which, option);
    case PAPI_USER_EVENTS_FILE:
        return PAPI_OK; /* as in PAPI, only the variable of this name has an effect */
    default:
        return erg_papi_fail(PAPI_EINVAL, "%d is not an option that can be set", which);
    }
}

int PAPI_set_debug(int level)
{
    return set_debug((PAPI_debug_option_t){level, erg_papi_debug.handler});
}

int PAPI_attach(int handle, unsigned long tid)
{
    return PAPI_set_opt(PAPI_ATTACH, &(PAPI_option_t){.attach = {handle, tid}});
}

int PAPI_detach(int handle)
{
    return PAPI_set_opt(PAPI_DETACH, &(PAPI_option_t){.attach.eventset = handle});
}

int PAPI_multiplex_init(void)
{
    return PAPI_OK;
}

int PAPI_set_multiplex(int handle)
{
    return set_for_set(handle, PAPI_MULTIPLEX, &(PAPI_option_t){.multiplex.eventset = handle});
}

int PAPI_set_cmp_domain(int domain, int component)
{
    return set_default(PAPI_DEFDOM, component, domain);
}

int PAPI_set_domain(int domain)
{
    return set_default(PAPI_DEFDOM, 0, domain);
}

int PAPI_set_cmp_granularity(int granularity, int component)
{
    return set_default(PAPI_DEFGRN, component, granularity);
}

int PAPI_set_granularity(int granularity)
{
    return set_default(PAPI_DEFGRN, 0, granularity);
}

int erg_papi_inherit_by_default(int inherit)
{
    int result = erg_papi_require_init();

    if (result == PAPI_OK)
        defaults[0].inherit = inherit != PAPI_INHERIT_NONE;
    return result;
}
