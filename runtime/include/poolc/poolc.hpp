// poolc for C++17: typed pools and handles, constructors and destructors, and range-for loops.
// It needs neither exceptions nor RTTI. raw() leads to the rest of the C interface in poolc.h.
#ifndef POOLC_POOLC_HPP
#define POOLC_POOLC_HPP

#include "poolc.h"
#include "poolc_detail.hpp"

#include <initializer_list>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace poolc {

/// One life of one object. It may be kept for ever: once that life has ended, it gets nothing.
template <class T> class Handle {
  public:
    constexpr Handle() = default;
    /// Any value is safe, because a get also checks the type.
    constexpr explicit Handle(poolc_handle handle) : handle_(handle) {}
    template <class U, class = std::enable_if_t<std::is_same_v<const U, T>>>
    constexpr Handle(Handle<U> other) : handle_(other.raw()) {}

    /// False if it never named a life. Only a get tells whether that life has ended.
    constexpr explicit operator bool() const {
        return handle_ != 0;
    }
    constexpr poolc_handle raw() const {
        return handle_;
    }

    friend constexpr bool operator==(Handle a, Handle b) {
        return a.handle_ == b.handle_;
    }
    friend constexpr bool operator!=(Handle a, Handle b) {
        return a.handle_ != b.handle_;
    }

  private:
    poolc_handle handle_ = 0;
};

/// An input iterator over a pool's objects. `Cursor` is poolc_iter or poolc_walk.
template <class T, class Cursor> class Iterator {
  public:
    using iterator_category = std::input_iterator_tag;
    using value_type = std::remove_const_t<T>;
    using difference_type = std::ptrdiff_t;
    using pointer = T *;
    using reference = T &;

    Iterator() = default;

    T &operator*() const {
        return *operator->();
    }
    T *operator->() const {
        return detail::object_in<T>(cursor_.instance);
    }
    Handle<T> handle() const {
        return Handle<T>(detail::handle_at(cursor_));
    }

    Iterator &operator++() {
        do {
            ended_ = !detail::step(cursor_);
        } while (!ended_ && !POOLC_IMPL_LIKELY(detail::has_object<value_type>(
                                cursor_.instance, detail::handle_at(cursor_))));
        return *this;
    }
    Iterator operator++(int) {
        Iterator before = *this;
        ++*this;
        return before;
    }

    friend bool operator==(const Iterator &a, const Iterator &b) {
        return a.ended_ == b.ended_ && (a.ended_ || a.cursor_.instance == b.cursor_.instance);
    }
    friend bool operator!=(const Iterator &a, const Iterator &b) {
        return !(a == b);
    }

  private:
    template <class> friend class Pool;
    explicit Iterator(const Cursor &start) : cursor_(start) {
        ++*this;
    }

    Cursor cursor_{};
    bool ended_ = true;
};

/// Refers to a pool, as a pointer does, until the unload. It is cheap to copy. A Pool<const T> can
/// only read. One that is false acts as an empty pool that refuses.
template <class T> class Pool {
    using Object = std::remove_const_t<T>;

  public:
    /// A range of the objects by age.
    class Walk {
      public:
        Iterator<T, poolc_walk> begin() const {
            return Pool::start(start_(pool_));
        }
        Iterator<T, poolc_walk> end() const {
            return {};
        }

      private:
        friend Pool;
        Walk(const poolc_pool *pool, poolc_walk (*start)(const poolc_pool *))
            : pool_(pool), start_(start) {}
        const poolc_pool *pool_;
        poolc_walk (*start_)(const poolc_pool *);
    };

    Pool() = default;
    template <class U, class = std::enable_if_t<std::is_same_v<const U, T>>>
    Pool(const Pool<U> &other) : Pool(other.raw()) {}

    explicit operator bool() const {
        return pool_ != nullptr;
    }
    poolc_pool *raw() const {
        return pool_;
    }
    size_t size() const {
        return static_cast<size_t>(poolc_pool_stats(pool_).live);
    }

    /// Begins a life and constructs its object. False if the pool refused, and then the arguments
    /// are untouched. If the constructor throws, the life ends and the exception goes on.
    /// This may evict first, so no argument may refer to an unpinned object of this pool or group.
    template <class... Args> POOLC_IMPL_FORCE_INLINE Handle<T> emplace(Args &&...args) const {
        return emplace_with_priority(0, std::forward<Args>(args)...);
    }

    template <class... Args>
    POOLC_IMPL_FORCE_INLINE Handle<T> emplace_with_priority(int priority, Args &&...args) const {
        static_assert(!std::is_const_v<T>, "a Pool<const T> can only read");
        detail::UnfinishedLife::protect_from(pool_);
        if constexpr (std::is_trivially_copyable_v<T>) {
            // Any `arg` but NULL tells the hook of POOLC_SAVE_LIVES that this is no restore.
            poolc_acquired got = poolc_acquire_with(pool_, priority, &detail::type_tag<T>);
            if (POOLC_IMPL_LIKELY(got.result == POOLC_OK)) {
                detail::UnfinishedLife life(manager_, got.handle);
                detail::construct<T>(got.instance, got.handle, std::forward<Args>(args)...);
                life.finish();
            }
            return Handle<T>(got.handle);
        } else {
            return Handle<T>(
                detail::acquire_and_run(manager_, pool_, priority, [&](const poolc_event *event) {
                    detail::construct<T>(event->instance, event->handle,
                                         std::forward<Args>(args)...);
                }));
        }
    }

    /// Null once the life has ended. Like Manager::get, it takes a handle from any pool of T.
    T *get(Handle<const Object> handle) const {
        return detail::get<T>(manager_, handle.raw());
    }

    /// False unless the object is live in this pool. A constructor may ask for its own. O(log n).
    Handle<T> handle_of(const T &object) const {
        return Handle<T>(poolc_handle_of(pool_, std::addressof(object)));
    }

    /// These end a life and destroy its object. False if there was no such life.
    bool release(Handle<T> handle) const {
        static_assert(!std::is_const_v<T>, "a Pool<const T> can only read");
        return poolc_release(manager_, handle.raw()) == POOLC_OK;
    }
    POOLC_IMPL_FORCE_INLINE bool release(const T &object) const {
        if (POOLC_IMPL_LIKELY(
                detail::release_near(manager_, pool_, last_found_.raw(), std::addressof(object)))) {
            return true;
        }
        last_found_ = handle_of(object);
        return release(last_found_);
    }

    /// The body of a loop or a walk may emplace and release. A loop has no particular order.
    Iterator<T, poolc_iter> begin() const {
        return start(poolc_each(pool_));
    }
    Iterator<T, poolc_iter> end() const {
        return {};
    }
    Walk oldest_first() const {
        return {pool_, poolc_oldest_first};
    }
    Walk newest_first() const {
        return {pool_, poolc_newest_first};
    }

  private:
    friend class Manager;
    explicit Pool(poolc_pool *pool) : pool_(pool), manager_(poolc_manager_of(pool)) {}

    template <class Cursor> static Iterator<T, Cursor> start(const Cursor &cursor) {
        return Iterator<T, Cursor>(cursor);
    }

    poolc_pool *pool_ = nullptr;
    poolc_manager *manager_ = nullptr;
    mutable Handle<T> last_found_; // So that a loop that releases searches once for each block.
};

/// Binds a prefab id to a type, with the flags of poolc_prefab. Change no other field afterwards.
/// POOLC_SAVE_BYTES needs a trivially copyable type, and POOLC_SAVE_LIVES a default constructor.
template <class T> poolc_prefab prefab(const char *id, uint32_t flags = 0) {
    static_assert(std::is_same_v<T, std::decay_t<T>>, "T cannot be const, a reference or an array");
    poolc_prefab made{};
    made.id = id;
    made.type = detail::type_name<T>();
    made.size = sizeof(detail::Instance<T>);
    made.align = alignof(detail::Instance<T>);
    made.user = &detail::type_tag<T>;
    made.flags = flags;
    if constexpr (!std::is_trivially_copyable_v<T>) {
        made.on_acquire = detail::on_acquire<T, false>;
        made.on_release = detail::destroy<T>;
        made.flags |= flags & POOLC_SAVE_BYTES ? POOLC_IMPL_CANNOT_SAVE : 0;
    }
    if (flags & POOLC_SAVE_LIVES) {
        if constexpr (std::is_default_constructible_v<T>) {
            made.on_acquire = detail::on_acquire<T, true>;
        } else {
            made.flags |= POOLC_IMPL_CANNOT_SAVE;
        }
    }
    return made;
}

/// Owns the pools and their objects. Moving it leaves pools, handles and pointers valid. One that
/// failed to load or was moved from is false, and finds and gets nothing.
class Manager {
  public:
    using Prefabs = std::initializer_list<poolc_prefab>;

    /// poolc_load and poolc_load_file. The prefabs are added to any that the options have.
    static Manager load(const void *blob, size_t size, Prefabs prefabs, poolc_options options,
                        poolc_error *error = nullptr) {
        std::vector<poolc_prefab> joined = add_prefabs(options, prefabs);
        return Manager(poolc_load(blob, size, &options, error));
    }
    static Manager load_file(const char *path, Prefabs prefabs, poolc_options options,
                             poolc_error *error = nullptr) {
        std::vector<poolc_prefab> joined = add_prefabs(options, prefabs);
        return Manager(poolc_load_file(path, &options, error));
    }
    static Manager load(const void *blob, size_t size, Prefabs prefabs,
                        poolc_error *error = nullptr) {
        return load(blob, size, prefabs, poolc_options{}, error);
    }
    static Manager load_file(const char *path, Prefabs prefabs, poolc_error *error = nullptr) {
        return load_file(path, prefabs, poolc_options{}, error);
    }

    Manager() = default;
    Manager(Manager &&other) noexcept : manager_(std::exchange(other.manager_, nullptr)) {}
    Manager &operator=(Manager &&other) noexcept {
        if (this != &other) {
            poolc_unload(manager_); // First, because destructors may still use this manager.
            manager_ = std::exchange(other.manager_, nullptr);
        }
        return *this;
    }
    ~Manager() {
        poolc_unload(manager_);
    }

    explicit operator bool() const {
        return manager_ != nullptr;
    }
    poolc_manager *raw() const {
        return manager_;
    }

    /// By a key from the generated header, or by name. False, and logged, if the pool is unknown or
    /// holds another type.
    template <class T> Pool<T> find(poolc_key key) {
        return Pool<T>(poolc_find_key(manager_, key, detail::type_name<std::remove_const_t<T>>()));
    }
    template <class T> Pool<T> find(const char *name) {
        return Pool<T>(poolc_find(manager_, name, detail::type_name<std::remove_const_t<T>>()));
    }
    template <class T> Pool<const T> find(poolc_key key) const {
        return const_cast<Manager *>(this)->find<const T>(key);
    }
    template <class T> Pool<const T> find(const char *name) const {
        return const_cast<Manager *>(this)->find<const T>(name);
    }

    /// Null once the life has ended.
    template <class T> T *get(Handle<T> handle) {
        return detail::get<T>(manager_, handle.raw());
    }
    template <class T> const T *get(Handle<T> handle) const {
        return detail::get<T>(manager_, handle.raw());
    }

    /// Ends a life and destroys its object. False if the life had already ended.
    template <class T> bool release(Handle<T> handle) {
        return poolc_release(manager_, handle.raw()) == POOLC_OK;
    }

  private:
    explicit Manager(poolc_manager *manager) : manager_(manager) {}

    // Allocates only if there are two lists to join. The options then point into the result.
    static std::vector<poolc_prefab> add_prefabs(poolc_options &options, Prefabs prefabs) {
        std::vector<poolc_prefab> joined;
        if (options.prefab_count == 0) {
            options.prefabs = prefabs.begin();
            options.prefab_count = prefabs.size();
        } else if (options.prefabs && prefabs.size() > 0) {
            joined.assign(options.prefabs, options.prefabs + options.prefab_count);
            joined.insert(joined.end(), prefabs);
            options.prefabs = joined.data();
            options.prefab_count = joined.size();
        }
        return joined;
    }

    poolc_manager *manager_ = nullptr;
};

} // namespace poolc

#endif
