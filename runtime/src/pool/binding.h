// Calls that Poolc.cs uses to run on_acquire and on_release itself, because a call from C into
// managed code costs more than all the rest of an acquire. They may change in any version.
//
// The binding runs on_acquire after an acquire and on_release before a release. A hook that leaves
// the manager alone cannot tell the difference. When one first calls the manager, the binding calls
// poolc_impl_enter_hook, and the manager is then in the state that it has during its own hooks.
//
// A binding must not begin this way from inside a hook, or while a trace is being recorded.
#ifndef POOLC_BINDING_H
#define POOLC_BINDING_H

#include <poolc/poolc.h>

/// poolc_release of each handle, without on_release. Calls into C are slow too, so a binding may
/// collect releases until it next needs the manager.
POOLC_API void poolc_impl_release_unhooked(poolc_manager *manager, const poolc_handle *handles,
                                           int count);

/// Makes those releases, and then a poolc_acquire_with that skips the new life's on_acquire.
POOLC_API void poolc_impl_acquire_unhooked(poolc_pool *pool, int priority,
                                           const poolc_handle *released, int count,
                                           poolc_acquired *out);

/// True if a pool is above its limit. A release may then run on_destroy, so it cannot wait. Only a
/// reload, a restore or a new instance makes this true.
POOLC_API bool poolc_impl_releases_may_destroy(const poolc_manager *manager);

/// `handle` must be live. With `releases`, these two also take the place of the release.
POOLC_API void poolc_impl_enter_hook(poolc_manager *manager, poolc_handle handle, bool releases);
POOLC_API void poolc_impl_leave_hook(poolc_manager *manager);

#endif
