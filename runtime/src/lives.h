// The life cycle of an instance: create, acquire, release, destroy, and the hooks between them.
#ifndef POOLC_LIVES_H
#define POOLC_LIVES_H

#include "state.h"

/// Works out what the inline calls may do. Call it when the settings or `occupied` have changed.
void poolc_review_detours(poolc_pool *pool);

/// Creates an idle instance. The pool must be under its limit.
poolc_result poolc_create_idle(poolc_pool *pool);

/// Destroys the instance in a slot that is in no list.
void poolc_destroy_instance(poolc_pool *pool, uint32_t slot);

/// Destroys idle instances until the pool has at most `kept` instances, or none idle.
void poolc_destroy_idle(poolc_pool *pool, uint32_t kept);

void poolc_end_life(life ending, poolc_reason reason, bool destroy);

/// Brings a pool down to a lowered limit, as far as its policy and pins allow.
void poolc_shrink(poolc_pool *pool);

#endif
