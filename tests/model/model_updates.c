// An update's order is that of the ages at its start, and then that of the births.
#include "model.h"

static const call *outermost_on_same_list(const call *update) {
    const call *found = update;
    for (const call *outer = update->outer; outer; outer = outer->outer) {
        found = outer->kind == UPDATE && outer->list == update->list ? outer : found;
    }
    return found;
}

static const progress *progress_of(const call *wanted) {
    const progress *so_far = current_progress();
    for (const call *made = game.call; made != wanted; made = made->outer) {
        so_far--;
    }
    return so_far;
}

void begin_update(progress *so_far) {
    so_far->began = model.now.ticks;
    EACH_POOL (pool) {
        EACH_INSTANCE (it, pool) {
            it->places[model.depth - 1] = (update_place){
                .age = it->age,
                // A nested update may place a touched instance at its old age or its new one.
                .is_loose = it->age > it->born &&
                            it->age > progress_of(outermost_on_same_list(game.call))->began};
        }
    }
}

// Where a life comes in the present update, or 0 if it is not to be visited any more.
static uint64_t place_of(const instance_model *it) {
    const update_place *place = &it->places[model.depth - 1];
    bool is_arrival = it->born > current_progress()->began;
    if (!it->live || place->is_visited || !(game.call->updated >> index_of(it->pool) & 1) ||
        (is_arrival && game.call->flags != POOLC_WITH_ARRIVALS)) {
        return 0;
    }
    return is_arrival                               ? it->born
           : game.call->flags == POOLC_NEWEST_FIRST ? ~place->age
                                                    : place->age;
}

void model_visit(poolc_handle handle) {
    instance_model *visited = live_instance(handle);
    REQUIRE(visited && place_of(visited) != 0);
    bool is_arrival = visited->born > current_progress()->began;
    EACH_POOL (pool) {
        EACH_INSTANCE (it, pool) {
            bool is_loose = it->places[model.depth - 1].is_loose;
            REQUIRE(place_of(it) == 0 || place_of(it) >= place_of(visited) ||
                    (is_loose && !is_arrival) || visited->places[model.depth - 1].is_loose);
        }
    }
    visited->places[model.depth - 1].is_visited = true;
}

void end_update(const call *made) {
    EACH_POOL (pool) {
        EACH_INSTANCE (it, pool) {
            REQUIRE(made->result != POOLC_OK || place_of(it) == 0);
        }
    }
}

bool is_being_visited(const instance_model *it) {
    const call *made = game.call;
    while (made && !(made->kind == UPDATE && made->handle == it->handle)) {
        made = made->outer;
    }
    return made != NULL;
}
