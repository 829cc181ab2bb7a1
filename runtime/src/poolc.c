// The library is this one unit. The compiler can then inline across its files, and what they share
// with each other is static. Each file still includes what it needs, and uses only those above it.
#define POOLC_IMPL_LIBRARY

// The poolc command and the tests link a copy in which those functions are visible.
#ifndef POOLC_PRIVATE
#define POOLC_PRIVATE static
#endif

// clang-format off
// NOLINTBEGIN(bugprone-suspicious-include)
#include "base/error.c"
#include "base/allocation.c"
#include "base/table.c"

#include "format/checksums.c"
#include "format/blob.c"
#include "format/snapshot.c"

#include "trace/recorder.c"

#include "pool/addresses.c"
#include "pool/handles.c"
#include "pool/memory.c"
#include "pool/storage.c"
#include "pool/order.c"
#include "pool/clock.c"
#include "pool/timers.c"
#include "pool/pool.c"
#include "pool/guards.c"
#include "pool/victims.c"
#include "pool/messages.c"
#include "pool/updates.c"
#include "pool/life.c"
#include "pool/clears.c"
#include "pool/acquire.c"
#include "pool/advance.c"
#include "pool/calls.c"
#include "pool/walks.c"
#include "pool/binding.c"

#include "load/catalog.c"
#include "load/prefabs.c"
#include "load/find.c"
#include "load/groups.c"
#include "load/describe.c"
#include "load/prewarm.c"
#include "load/reload.c"
#include "load/manager.c"
#include "load/rebind.c"
#include "load/files.c"

#include "snapshot/limits.c"
#include "snapshot/save.c"
#include "snapshot/migration.c"
#include "snapshot/restore.c"
// NOLINTEND(bugprone-suspicious-include)
// clang-format on
