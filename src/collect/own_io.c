#include "collect/own_io.h"

#include "base/text.h"
#include "collect/tally.h"
#include "counters/source.h"

/* One for each event of the tally. All members' tallies have the same events. */
struct erg_own_io {
    bool has_begun;
    int64_t own_before;  /* Ergon's reads before counting began */
    int64_t own;         /* and since, up to the last good reading */
    int64_t of_children; /* that have ended, with their own children */
};

static const struct erg_event *io_event(const struct erg_member *member, unsigned index)
{
    const struct erg_event *event = erg_set_event(member->tally->set, index);

    return event->source && erg_is(event->source->name, "io") ? event : NULL;
}

static int64_t own_reads(const struct erg_member *member, const struct erg_event *event)
{
    uint64_t sum = 0;

    ERG_IMAGES_EACH (image, member) {
        const struct erg_seg_header *header = image->view.header;

        if (header && erg_ends_with(event->name, "rchar"))
            sum += ERG_LOAD(header->own_read_bytes);
        else if (header && erg_ends_with(event->name, "syscr"))
            sum += ERG_LOAD(header->own_read_calls);
    }
    return (int64_t)sum;
}

void erg_own_io_note(struct erg_member *member)
{
    for (unsigned i = 0; member->tally && i < member->tally->count; i++) {
        const struct erg_event *event = io_event(member, i);

        if (!event)
            continue;
        if (!member->own_io)
            member->own_io = erg_heap_zeroed(member->tally->count, sizeof *member->own_io);
        struct erg_own_io *io = &member->own_io[i];
        if (!io->has_begun)
            *io = (struct erg_own_io){.has_begun = true, .own_before = own_reads(member, event)};
        else if (member->tally->latest[i].quality != ERG_UNAVAILABLE)
            io->own = own_reads(member, event) - io->own_before;
    }
}

void erg_own_io_hand_up(struct erg_members *members, struct erg_member *member)
{
    const struct erg_image *first = member->images.items;

    if (!member->own_io || !first || !first->view.header)
        return;
    const struct erg_member *parent = erg_members_find(members, first->view.header->parent_pid);
    erg_tally_read(member->tally);
    erg_own_io_note(member);
    for (unsigned i = 0; parent && parent->own_io && i < member->tally->count; i++) {
        if (io_event(member, i))
            parent->own_io[i].of_children +=
                member->tally->good[i].value.integer + member->own_io[i].own_before;
    }
}

void erg_own_io_correct(const struct erg_member *member, struct erg_process *row)
{
    for (unsigned i = 0; member->own_io && i < member->tally->count; i++) {
        const struct erg_event *event = io_event(member, i);
        const struct erg_own_io *io = &member->own_io[i];

        ERG_ARRAY_EACH (struct erg_event_row, count, row->rows.of[ERG_EVENTS]) {
            if (event && count->region == ERG_NONE && erg_is(count->name, event->name))
                count->integer = ERG_MAX(count->integer - io->own - io->of_children, 0);
        }
    }
}
