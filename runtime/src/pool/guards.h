// Guards spare the lives that the game is using from eviction: see poolc_impl_guard.
#ifndef POOLC_GUARDS_H
#define POOLC_GUARDS_H

#include "pool/pool.h"

/// Tells the trace which lives are spared, if those have changed.
POOLC_PRIVATE void poolc_record_spared(const poolc_manager *manager);

/// For the unload. The C++ iterators that are left will then not touch the manager.
POOLC_PRIVATE void poolc_detach_loops(poolc_manager *manager);

#endif
