#include "collect/region_energy.h"

#include <sched.h>
#include <stdlib.h>

#include "base/sysroot.h"

enum {
    MOST_CPUS = 8192
};

#define ANY_PACKAGE UINT64_MAX

struct user {
    struct erg_image *image;
    uint64_t packages; /* a bit for each */
    double joules;
};

static uint64_t package_bit_of(int cpu)
{
    static uint64_t known[MOST_CPUS];
    uint64_t package;

    if (!known[cpu]) {
        bool found = erg_sys_read_u64(
            &package, "/sys/devices/system/cpu/cpu%d/topology/physical_package_id", cpu);

        known[cpu] = found && package < 64 ? UINT64_C(1) << package : ANY_PACKAGE;
    }
    return known[cpu];
}

/* A process that has just ended keeps the packages that it was last seen on. */
static uint64_t packages_of(struct erg_member *member)
{
    cpu_set_t cpus[MOST_CPUS / CPU_SETSIZE];

    if (member->is_alive && sched_getaffinity(member->pid, sizeof cpus, cpus) == 0) {
        member->packages = 0;
        for (int cpu = 0, left = CPU_COUNT_S(sizeof cpus, cpus); left > 0; cpu++) {
            if (CPU_ISSET_S(cpu, sizeof cpus, cpus)) {
                member->packages |= package_bit_of(cpu);
                left--;
            }
        }
    }
    return member->packages ? member->packages : ANY_PACKAGE;
}

static bool uses(const struct user *user, const struct erg_energy_domain *domain)
{
    return domain->package < 0 || domain->package >= 64 || (user->packages >> domain->package & 1);
}

static void split_domain(const struct erg_array *users, const struct erg_energy_domain *domain,
                         double joules)
{
    unsigned sharers = 0;

    ERG_ARRAY_EACH (struct user, user, *users)
        sharers += uses(user, domain);
    ERG_ARRAY_EACH (struct user, user, *users) {
        if (sharers > 0 && uses(user, domain)) {
            user->joules += joules / sharers;
            user->image->view.header->energy_shared |= sharers > 1;
        }
    }
}

struct opening {
    struct erg_seg_region *region;
    uint64_t ticks; /* for which it has been open since the last interval */
};

static void charge_regions(const struct user *user, double interval_s)
{
    struct erg_view *view = &user->image->view;
    struct erg_array openings = {0};
    double tick_s = erg_image_tick_s(user->image), open_s = 0;
    uint64_t now = view->header->life == ERG_LIFE_RUNNING ? erg_image_now(user->image).ticks
                                                          : view->header->ended;

    erg_view_refresh(view);
    ERG_VIEW_EACH (view, thread, view->header->threads) {
        for (struct erg_seg_region *region = ERG_VIEW_FOLLOW(view, thread->root.next_top_level);
             region; region = ERG_VIEW_FOLLOW(view, region->next_top_level)) {
            uint64_t ticks = erg_stopwatch_ticks(ERG_LOAD(region->time), now);

            if (ticks <= region->energy_ticks)
                continue;
            ticks -= region->energy_ticks;
            *(struct opening *)erg_array_add(&openings, sizeof(struct opening)) =
                (struct opening){region, ticks};
            open_s += (double)ticks * tick_s;
        }
    }
    /* Threads whose regions are open at the same time divide the share among them. */
    double span_s = ERG_MAX(open_s, interval_s);
    ERG_ARRAY_EACH (struct opening, opening, openings) {
        opening->region->energy_j += user->joules * (double)opening->ticks * tick_s / span_s;
        opening->region->energy_ticks += opening->ticks;
    }
    free(openings.items);
}

void erg_attribute_energy(struct erg_members *members, const struct erg_energy_domain *domains,
                          const double *joules_before, size_t count, double interval_s)
{
    struct erg_array users = {0};

    ERG_MEMBERS_EACH (link, members) {
        struct erg_image *image = (*link)->is_final ? NULL : erg_member_last_image(*link);

        if (image && ERG_LOAD(image->view.header->threads))
            *(struct user *)erg_array_add(&users, sizeof(struct user)) =
                (struct user){image, packages_of(*link), 0};
    }
    for (size_t i = 0; i < count; i++) {
        if (domains[i].counted)
            split_domain(&users, &domains[i], domains[i].joules - joules_before[i]);
    }
    ERG_ARRAY_EACH (struct user, user, users)
        charge_regions(user, interval_s);
    free(users.items);
}
