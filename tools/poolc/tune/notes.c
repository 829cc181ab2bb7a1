#include "tune/notes.h"

#include <inttypes.h>

// The first ones are in the order of the DOUBT bits.
enum {
    DOUBTS = 10,
    AT_MAX_COUNT = DOUBTS,
    SEVERAL_LIMITS,
    NO_END,
    FEW_ENDS,
    NO_CLOCK,
    BUSY,
    APART,
    ONLY_FILES,
    NOTES
};

// Each is followed by the names that it applies to.
static const char *const notes[NOTES] = {
    ("Not exact, because the recording itself lost instances. For true demand, record with "
     "POOLC_LIFT_LIMITS, with these pools enabled and their creates succeeding"),
    ("Not exact, because the game called poolc_evict. For true demand, let it evict only when "
     "poolc_is_full is true, and record with POOLC_LIFT_LIMITS"),
    ("Not exact, because they or their caps were full while recording, so the game may have held "
     "back. For true demand, record with POOLC_LIFT_LIMITS"),
    ("Not exact, because the game called poolc_evict, and the peak equals the maxCount that it ran "
     "with. If it compares a count with maxCount, let it ask poolc_is_full instead"),
    ("Not exact, because they were recorded with another lifetime. The replay uses the one given "
     "here, but lacks whatever the game would then have done differently"),
    ("Not exact, because a version 1 trace does not say whether they were used before or after "
     "their instances expired"),
    ("Not exact, because they were used by on_create or on_destroy, which run more or less often "
     "at other sizes"),
    ("Not exact, because they were used by hooks nested over 1,024 deep, or while loops and calls "
     "were sparing over 1,024 instances"),
    ("Not exact, because they were used by the hooks of a pool that would lose instances, or is "
     "disabled, missing or not exact"),
    "Not exact, because they share a cap with a pool that is not exact",
    [AT_MAX_COUNT] = ("The peak equals the maxCount that the game ran with. If the game makes room "
                      "itself, true demand is higher: let it use poolc_is_full and poolc_evict"),
    [SEVERAL_LIMITS] =
        ("Their maxCount changed while the game was recorded, from code or by a reload. "
         "These results are for the numbers in the files"),
    [NO_END] = ("None of their instances was ever released. If eviction is meant to end them, set "
                "'expectFull: true'"),
    [FEW_ENDS] = ("Most of their instances were never released, so the peak may only show how long "
                  "the game was played. If being full is normal, set 'expectFull: true'"),
    [NO_CLOCK] = "To see how long instances last, call poolc_advance while recording",
    [BUSY] = ("Their refusals include acquires that hooks made during a clear or a restore, or "
              "inside 1,000 others. No size would allow those"),
    [APART] = ("These groups' pools peak at different times, so one cap for the group could be "
               "under half the sum of their peaks"),
    [ONLY_FILES] = "Only in the pool files",
};

static bool note_applies(const sizing *results, const advice *sized, int note) {
    const subject *facts = sized->subject;
    const demand *wanted = &facts->demand;
    switch (note) {
    case AT_MAX_COUNT:
        return facts->ended_by_game && !is_demand_unknown(facts) && wanted->peak > 1 &&
               facts->peaked_at_max_count;
    case SEVERAL_LIMITS:
        return facts->definition && facts->had_several_limits;
    case NO_END:
        return sized->shows_ages && !facts->expect_full;
    case FEW_ENDS:
        return sized->verdict == SIZE_TOO_SMALL && sized->may_evict &&
               wanted->peak > wanted->acquires / 2 && wanted->ends < wanted->acquires / 2 &&
               wanted->peak / 2 > facts->max_count;
    case NO_CLOCK:
        return facts->wants_ages && results->setup.total.nanoseconds == 0;
    case BUSY:
        return wanted->busy > 0 && facts->max_count > 0;
    case APART:
        return !has_row(sized) && 2 * wanted->peak < sized->sum_of_peaks;
    case ONLY_FILES:
        return facts->definition && !facts->declared;
    default:
        // A loss is the stronger reason, and has the same cure.
        return facts->definition && (facts->doubts >> note & 1) &&
               !(1 << note == DOUBT_FULL && (facts->doubts & DOUBTS_OF_LOSS));
    }
}

static void add_name(buffer *text, const char *note, const char *prefix, const char *name) {
    buffer_format(text, "%s%s%s%s", text->size ? "" : note, text->size ? ", " : ": ", prefix, name);
}

static bool has_another_lifetime(const replay_setup *setup) {
    unsigned doubts = 0;
    for (size_t i = 0; i < setup->pool_count; i++) {
        doubts |= setup->subjects[i].doubts;
    }
    return (doubts & DOUBT_LIFETIME) != 0;
}

static phrase growth_note(const subject *pool) {
    return phrase_of(
        "%s keeps growing: %s of its %s lives were never ended. That is a leak, unless "
        "the game means to keep them. If it does, set 'expectFull: true'.",
        pool->name, with_commas(pool->growth.never_ended).text,
        with_commas(pool->demand.acquires).text);
}

void list_notes(const sizing *results, void (*add)(void *user, const char *note), void *user) {
    const replay_setup *setup = &results->setup;
    for (size_t i = 0; i < setup->pool_count; i++) {
        if (results->advice[i].grows) {
            add(user, growth_note(&setup->subjects[i]).text);
        }
    }
    if (setup->was_cut) {
        add(user, "Nothing is exact, because a trace was cut and the end of that play is missing.");
    }
    if (setup->restored) {
        add(user, "Nothing is exact, because the game restored a snapshot. Peaks leave out what a "
                  "restore undid, but a frame that was played again adds its losses again.");
    }
    if (setup->restored && has_another_lifetime(setup)) {
        add(user, "Instances that were live at a restore keep the lifetime that was recorded. To "
                  "judge another lifetime, record again.");
    }
    if (setup->has_version_1) {
        add(user, "A version 1 trace has no sizes, and does not mark the calls that hooks made, so "
                  "they are replayed as ordinary calls. Record again to include both.");
    }
    for (int note = 0; note < NOTES; note++) {
        buffer text = {0};
        for (const advice *each = results->advice; each < results->advice + setup->count; each++) {
            if (!note_applies(results, each, note)) {
                continue;
            }
            bool names_kind = !each->subject->definition && note != APART;
            add_name(&text, notes[note], names_kind ? "group " : "", each->subject->name);
            if (note == APART) {
                buffer_format(&text, " (%" PRIu64 " together, %" PRIu64 " apart)",
                              each->subject->demand.peak, each->sum_of_peaks);
            }
        }
        if (text.size) {
            add(user, text.data);
        }
        buffer_free(&text);
    }
    buffer text = {0};
    for (const name_slot *slot = setup->pools.first; slot; slot = slot->hh.next) {
        if (!((const subject *)slot->value)->definition) {
            add_name(&text, "Only in the traces", "", slot->name);
        }
    }
    if (text.size) {
        add(user, text.data);
    }
    buffer_free(&text);
}
