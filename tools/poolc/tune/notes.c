#include "tune/output.h"

#include <inttypes.h>

// The notes that list names: those in the table below, and then these.
enum { APART = 17, ONLY_TRACES, NOTES };

// A note is printed once, followed by all the names that it applies to.
static void add_name(buffer *text, const char *note, const char *name) {
    buffer_format(text, "%s%s%s", text->size ? "" : note, text->size ? ", " : ": ", name);
}

static void add_to_notes(buffer *texts, const sizing *results, const subject *sized) {
    const demand *wanted = &sized->demand;
    unsigned doubts = sized->definition ? sized->doubts : 0;
    const struct {
        bool applies;
        const char *text;
    } notes[] = {
        {doubts & DOUBT_LOST,
         "Not exact, because the recording itself lost instances. For true demand, record with "
         "POOLC_LIFT_LIMITS, with these pools enabled and their creates succeeding"},
        {doubts & DOUBT_GAME_EVICTS,
         "Not exact, because the game called poolc_evict. For true demand, let it evict only when "
         "poolc_is_full is true, and record with POOLC_LIFT_LIMITS"},
        // A loss is the stronger reason, and has the same cure.
        {(doubts & DOUBT_FULL) && !(doubts & DOUBTS_OF_LOSS),
         "Not exact, because they or their caps were full while recording, so the game may have "
         "held back. For true demand, record with POOLC_LIFT_LIMITS"},
        {doubts & DOUBT_COUNTED,
         "Not exact, because the game called poolc_evict, and the peak equals the maxCount that it "
         "ran with. If it compares a count with maxCount, let it ask poolc_is_full instead"},
        {doubts & DOUBT_LIFETIME,
         "Not exact, because they were recorded with another lifetime. The replay uses the one "
         "given here, but lacks whatever the game would then have done differently"},
        {doubts & DOUBT_VERSION_1, "Not exact, because a version 1 trace does not say whether they "
                                   "were used before or after their instances expired"},
        {doubts & DOUBT_SLOT_HOOKS, "Not exact, because they were used by on_create or on_destroy, "
                                    "which run more or less often at other sizes"},
        {doubts & DOUBT_NESTING,
         "Not exact, because they were used by hooks nested over 1,024 deep, or while loops and "
         "calls were sparing over 1,024 instances"},
        {doubts & DOUBT_HOOKS, "Not exact, because they were used by the hooks of a pool that "
                               "would lose instances, or is disabled, missing or not exact"},
        {doubts & DOUBT_CAP, "Not exact, because they share a cap with a pool that is not exact"},
        {sized->ended_by_game && !is_demand_unknown(sized) && wanted->peak > 1 &&
             sized->peaked_at_max_count,
         "The peak equals the maxCount that the game ran with. If the game makes room itself, true "
         "demand is higher: let it use poolc_is_full and poolc_evict"},
        {sized->had_several_limits,
         "Their maxCount changed while the game was recorded, from code or by a reload. These "
         "results are for the numbers in the files"},
        {sized->shows_ages && !sized->expect_full,
         "None of their instances was ever released. If eviction is meant to end them, set "
         "'expectFull: true'"},
        {sized->verdict == SIZE_TOO_SMALL && sized->may_evict &&
             wanted->peak > wanted->acquires / 2 && wanted->ends < wanted->acquires / 2 &&
             wanted->peak / 2 > sized->max_count,
         "Most of their instances were never released, so the peak may only show how long the game "
         "was played. If being full is normal, set 'expectFull: true'"},
        {wants_ages(results, sized) && results->total.nanoseconds == 0,
         "To see how long instances last, call poolc_advance while recording"},
        {wanted->busy > 0 && sized->max_count > 0,
         "Their refusals include acquires that hooks made during a clear or a restore, or inside "
         "1,000 others. No size would allow those"},
        {sized->definition && !sized->declared, "Only in the pool files"},
    };
    _Static_assert(COUNT_OF(notes) == APART, "the other notes follow these");
    for (size_t i = 0; i < COUNT_OF(notes); i++) {
        if (notes[i].applies) {
            add_name(&texts[i], notes[i].text, sized->definition ? "" : "group ");
            buffer_text(&texts[i], sized->name);
        }
    }
    if (!has_row(sized) && 2 * wanted->peak < sized->sum_of_peaks) {
        add_name(&texts[APART],
                 "These groups' pools peak at different times, so one cap for the group could be "
                 "under half the sum of their peaks",
                 sized->name);
        buffer_format(&texts[APART], " (%" PRIu64 " together, %" PRIu64 " apart)", wanted->peak,
                      sized->sum_of_peaks);
    }
}

static const char *growth_note(const subject *pool) {
    return formatted(
        "%s keeps growing: %s of its %s lives were never ended. That is a leak, unless "
        "the game means to keep them. If it does, set 'expectFull: true'.",
        pool->name, with_commas(pool->growth.never_ended), with_commas(pool->demand.acquires));
}

const char **list_notes(const sizing *results) {
    const char **notes =
        new_memory(((size_t)(results->end - results->pools) + NOTES + 5) * sizeof *notes);
    size_t count = 0;
    buffer texts[NOTES] = {0};
    unsigned doubts = 0;
    for (const subject *each = results->pools; each < results->end; each++) {
        if (each->grows && each->definition) {
            notes[count++] = growth_note(each);
        }
        add_to_notes(texts, results, each);
        doubts |= each->doubts;
    }
    for (const name_slot *slot = results->pools_by_name.first; slot; slot = slot->hh.next) {
        if (!((const subject *)slot->value)->definition) {
            add_name(&texts[ONLY_TRACES], "Only in the traces", slot->name);
        }
    }
    if (results->was_cut) {
        notes[count++] =
            "Nothing is exact, because a trace was cut and the end of that play is missing.";
    }
    if (results->restored) {
        notes[count++] =
            "Nothing is exact, because the game restored a snapshot. Peaks leave out what a "
            "restore undid, but a frame that was played again adds its losses again.";
    }
    if (results->restored && (doubts & DOUBT_LIFETIME)) {
        notes[count++] =
            "Instances that were live at a restore keep the lifetime that was recorded. To "
            "judge another lifetime, record again.";
    }
    if (results->has_version_1) {
        notes[count++] =
            "A version 1 trace has no sizes, and does not mark the calls that hooks made, so "
            "they are replayed as ordinary calls. Record again to include both.";
    }
    for (buffer *text = texts; text < texts + NOTES; text++) {
        if (text->size) {
            notes[count++] = text->data;
        }
    }
    return notes;
}
