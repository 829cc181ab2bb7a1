// How poolc.hpp keeps C++ objects in the C runtime's instances. Nothing here is for games to use.
#ifndef POOLC_POOLC_DETAIL_HPP
#define POOLC_POOLC_DETAIL_HPP

#include "poolc.h"

#include <cstdio>
#include <exception>
#include <new>
#include <string_view>
#include <type_traits>
#include <utility>

#ifdef __GNUC__
#define POOLC_IMPL_FORCE_INLINE inline __attribute__((always_inline))
#else
#define POOLC_IMPL_FORCE_INLINE inline
#endif

namespace poolc::detail {

// ---- Telling types apart ----

// Its address stands for T. It is not const, so that no linker merges two of them.
template <class T> inline char type_tag;

// The C runtime compares types by name, so the name includes the tag's address.
struct TypeName {
    TypeName(std::string_view signature, const void *tag) {
        size_t start = signature.find("T = "); // As gcc and clang write it.
        if (start != signature.npos) {
            signature = signature.substr(start + 4, signature.size() - start - 5);
        }
        signature = signature.substr(0, 100);
        std::snprintf(text, sizeof text, "%.*s (%p)", static_cast<int>(signature.size()),
                      signature.data(), tag);
    }
    char text[128];
};

template <class T> const char *type_name() {
#ifdef __GNUC__
    static const TypeName name(__PRETTY_FUNCTION__, &type_tag<T>);
#else
    static const TypeName name("a C++ type", &type_tag<T>);
#endif
    return name.text;
}

// ---- Knowing whether a life has an object ----

// A type that C could declare. It has no constructor to wait for.
template <class T>
inline constexpr bool is_c_type =
    std::conjunction_v<std::is_trivially_copyable<T>, std::is_trivially_default_constructible<T>,
                       std::disjunction<std::is_aggregate<T>, std::is_scalar<T>>>;

// Any other type is followed by a stamp, which names the life whose constructor has finished. So a
// life has no object while its constructor runs, or if a C call began it.
template <class T> struct Stamped {
    alignas(T) unsigned char object[sizeof(T)];
    uint32_t stamp;
};

template <class T> using Instance = std::conditional_t<is_c_type<T>, T, Stamped<T>>;

// Never 0, which is the stamp of new memory and of a destroyed object.
constexpr uint32_t stamp_of(poolc_handle handle) {
    return static_cast<uint32_t>(handle >> 32) * 2 + 1;
}

template <class T>
bool has_object([[maybe_unused]] void *instance, [[maybe_unused]] poolc_handle handle) {
    if constexpr (is_c_type<T>) {
        return true;
    } else {
        return static_cast<Stamped<T> *>(instance)->stamp == stamp_of(handle);
    }
}

template <class T>
void set_stamp([[maybe_unused]] void *instance, [[maybe_unused]] uint32_t stamp) {
    if constexpr (!is_c_type<T>) {
        static_cast<Stamped<T> *>(instance)->stamp = stamp;
    }
}

template <class T> T *object_in(void *instance) {
    return std::launder(static_cast<T *>(instance));
}

template <class T> T *get(const poolc_manager *manager, poolc_handle handle) {
    using Object = std::remove_const_t<T>;
    const poolc_impl_range *range = nullptr;
    // A restore may give a handle of the abandoned future to a pool of another type.
    if (!poolc_impl_locate(manager, handle, &range) ||
        poolc_impl_core(range->pool)->user != &type_tag<Object>) {
        return nullptr;
    }
    void *instance = poolc_impl_instance(range->block, static_cast<uint32_t>(handle));
    return has_object<Object>(instance, handle) ? object_in<T>(instance) : nullptr;
}

// ---- Constructing and destroying ----

#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif
template <class T, class... Args>
void construct(void *instance, poolc_handle handle, Args &&...args) {
    if constexpr (std::is_aggregate_v<T> && !std::is_constructible_v<T, Args...>) {
        ::new (instance) T{std::forward<Args>(args)...};
    } else {
        ::new (instance) T(std::forward<Args>(args)...);
    }
    set_stamp<T>(instance, stamp_of(handle));
}
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

template <class T> void destroy(const poolc_event *event) noexcept {
    if (has_object<T>(event->instance, event->handle)) {
        set_stamp<T>(event->instance, 0);
        object_in<T>(event->instance)->~T();
    }
}

// An exception must not pass through the C runtime, so a hook catches it.
template <class Action>
void catch_into([[maybe_unused]] std::exception_ptr &thrown, Action action) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        action();
    } catch (...) {
        thrown = std::current_exception();
    }
#else
    action();
#endif
}

// A type with a destructor is constructed in on_acquire, where the runtime keeps its memory from
// being reused. The hook's `arg` is then the thread's current Emplacement.
struct Emplacement {
    void (*run)(void *action, const poolc_event *event);
    void *action;
    bool finished;
    std::exception_ptr thrown;
    static inline thread_local Emplacement *current = nullptr;
};

template <class T, bool restores> void on_acquire(const poolc_event *event) noexcept {
    Emplacement *emplacement = Emplacement::current;
    bool is_emplace = emplacement && event->arg == emplacement;
    if (POOLC_IMPL_LIKELY(is_emplace)) {
        catch_into(emplacement->thrown, [=] { emplacement->run(emplacement->action, event); });
    } else if constexpr (restores) {
        // If this throws, the life has no object, and the game finds that out from its get.
        std::exception_ptr thrown;
        if (!event->arg) {
            set_stamp<T>(event->instance, 0);
            catch_into(thrown, [=] { construct<T>(event->instance, event->handle); });
        }
    }
    if (!POOLC_IMPL_LIKELY(poolc_get(event->manager, event->handle))) {
        destroy<T>(event); // The constructor ended its own life.
    } else if (is_emplace) {
        emplacement->finished = !emplacement->thrown;
    }
}

template <class Action>
POOLC_IMPL_FORCE_INLINE poolc_handle acquire_and_run(poolc_manager *manager, poolc_pool *pool,
                                                     int priority, Action action) {
    auto run = [](void *erased, const poolc_event *event) {
        (*static_cast<Action *>(erased))(event);
    };
    Emplacement emplacement{run, &action, false, nullptr};
    Emplacement *outer = std::exchange(Emplacement::current, &emplacement);
    poolc_handle handle = poolc_acquire_handle(pool, priority, &emplacement);
    Emplacement::current = outer;
    if (POOLC_IMPL_LIKELY(emplacement.finished)) {
        return handle;
    }
    poolc_release(manager, handle);
    if (emplacement.thrown) {
        std::rethrow_exception(emplacement.thrown);
    }
    return 0;
}

// A trivially copyable type is constructed after its acquire, with no hook to protect it. This
// stands for that life meanwhile. If the constructor is inline and calls nothing, it compiles away.
class UnfinishedLife {
  public:
    UnfinishedLife(poolc_manager *manager, poolc_handle handle)
        : manager_(manager), handle_(handle), outer_(std::exchange(innermost, this)) {}
    UnfinishedLife(const UnfinishedLife &) = delete;
    UnfinishedLife &operator=(const UnfinishedLife &) = delete;
    ~UnfinishedLife() {
        innermost = outer_;
        if (!finished_) {
            poolc_release(manager_, handle_);
        } else if (pinned_) {
            poolc_pin(manager_, handle_, false);
        }
    }

    void finish() {
        finished_ = true;
    }

    // Keeps a constructor that emplaces from evicting its own object.
    static void protect_from(const poolc_pool *pool) {
        if (!POOLC_IMPL_LIKELY(!innermost) && poolc_is_full(pool)) {
            pin_all();
        }
    }

  private:
    static void pin_all() {
        for (UnfinishedLife *life = innermost; life && !life->pinned_; life = life->outer_) {
            poolc_pin(life->manager_, life->handle_, true);
            life->pinned_ = true;
        }
    }

    static inline thread_local UnfinishedLife *innermost = nullptr;
    poolc_manager *manager_;
    poolc_handle handle_;
    UnfinishedLife *outer_;
    bool finished_ = false, pinned_ = false;
};

// ---- Releasing by address ----

// Releases the object if it is live in the block of `nearby`, a handle that may be stale.
template <class T>
POOLC_IMPL_FORCE_INLINE bool release_near(poolc_manager *manager, poolc_pool *pool,
                                          poolc_handle nearby, const T *object) {
    const auto *table = static_cast<const poolc_impl_manager *>(static_cast<void *>(manager));
    size_t number = static_cast<uint32_t>(nearby) / POOLC_IMPL_BLOCK_SLOTS;
    if (!nearby || number >= table->id_count / POOLC_IMPL_BLOCK_SLOTS ||
        table->ranges[number].pool != pool) {
        return false;
    }
    const poolc_impl_range &range = table->ranges[number];
    uintptr_t place = (reinterpret_cast<uintptr_t>(object) -
                       reinterpret_cast<uintptr_t>(range.block->instances)) /
                      sizeof(Instance<T>);
    return place < POOLC_IMPL_BLOCK_SLOTS && (range.block->live >> place & 1) &&
           poolc_impl_instance(range.block, place) == object &&
           poolc_impl_release_slot(pool, range.block, range.first_slot + place) == POOLC_OK;
}

// ---- Loops and walks ----

inline bool step(poolc_iter &loop) {
    return poolc_next(&loop);
}
inline bool step(poolc_walk &walk) {
    return poolc_step(&walk);
}
inline poolc_handle handle_at(const poolc_iter &loop) {
    return poolc_iter_handle(&loop);
}
inline poolc_handle handle_at(const poolc_walk &walk) {
    return walk.handle;
}

} // namespace poolc::detail

#endif
