// How poolc.hpp keeps C++ objects in the C runtime's instances. Nothing here is for games to use.
#ifndef POOLC_POOLC_DETAIL_HPP
#define POOLC_POOLC_DETAIL_HPP

#include "poolc.h"

#include <new>
#include <type_traits>
#include <utility>

#ifdef POOLC_IMPL_SYSTEM_HEADERS
#pragma GCC system_header
#endif

// Hidden variables differ between shared libraries on every platform, and do not stop gcc's from
// being unloaded.
#if defined(POOLC_IMPL_GNU) && !defined(_WIN32)
#define POOLC_IMPL_HIDDEN __attribute__((visibility("hidden")))
#else
#define POOLC_IMPL_HIDDEN
#endif

#ifdef POOLC_IMPL_GNU
#define POOLC_IMPL_FORCE_INLINE inline __attribute__((always_inline))
#define POOLC_IMPL_SIGNATURE __PRETTY_FUNCTION__
#else
#define POOLC_IMPL_FORCE_INLINE inline // MSVC warns (C4714) wherever it cannot obey __forceinline.
#define POOLC_IMPL_SIGNATURE __FUNCSIG__
#endif

namespace poolc {

template <class Base, size_t Size, size_t Align = alignof(Base)> class Any;

namespace detail {

// ---- What an instance holds ----

// A type that C could declare has no constructor to wait for. Any other object has a stamp, which
// is the handle of the life whose constructor has finished.
template <class T>
inline constexpr bool is_c_type =
    std::conjunction_v<std::is_trivially_copyable<T>, std::is_trivially_default_constructible<T>,
                       std::disjunction<std::is_aggregate<T>, std::is_scalar<T>>>;

// This starts an instance of Any.
struct AnyHeader {
    void *base;
    const poolc_impl_type *type;
    poolc_handle stamp;
};

// Unlike Any, it has no default argument, so it is spelled in only one way.
template <class Base, size_t Size, size_t Align> struct AnyOf;

template <class T> struct Layout {
    using Object = T;
    using Name = T;
    static constexpr bool is_any = false, has_stamp = !is_c_type<T>;
    static constexpr size_t object_at = 0, stamp_at = sizeof(T);
};

template <class Base, size_t Size, size_t Align> struct Layout<Any<Base, Size, Align>> {
    using Object = Base;
    using Name = AnyOf<Base, Size, Align>;
    static constexpr bool is_any = true, has_stamp = true;
    static constexpr size_t object_at = (sizeof(AnyHeader) + Align - 1) / Align * Align,
                            stamp_at = offsetof(AnyHeader, stamp), room = Size, align = Align;
};

// What the loops of a Pool<T> give. It does not need T to be complete.
template <class T> struct Element { using type = T; };
template <class Base, size_t Size, size_t Align> struct Element<Any<Base, Size, Align>> {
    using type = Base;
};
template <class T> struct Element<const T> { using type = const typename Element<T>::type; };

template <class Stored>
void set_stamp([[maybe_unused]] void *instance, [[maybe_unused]] poolc_handle stamp) {
    if constexpr (Layout<Stored>::has_stamp) {
        memcpy(static_cast<char *>(instance) + Layout<Stored>::stamp_at, &stamp, sizeof stamp);
    }
}

// Null while the constructor or the destructor is running, or if a C call began the life.
template <class Stored>
POOLC_IMPL_FORCE_INLINE auto *object_in(void *instance, [[maybe_unused]] poolc_handle handle) {
    using Object = typename Layout<Stored>::Object;
    if constexpr (Layout<Stored>::has_stamp) {
        poolc_handle stamp;
        memcpy(&stamp, static_cast<char *>(instance) + Layout<Stored>::stamp_at, sizeof stamp);
        if (!POOLC_IMPL_LIKELY(stamp == handle)) {
            return static_cast<Object *>(nullptr);
        }
    }
    if constexpr (Layout<Stored>::is_any) {
        instance = static_cast<AnyHeader *>(instance)->base;
    }
    // std::launder is a call at -O0.
    Object *object = __builtin_launder(static_cast<Object *>(instance));
    POOLC_IMPL_ASSUME(object);
    return object;
}

// ---- Telling types apart ----

template <class T> constexpr const char *signature() {
    return POOLC_IMPL_SIGNATURE;
}

// Where `part` starts in `text`, or else the length of `text`.
constexpr size_t find_in(const char *text, const char *part) {
    for (size_t at = 0;; at++) {
        size_t same = 0;
        while (part[same] && text[at + same] == part[same]) {
            same++;
        }
        if (!text[at] || (same > 0 && !part[same])) {
            return at;
        }
    }
}

// MSVC writes `struct Bullet` where POOLC_FIND and the other compilers have `Bullet`.
constexpr void copy_without_keywords(char *to, const char *from, size_t length) {
    const char *const keywords[] = {"struct ", "class ", "union ", "enum "};
    for (size_t at = 0; at < length; *to++ = from[at++]) {
        bool starts_word =
            at == 0 || from[at - 1] == '<' || from[at - 1] == ',' || from[at - 1] == ' ';
        for (const char *keyword : keywords) {
            if (starts_word && from[at] == keyword[0] && find_in(from + at, keyword) == 0) {
                at += find_in(keyword, "");
            }
        }
    }
}

// The part of the signature that spells T, which is where another signature has `double`.
template <class T> struct TypeName {
    static constexpr size_t length =
        find_in(signature<T>(), "") + find_in("double", "") - find_in(signature<double>(), "");
    char text[length + 1] = {};

    constexpr TypeName() {
        copy_without_keywords(text, signature<T>() + find_in(signature<double>(), "double"),
                              length);
    }

    // 0 for a type that is private to one file or function, as the three compilers spell those.
    constexpr uint64_t hash() const {
        const char *const marks[] = {"{anonymous}", "(anonymous", "`",        "<lambda",
                                     "(lambda",     "<unnamed",   "(unnamed", ")::"};
        for (const char *mark : marks) {
            if (text[find_in(text, mark)]) {
                return 0;
            }
        }
        uint64_t sum = 1;
        for (char letter : text) {
            sum = (sum ^ static_cast<unsigned char>(letter)) * 0x100000001B3;
        }
        return sum;
    }
};

// These are not const, so that all the code of one library uses one compiler's spelling.
POOLC_IMPL_HIDDEN inline char this_library;
template <class T> POOLC_IMPL_HIDDEN inline TypeName<T> name_of;

template <class T>
POOLC_IMPL_HIDDEN inline poolc_impl_type type_of = {
    {&type_of<T>, &this_library, TypeName<typename Layout<T>::Name>().hash()},
    name_of<typename Layout<T>::Name>.text,
    sizeof(T),
    alignof(T)};

template <class T> POOLC_IMPL_FORCE_INLINE bool is_type(const poolc_impl_type *type) {
    return POOLC_IMPL_LIKELY(type == &type_of<T>) ||
           (type && poolc_impl_is_same_type(&type->identity, &type_of<T>.identity));
}

// ---- Base classes ----

// A cast down from a virtual base does not compile.
template <class T, class Base, class = void> inline constexpr bool is_virtual_base = true;
template <class T, class Base>
inline constexpr bool
    is_virtual_base<T, Base, std::void_t<decltype(static_cast<T *>(std::declval<Base *>()))>> =
        false;

template <class Stored, class Base> void *find_base(void *instance) {
    if constexpr (Layout<Stored>::is_any) {
        return static_cast<AnyHeader *>(instance)->base;
    } else {
        return static_cast<Base *>(std::launder(static_cast<Stored *>(instance)));
    }
}

template <class Stored, class Base> bool starts_with_base() {
    if constexpr (Layout<Stored>::is_any || is_virtual_base<Stored, Base>) {
        return false;
    } else {
        // This cast only adds the offset, so any aligned address will do.
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        Stored *somewhere = reinterpret_cast<Stored *>(alignof(Stored));
        return static_cast<void *>(static_cast<Base *>(somewhere)) == somewhere;
    }
}

template <class Stored, class Base> POOLC_IMPL_HIDDEN poolc_impl_binding *binding_of() {
    static poolc_impl_binding binding = {
        &type_of<Stored>, &type_of<Base>, Layout<Stored>::object_at,
        Layout<Stored>::has_stamp ? Layout<Stored>::stamp_at : 0,
        starts_with_base<Stored, Base>() ? nullptr : find_base<Stored, Base>};
    return &binding;
}

// As object_in, for a binding whose base is Base. Adding an offset from the binding would make a
// virtual call wait for that to load.
template <class Base>
POOLC_IMPL_FORCE_INLINE Base *base_in(const poolc_impl_binding &binding, void *instance,
                                      poolc_handle handle) {
    poolc_handle stamp = handle;
    if (POOLC_IMPL_LIKELY(binding.stamp_at)) {
        memcpy(&stamp, static_cast<char *>(instance) + binding.stamp_at, sizeof stamp);
    }
    if (!POOLC_IMPL_LIKELY(stamp == handle)) {
        return nullptr;
    }
    return __builtin_launder(static_cast<Base *>(
        POOLC_IMPL_LIKELY(!binding.find_base) ? instance : binding.find_base(instance)));
}

// ---- From a handle to an object ----

template <class T> struct Found {
    poolc_pool *pool; // Null unless the life is of this type.
    T *object;        // Also null if it has no object.
};

// T is a pool's type, or the base or the exact type of what an Any holds.
template <class T>
POOLC_IMPL_FORCE_INLINE Found<T> find_object(const poolc_manager *manager, poolc_handle handle) {
    const poolc_impl_range *range = nullptr;
    if (!poolc_impl_locate(manager, handle, &range)) {
        return {};
    }
    unsigned char *instance = range->instances + handle % POOLC_IMPL_BLOCK_SLOTS * range->stride;
    if constexpr (std::has_virtual_destructor_v<T>) {
        const poolc_impl_binding *held = poolc_impl_core(range->pool)->binding;
        if (held && held->object_at) {
            const auto *header = reinterpret_cast<const AnyHeader *>(instance);
            bool has_object = header->stamp == handle;
            if (is_type<T>(held->base)) {
                return {range->pool, has_object ? static_cast<T *>(header->base) : nullptr};
            }
            if (has_object && is_type<T>(header->type)) {
                return {range->pool,
                        std::launder(reinterpret_cast<T *>(instance + held->object_at))};
            }
        }
    }
    return is_type<T>(poolc_impl_core(range->pool)->type)
               ? Found<T>{range->pool, object_in<T>(instance, handle)}
               : Found<T>{};
}

// T may also be the base that a prefab names. It is not inline, so that it slows no other type.
template <class T>
POOLC_IMPL_NEVER_INLINE Found<T> find_as_base(const poolc_manager *manager, poolc_handle handle) {
    const poolc_impl_range *range = nullptr;
    const poolc_impl_binding *binding = poolc_impl_locate(manager, handle, &range)
                                            ? poolc_impl_core(range->pool)->binding
                                            : nullptr;
    if (binding && is_type<T>(binding->base)) {
        return {range->pool, base_in<T>(*binding, poolc_get(manager, handle), handle)};
    }
    return find_object<T>(manager, handle);
}

template <class T>
POOLC_IMPL_FORCE_INLINE Found<T> find_in_any_pool(const poolc_manager *manager,
                                                  poolc_handle handle) {
    Found<T> found = find_object<T>(manager, handle);
    if constexpr (std::is_class_v<T>) {
        if (!POOLC_IMPL_LIKELY(found.pool) && poolc_get(manager, handle)) {
            return find_as_base<T>(manager, handle);
        }
    }
    return found;
}

// ---- Constructing and destroying ----

#ifdef POOLC_IMPL_GNU
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif
template <class Stored, class T, class... Args>
POOLC_IMPL_FORCE_INLINE T *construct(void *instance, poolc_handle handle, Args &&...args) {
    void *place = static_cast<char *>(instance) + Layout<Stored>::object_at;
    T *object = nullptr;
    set_stamp<Stored>(instance, 0);
    if constexpr (Layout<Stored>::is_any) { // The runtime clears the others.
        memset(place, 0, sizeof(T));
    }
#ifdef POOLC_IMPL_GNU
    // Otherwise the compiler may drop the zeros that a constructor does not overwrite.
    __asm__ volatile("" : : "m"(*static_cast<const char(*)[sizeof(T)]>(place)));
#endif
    if constexpr (std::is_aggregate_v<T> && !std::is_constructible_v<T, Args...>) {
        object = ::new (place) T{static_cast<Args &&>(args)...};
    } else {
        object = ::new (place) T(static_cast<Args &&>(args)...);
    }
    if constexpr (Layout<Stored>::is_any) {
        ::new (instance)
            AnyHeader{static_cast<typename Layout<Stored>::Object *>(object), &type_of<T>, 0};
    }
    set_stamp<Stored>(instance, handle);
    return object;
}
#ifdef POOLC_IMPL_GNU
#pragma GCC diagnostic pop
#endif

template <class Stored> void destroy(void *instance, poolc_handle handle) noexcept {
    using Object = typename Layout<Stored>::Object;
    if (Object *object = object_in<Stored>(instance, handle)) {
        set_stamp<Stored>(instance, 0);
        object->~Object();
    }
}

template <class Stored> void on_release(const poolc_event *event) noexcept {
    destroy<Stored>(event->instance, event->handle);
}

// For POOLC_SAVE_LIVES. An emplace passes an `arg`, and constructs for itself.
template <class T> void on_acquire(const poolc_event *event) noexcept {
    if (!event->arg) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
        try {
            construct<T, T>(event->instance, event->handle);
        } catch (...) { // It must not pass through the C runtime. The life then has no object.
        }
#else
        construct<T, T>(event->instance, event->handle);
#endif
        if (!poolc_get(event->manager, event->handle)) {
            destroy<T>(event->instance, event->handle); // The constructor ended its own life.
        }
    }
}

// ---- Emplacing ----

// For as long as it lasts, no acquire evicts the new life, or an object at one of these addresses.
// If that life is released meanwhile, it keeps its memory until then.
template <class Stored> class Emplace : public poolc_impl_emplace {
  public:
    POOLC_IMPL_FORCE_INLINE Emplace(poolc_pool *pool, const void *const *spared, size_t count)
        : poolc_impl_emplace{{chain(pool), 0}, spared, count, {}}, pool_(pool) {
        chain(pool) = &guard;
    }
    Emplace(const Emplace &) = delete;
    Emplace &operator=(const Emplace &) = delete;
    POOLC_IMPL_FORCE_INLINE ~Emplace() {
        if (!is_constructed && guard.handle) {
            poolc_release(poolc_manager_of(pool_), guard.handle); // The constructor has thrown.
        }
        if (newcomer.life != POOLC_IMPL_STILL_LIVE) {
            poolc_impl_newcomer ended = std::exchange(newcomer, {});
            if (is_constructed) {
                destroy<Stored>(ended.instance, guard.handle);
            }
            poolc_impl_finish_release(pool_, ended);
        }
        chain(pool_) = guard.next;
    }

    bool is_constructed = false;

  private:
    POOLC_IMPL_FORCE_INLINE static poolc_impl_guard *&chain(poolc_pool *pool) {
        return poolc_impl_core(pool)->manager->guards[POOLC_IMPL_EMPLACES];
    }

    poolc_pool *pool_;
};

// std::addressof is in a large header.
template <class T> POOLC_IMPL_FORCE_INLINE const void *address_of([[maybe_unused]] T &object) {
    if constexpr (std::is_function_v<T>) {
        return nullptr;
    } else {
        return &const_cast<const char &>(reinterpret_cast<const volatile char &>(object));
    }
}

// 0 unless this is a pool's object, as its own type, its named base, or any polymorphic base. One
// whose constructor is running counts too.
template <class T> poolc_handle handle_of(const poolc_manager *manager, const T &object) {
    static_assert(!std::is_pointer_v<T> && !std::is_same_v<T, poolc_handle>,
                  "give the object itself, or a poolc::Handle");
    poolc_handle around = poolc_impl_life_around(manager, address_of(object));
    Found<T> found = find_in_any_pool<T>(manager, around);
    if (found.pool) {
        return !found.object || found.object == address_of(object) ? around : 0;
    }
    if constexpr (std::is_polymorphic_v<T>) {
        const poolc_impl_binding *held =
            around ? poolc_impl_core(poolc_pool_of(manager, around))->binding : nullptr;
        const void *whole = dynamic_cast<const void *>(static_cast<const T *>(address_of(object)));
        return held && whole == static_cast<char *>(poolc_get(manager, around)) + held->object_at
                   ? around
                   : 0;
    }
    return 0;
}

// Notes where an argument is, and for a pointer also where it points.
template <class T> POOLC_IMPL_FORCE_INLINE void note_argument(const void **&end, T &argument) {
    *end++ = address_of(argument);
    if constexpr (std::is_pointer_v<T> && std::is_convertible_v<T, const volatile void *> &&
                  !std::is_function_v<std::remove_pointer_t<T>>) {
        *end++ = const_cast<const void *>(static_cast<const volatile void *>(argument));
    }
}

template <class T> struct Made {
    poolc_handle handle;
    T *object;
};

template <class Stored, class T, class... Args>
POOLC_IMPL_FORCE_INLINE Made<T> emplace(poolc_pool *pool, int priority, Args &&...args) {
    if (!pool) {
        return {};
    }
    const void *addresses[2 * sizeof...(Args) + 1];
    const void **end = addresses;
    *end = nullptr;
    (note_argument(end, args), ...);
    Emplace<Stored> running(pool, addresses, static_cast<size_t>(end - addresses));
    poolc_acquired got = poolc_acquire_with(pool, priority, &running);
    if (!got.instance) {
        return {};
    }
    running.guard.handle = got.handle;
    running.newcomer.instance = got.instance;
    T *object = construct<Stored, T>(got.instance, got.handle, static_cast<Args &&>(args)...);
    running.is_constructed = true;
    return running.newcomer.life == POOLC_IMPL_STILL_LIVE ? Made<T>{got.handle, object} : Made<T>{};
}

// ---- Loops, walks and updates ----

// <atomic> is a large header, and the cells are C pointers.
POOLC_IMPL_FORCE_INLINE bool claim_cell(poolc_impl_guard **cell, poolc_impl_guard *guard) {
#ifdef POOLC_IMPL_GNU
    poolc_impl_guard *none = nullptr;
    return !__atomic_load_n(cell, __ATOMIC_RELAXED) &&
           __atomic_compare_exchange_n(cell, &none, guard, false, __ATOMIC_ACQUIRE,
                                       __ATOMIC_RELAXED);
#else
    return !_InterlockedCompareExchangePointer(reinterpret_cast<void *volatile *>(cell), guard,
                                               nullptr);
#endif
}

POOLC_IMPL_FORCE_INLINE void free_cell(poolc_impl_guard **cell) {
#ifdef POOLC_IMPL_GNU
    __atomic_store_n(cell, nullptr, __ATOMIC_RELEASE);
#else
    _InterlockedExchangePointer(reinterpret_cast<void *volatile *>(cell), nullptr);
#endif
}

// Spares an iterator's current object, from any thread or library.
class LoopGuard : public poolc_impl_loop {
  public:
    POOLC_IMPL_FORCE_INLINE LoopGuard() : poolc_impl_loop{} {}
    LoopGuard(const LoopGuard &other) : LoopGuard() {
        *this = other;
    }
    LoopGuard &operator=(const LoopGuard &other) {
        guard.handle = other.guard.handle;
        if (manager != other.manager) {
            leave();
            manager = nullptr;
            if (other.manager) {
                join(other.manager);
            }
        }
        return *this;
    }
    POOLC_IMPL_FORCE_INLINE ~LoopGuard() {
        leave();
    }

    POOLC_IMPL_FORCE_INLINE void join(poolc_manager *to) {
        manager = to;
        poolc_impl_guard **guards = reinterpret_cast<poolc_impl_manager *>(to)->guards;
        for (int chain = POOLC_IMPL_FIRST_CELL; chain < POOLC_IMPL_LOCKED_CHAIN; chain++) {
            if (claim_cell(&guards[chain], &guard)) {
                cell = &guards[chain];
                return;
            }
        }
        cell = nullptr;
        poolc_impl_join_locked_chain(this);
    }

  private:
    POOLC_IMPL_FORCE_INLINE void leave() {
        if (manager && POOLC_IMPL_LIKELY(cell)) {
            free_cell(cell);
        } else if (manager) {
            poolc_impl_leave_locked_chain(self);
        }
    }
};

// `find` gives the object of a listed life, or null.
template <class Find, class Visit>
POOLC_IMPL_FORCE_INLINE poolc_result visit_list(poolc_impl_manager *manager, poolc_impl_list &list,
                                                Find find, Visit &visit, unsigned flags) {
    if (list.lives == list.end) {
        return POOLC_OK;
    }
    poolc_impl_update state;
    poolc_impl_begin_update(manager, &state, &list, flags);
    const struct Ending { // It also ends the update if a visit throws.
        poolc_impl_manager *owner;
        poolc_impl_update *update;
        POOLC_IMPL_FORCE_INLINE ~Ending() {
            poolc_impl_end_update(owner, update);
        }
    } ending{manager, &state};
    const poolc_impl_listed *next = state.next;
    while (const poolc_impl_listed *life = poolc_impl_next_visit(manager, &state, &next, flags)) {
        if (auto *object = find(*life)) {
            visit(*object);
        }
    }
    return poolc_impl_update_result(&list, flags);
}

template <class Stored> struct FindInPool {
    POOLC_IMPL_FORCE_INLINE auto *operator()(const poolc_impl_listed &life) const {
        return object_in<Stored>(life.instance, life.handle);
    }
};

template <class Base> struct FindInGroup {
    poolc_manager *manager;

    POOLC_IMPL_FORCE_INLINE Base *operator()(const poolc_impl_listed &life) const {
        const poolc_impl_range *ranges = reinterpret_cast<poolc_impl_manager *>(manager)->ranges;
        const poolc_impl_binding *binding =
            poolc_impl_core(
                ranges[static_cast<uint32_t>(life.handle) / POOLC_IMPL_BLOCK_SLOTS].pool)
                ->binding;
        return POOLC_IMPL_LIKELY(binding && binding->base == &type_of<Base>)
                   ? base_in<Base>(*binding, life.instance, life.handle)
                   : find_as_base<Base>(manager, life.handle).object;
    }
};

} // namespace detail
} // namespace poolc

#endif
