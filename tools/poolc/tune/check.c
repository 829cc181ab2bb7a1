// `poolc tune --check`.
#include "tune/output.h"

// Empty if it is known. A trace before version 4 does not say whether poolc_evict made room, so
// there a cap has to count as full.
static const char *why_demand_is_unknown(const subject *pool) {
    bool made_room =
        (pool->doubts & DOUBT_GAME_EVICTS) && (pool->cap || (pool->doubts & DOUBT_FULL));
    if ((pool->doubts & DOUBT_LOST) || made_room) {
        return "lost instances while the game was recorded, so its demand is unknown; record again "
               "with POOLC_LIFT_LIMITS";
    }
    if (pool->doubts & DOUBT_FULL) {
        return "or its cap was full while the game was recorded, so the game may have held back, "
               "and its demand is unknown; record again with POOLC_LIFT_LIMITS";
    }
    if (pool->doubts & DOUBT_COUNTED) {
        return "peaked at exactly the maxCount that the game ran with, and the game called "
               "poolc_evict, so the game may enforce that limit itself, and the demand is unknown; "
               "let the game ask poolc_is_full, and record again";
    }
    return "";
}

// Why a pool or a group fails the check, or nothing if it passes.
static const char *why_check_fails(const sizing *results, const subject *sized) {
    bool is_enabled_pool = sized->definition && sized->max_count > 0;
    uint64_t lost = blamed_losses(sized);
    if (lost > 0 && !sized->expect_full) {
        const char *cure =
            sized->grows ? "it keeps growing, so look for a leak"
            : sized->suggested
                ? formatted("raise it to %s", summary_row(sized).cells[COLUMN_SUGGESTED])
                : "raise it";
        return formatted("would lose %s instance%s at maxCount %lu; %s, or set "
                         "'expectFull: true' if that is intended",
                         with_commas(lost), lost == 1 ? "" : "s", (unsigned long)sized->max_count,
                         cure);
    }
    if (is_enabled_pool && !sized->expect_full && *why_demand_is_unknown(sized)) {
        return formatted("%s, or set 'expectFull: true'", why_demand_is_unknown(sized));
    }
    if (is_enabled_pool && (sized->doubts & DOUBT_LIFETIME) && results->restored) {
        return "was recorded with another lifetime, in a game that restored snapshots, "
               "so the new lifetime cannot be replayed; record again";
    }
    return "";
}

bool check_losses(const sizing *results) {
    size_t failures = 0;
    bool has_acquires = false;
    for (const subject *each = results->pools; each < results->end; each++) {
        has_acquires |= each->demand.acquires > 0;
        const char *why = why_check_fails(results, each);
        if (*why) {
            print_problem(SEVERITY_ERROR, NULL, "%s %s %s", each->definition ? "pool" : "group",
                          quote_name(each->name), why);
            failures++;
        }
    }
    for (const name_slot *slot = results->pools_by_name.first; slot; slot = slot->hh.next) {
        const subject *pool = slot->value;
        if (!pool->definition && pool->demand.acquires > 0) {
            print_problem(SEVERITY_ERROR, NULL,
                          "the traces hold acquires for pool %s, which these files lack; if it was "
                          "renamed, record again, and if it was removed, list it as 'disabled'",
                          quote_name(pool->name));
            failures++;
        }
    }
    if (!has_acquires) {
        print_problem(SEVERITY_ERROR, NULL,
                      "the traces hold no acquire for these pools, so there is nothing to check; "
                      "record some play");
    }
    return has_acquires && failures == 0;
}
